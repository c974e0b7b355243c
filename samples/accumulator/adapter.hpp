#pragma once

// The code under test is small enough to be its own adapter. It keeps a sign and a size, where the model has one
// number.
class AccumulatorTest {
 public:
  void A() { negative_ = !negative_ && size_ != 0; }
  void B() {
    size_ += negative_ ? -1 : 1;
    negative_ = negative_ && size_ != 0;
  }
  int Value() const { return negative_ ? -size_ : size_; }

 private:
  bool negative_ = false;
  int size_ = 0;
};
