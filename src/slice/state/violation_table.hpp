#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "support/text.hpp"

namespace cordon::slice {

/// Interns the messages of the states that have several violations. It is thread-safe.
class ViolationTable {
 public:
  /// Returns one message that lists all of `violations`.
  const std::string* join_violations(std::vector<std::string> violations) {
    const std::scoped_lock lock(mutex_);
    std::string message = join_strings(violations, "; ");
    return &parts_by_message_.try_emplace(std::move(message), std::move(violations)).first->first;
  }

  /// Returns the violations that `message` lists. A message that is not from `join_violations` lists only itself.
  std::vector<std::string> split_violations(const std::string& message) {
    const std::scoped_lock lock(mutex_);
    const auto found = parts_by_message_.find(message);
    return found == parts_by_message_.end() ? std::vector{message} : found->second;
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::vector<std::string>> parts_by_message_;
};

}  // namespace cordon::slice
