#pragma once

#include <algorithm>
#include <vector>

// A ring buffer that grows. Its faults would hide where it grows while it is wrapped round.
class RingQueue {
 public:
  void Push(int item) {
    if (size_ == ring_.size()) {
      std::rotate(ring_.begin(), ring_.begin() + static_cast<std::ptrdiff_t>(first_), ring_.end());
      first_ = 0;
      ring_.resize(2 * size_);
    }
    ring_[(first_ + size_++) % ring_.size()] = item;
  }

  int Pop() {
    const int item = ring_[first_];
    first_ = (first_ + 1) % ring_.size();
    --size_;
    return item;
  }

 private:
  std::vector<int> ring_ = std::vector<int>(2);
  std::size_t first_ = 0;
  std::size_t size_ = 0;
};
