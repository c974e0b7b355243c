#pragma once

// Cordon and RapidCheck share these models.

#include <algorithm>
#include <deque>
#include <map>
#include <vector>

struct TreeModel {
  std::vector<int> keys;  // The keys are in insertion order.

  bool Add(int key) { return std::ranges::count(keys, key) == 0 && (keys.push_back(key), true); }
  bool Remove(int key) { return std::erase(keys, key) != 0; }
  int Count() const { return static_cast<int>(keys.size()); }
};

struct QueueModel {
  std::deque<int> items;

  void Push(int item) { items.push_back(item); }
  int Pop() {
    const int first = items.front();
    items.pop_front();
    return first;
  }
  void Clear() { items.clear(); }
  bool HasItems() const { return !items.empty(); }
  int Count() const { return static_cast<int>(items.size()); }
};

struct TableModel {
  std::map<int, int> values;

  bool Put(int key, int value) { return values.insert_or_assign(key, value).second; }
  bool Erase(int key) { return values.erase(key) != 0; }
  int Get(int key) const { return values.contains(key) ? values.at(key) : -1; }
  int Count() const { return static_cast<int>(values.size()); }
};
