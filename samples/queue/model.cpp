#include <cordon/model.hpp>
#include <deque>

// A queue that doubles its room when it is full. Each item is new, so no state ever comes back.
struct [[=cordon::model()]] Queue {
  std::deque<int> items;
  int pushed = 0;
  unsigned room = 2;

  std::array<int, 1> Next() const { return {pushed + 1}; }
  bool HasItems() const { return !Empty(); }

  [[=cordon::rule()]] void Push([[=cordon::domain(&Queue::Next)]] int item) {
    if (Full()) room *= 2;
    items.push_back(pushed = item);
  }
  [[=cordon::rule(), =cordon::when(&Queue::HasItems)]] int Pop() {
    const int first = items.front();
    items.pop_front();
    return first;
  }

  [[=cordon::accepting()]] bool Empty() const { return items.empty(); }
  [[=cordon::probe("full")]] bool Full() const { return items.size() == room; }
};
