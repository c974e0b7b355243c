#pragma once

#include <string>
#include <utility>
#include <vector>

// The code under test. Put your own in its place.
class Shop {
 public:
  void log_in() { is_logged_in_ = true; }
  void add(const std::string& item) { basket_.push_back(item); }
  std::size_t pay() { return is_logged_in_ ? std::exchange(basket_, {}).size() : 0; }

 private:
  std::vector<std::string> basket_;
  bool is_logged_in_ = false;
};
