#pragma once

#include <vector>

// The code under test: a queue in a ring buffer. Put your own in its place.
class Ring {
 public:
  bool push(int item) {
    if (size_ == slots_.size()) return false;
    slots_[(head_ + size_++) % slots_.size()] = item;
    return true;
  }

  int pop() {
    const int first = slots_[head_];
    head_ = (head_ + 1) % slots_.size();
    --size_;
    return first;
  }

  std::size_t size() const { return size_; }

 private:
  std::vector<int> slots_ = std::vector<int>(2);
  std::size_t head_ = 0;
  std::size_t size_ = 0;
};
