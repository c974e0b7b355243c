#include <cordon/model.hpp>
#include <vector>

struct [[=cordon::model()]] Stack {
  std::vector<int> items;

  bool HasItems() const { return !items.empty(); }

  [[=cordon::rule()]] void Push(int x) { items.push_back(x); }
  [[=cordon::rule(), =cordon::when(&Stack::HasItems)]] int Pop() {
    const int top = items.back();
    items.pop_back();
    return top;
  }
};
