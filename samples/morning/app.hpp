#pragma once

#include <set>
#include <string>

// The code under test: an app that logs a morning, and rejects what makes no sense.
class App {
 public:
  bool open() { return done_.insert("open").second; }
  bool wake_up() { return has("open") && done_.insert("awake").second; }

  bool wear(const std::string& garment) {
    if (garment == "shoes" && !has("socks")) return false;
    return log(garment);
  }

  bool go_out() { return has("shirt") && has("pants") && has("shoes") && log("out"); }
  bool log(const std::string& deed) { return has("awake") && done_.insert(deed).second; }

 private:
  bool has(const std::string& deed) const { return done_.count(deed) != 0; }

  std::set<std::string> done_;
};
