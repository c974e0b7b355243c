#pragma once

#include <utility>

namespace cordon::slice {

/// Sets a flag for the duration of a scope, and restores it even if an exception ends the scope.
class ScopedFlag {
 public:
  explicit ScopedFlag(bool& flag) : flag_(flag), previous_value_(std::exchange(flag, true)) {}
  ScopedFlag(const ScopedFlag&) = delete;
  ScopedFlag& operator=(const ScopedFlag&) = delete;
  ~ScopedFlag() { flag_ = previous_value_; }

 private:
  bool& flag_;
  bool previous_value_;
};

}  // namespace cordon::slice
