#pragma once

#include "ring.hpp"

// One method for each action and observer of the model. Each test gets a fresh one.
struct Adapter {
  Ring ring;

  bool Push(int item) { return ring.push(item); }
  int Pop() { return ring.pop(); }
  int Size() const { return static_cast<int>(ring.size()); }
};
