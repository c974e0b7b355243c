#pragma once

#include "bst.hpp"

// One method for each action and observer of the model.
class BSTTest {
 public:
  bool Add(int x) { return tree_.add(x); }
  bool Remove(int x) { return tree_.remove(x); }

  std::vector<int> Keys() const {
    std::vector<int> keys;
    tree_.append_keys(keys);
    return keys;
  }

 private:
  Tree tree_;
};
