// What the queue should do. The fields are the state, and the methods are the rules.

#include <cordon/model.hpp>
#include <deque>

struct [[=cordon::model()]] Queue {
  std::deque<int> items;
  int room = 2;

  bool HasItems() const { return !items.empty(); }

  [[=cordon::rule()]] bool Push(int item) {
    if (Size() == room) return false;
    items.push_back(item);
    return true;
  }

  [[=cordon::rule(), =cordon::when(&Queue::HasItems)]] int Pop() {
    const int first = items.front();
    items.pop_front();
    return first;
  }

  [[=cordon::observe()]] int Size() const { return static_cast<int>(items.size()); }
};
