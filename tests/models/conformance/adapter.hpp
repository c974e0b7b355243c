#pragma once

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <set>
#include <string>
#include <thread>

#include "cordon_test.hpp"

/// Returns whether $VARIANT names `variant`. Without it, the system conforms and makes its first choices.
inline bool is_variant(const char* variant) {
  const char* const selected = std::getenv("VARIANT");
  return selected != nullptr && std::string(selected) == variant;
}

struct Adapter {
  Adapter() = default;
  Adapter(const Adapter&) = delete;
  Adapter& operator=(const Adapter&) = delete;
  ~Adapter() {
    if (stage > 0 && stage < 100) std::abort();
    if (timer.joinable()) timer.join();
  }

  static void Shout(int word) {
    if (!is_variant("no echo")) cordon::emit("Echo", word == 2 && is_variant("wrong echo") ? 99 : word);
  }
  static int Count() { return is_variant("wrong count") ? -1 : 0; }

  int Increment() {
    const int result = value = (value + 1) % 3;
    if (is_variant("heartbeats")) cordon::emit("Heartbeat");
    if (value == 2 && (is_variant("resets") || is_variant("silent reset"))) value = 0;
    if (result == 2 && is_variant("resets")) cordon::emit("Reset");
    return result == 0 && is_variant("wrong wrap") ? 3 : result;
  }
  int Value() {
    // The value is wrong only once, where a reset may come, and a heartbeat follows it.
    if (value == 2 && is_variant("transient wrong observer") && call_count++ == 0) {
      cordon::emit("Heartbeat");
      return -999;
    }
    return is_variant("wrong observer") ? -999 : value;
  }

  void Flip() { value = is_variant("edge") ? 3 : 1; }
  void Wait() {
    if (value != 0 && is_variant("turns over")) value = 3 - value;
  }
  static int Claim() { return is_variant("wrong claim") ? 0 : 7; }

  static int Hello() { return is_variant("refuses") ? 0 : 4; }
  static int Press(int key) { return key == 2 && is_variant("wrong key") ? 0 : 4; }
  static void Upgrade() {}

  static void Begin() {
    if (is_variant("unlisted code")) return cordon::emit("Done", 7);
    if (is_variant("listed wrong code")) return cordon::emit("Done", 100);
    cordon::emit("Done", is_variant("unlisted wrong code") ? 500 : 0);
  }

  int Put(int number) { return value = number; }
  static int Put(double /*number*/) { return -1; }
  void Get(int& number, std::string& text) const {
    if (value != 0 || !is_variant("unwritten number")) number = value;
    if (value != 0 || !is_variant("unwritten text")) text = value == 0 ? "" : "set";
  }
  bool TryGet(int& number) const {
    if (value != 0) number = value;
    return value != 0;
  }
  std::set<int, std::greater<>> List() const { return {value, is_variant("wrong list") ? 6 : 5}; }

  static void GetOwner(int*& owner) {
    if (!is_variant("unwritten handle")) owner = nullptr;
  }

  static void Request(int id) {
    if (id != 1 || !is_variant("dropped reply")) cordon::emit("Reply", id);
  }

  void Acquire() {
    timer = std::thread([] {
      std::this_thread::sleep_for(std::chrono::milliseconds(500));
      cordon::emit("Expire");
    });
  }
  static bool Renew() { return !is_variant("refuses renewal"); }

  void Advance() {
    if (++stage == 100 && !is_variant("no receipt")) cordon::emit("Receipt");
  }
  int Poll(int /*key*/) const { return stage == 100 && !is_variant("no receipt") ? 101 : stage; }

  int Add(int amount) {
    if (amount == 0 && call_count == 0 && is_variant("two faults")) std::abort();
    ++call_count;
    value = (value + amount) % 8;
    return value == 7 && is_variant("two faults") ? -1 : value;
  }
  int Take() { return value == 0 ? 0 : value = std::max(value - 2, is_variant("no overdraft") ? 0 : -2); }

  int value = 0;
  int stage = 0;
  int call_count = 0;
  std::thread timer;
};

/// It has none of the methods, so `action all` must choose the other class.
struct Unused {};
