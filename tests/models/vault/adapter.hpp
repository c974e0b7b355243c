#pragma once

#include <cstdlib>
#include <map>
#include <random>
#include <string>

// The environment variable FAULT injects a fault, and ROLL sets the result of `Roll`.
class Real {
 public:
  std::string Store(int value) {
    const std::string ticket = fault_ == "same ticket" ? "t" : "t" + std::to_string(random_());
    stored_.emplace(ticket, value);
    return ticket;
  }
  int Take(const std::string& ticket) {
    if (fault_ == "no exception" && stored_.count(ticket) == 0) return 0;
    const int value = stored_.at(ticket);
    stored_.erase(ticket);
    return value;
  }
  std::string Find(int value) const {
    for (const auto& [ticket, kept] : stored_) {
      if ((kept == value) != (fault_ == "other ticket")) return ticket;
    }
    return {};
  }
  int Balance() { return fault_ == "drifting balance" ? balance_++ : balance_; }
  int BalanceWith(int more) const { return balance_ + more + (fault_ == "wrong sum" ? 1 : 0); }
  double Third() const { return (static_cast<double>(stored_.size() + 1) / 3) + (fault_ == "far off" ? 1e-6 : 1e-12); }
  int Noise() { return static_cast<int>(random_() % 1000); }
  int Roll() const { return std::stoi(read_environment("ROLL", "1")) + static_cast<int>(stored_.size()); }
  void Note(const std::string& /*requirement*/) { stored_.clear(); }

  static int Plus(int a, int b) { return a + b; }

 private:
  static std::string read_environment(const char* name, const char* fallback) {
    const char* value = std::getenv(name);
    return value == nullptr ? fallback : value;
  }

  std::string fault_ = read_environment("FAULT", "");
  std::random_device random_;
  int balance_ = static_cast<int>(random_() % 1000);
  std::map<std::string, int> stored_;
};
