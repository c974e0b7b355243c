// A page with a list of things to do.

#include <algorithm>
#include <cordon/model.hpp>
#include <string>
#include <vector>

struct Item {
  std::string title;
  bool done = false;
};

struct [[=cordon::model()]] List {
  std::vector<Item> items;

  bool HasRoom() const { return items.size() < 2; }
  bool HasRow(int row) const { return row < std::ssize(items); }

  [[=cordon::rule(), =cordon::when(&List::HasRoom)]] void Add(const std::string& title) {
    if (!title.empty()) items.push_back({title});
  }
  [[=cordon::rule(), =cordon::when(&List::HasRow)]] void Toggle(int row) { items[row].done = !items[row].done; }
  [[=cordon::rule()]] void ClearDone() {
    std::erase_if(items, [](const Item& item) { return item.done; });
  }

  [[=cordon::observe()]] std::vector<Item> Items() const { return items; }
  [[=cordon::observe()]] std::string Status() const {
    return std::to_string(std::ranges::count(items, false, &Item::done)) + " left";
  }
};
