#include <algorithm>
#include <cordon/model.hpp>
#include <vector>

// The order of insertion decides a tree's shape, so the model keeps it. It knows nothing of nodes.
struct [[=cordon::model()]] BST {
  std::vector<int> keys;

  [[=cordon::rule()]] bool Add(int x) {
    if (std::ranges::count(keys, x) != 0) return false;
    keys.push_back(x);
    return true;
  }

  [[=cordon::rule()]] bool Remove(int x) { return std::erase(keys, x) != 0; }

  [[=cordon::observe()]] std::vector<int> Keys() const {
    std::vector<int> sorted = keys;
    std::ranges::sort(sorted);
    return sorted;
  }
};
