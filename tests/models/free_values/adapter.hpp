#pragma once

#include <cstdlib>
#include <set>

#include "cordon_test.hpp"
#include "types.hpp"

/// Returns whether $VARIANT names `variant`. Without it, the system conforms.
inline bool is_variant(const char* variant) {
  const char* const selected = std::getenv("VARIANT");
  return selected != nullptr && std::string(selected) == variant;
}

struct Adapter {
  static void Weigh() {
    const long milliseconds = is_variant("too large") ? 1L << 40 : 731;
    cordon::emit("Done", !is_variant("not ok"), -9, milliseconds, "note", std::vector<Info>{Describe()});
  }
  static void Read(int& grams, int& time) {
    grams = is_variant("wrong grams") ? 6 : 5;
    time = 1234;
  }

  int Open() { return add_id(4711); }
  void Ask() { cordon::emit("Assigned", add_id(is_variant("equal ids") ? 4711 : 0)); }
  bool Use(int id) { return Release(id); }
  static bool IsCommon(int /*id*/) { return true; }
  int GetLast() const { return is_variant("other last") ? 1 : last_id; }
  static Info Describe() { return {true, "a", {0.5}}; }
  static bool Check(const Info& info) { return info.is_valid && info.name == "a" && info.weights.size() == 1; }

  int Acquire() { return add_id(is_variant("equal ids") ? 0 : last_id + 1000); }
  bool Release(int id) {
    if (ids.count(id) == 0) return false;
    ids.erase(ids.find(id));
    return true;
  }
  void Request() { cordon::emit("Granted", token += 'x'); }
  std::string Surrender() const { return is_variant("wrong token") ? "other" : token; }

  static void Start() { cordon::emit("Stopped", is_variant("rejected code") ? 731 : 730); }

  int add_id(int id) {
    ids.insert(is_variant("wrong id") ? id + 1 : id);
    return last_id = id;
  }

  std::multiset<int> ids;
  int last_id = 0;
  std::string token;
};
