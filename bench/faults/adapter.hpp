#pragma once

// This file defines three systems under test. The environment variable FAULT (1 to 12) selects a fault to inject.

#include <cstdlib>
#include <memory>
#include <string>
#include <utility>
#include <vector>

inline int get_injected_fault() {
  const char* number = std::getenv("FAULT");
  return number == nullptr ? 0 : std::stoi(number);
}

// Implements an unbalanced binary search tree.
class Tree {
 public:
  bool Add(int key) {
    int depth = 0;
    Link& link = find(key, depth);
    if (link || (fault_ == 1 && depth == 7)) return false;
    link = std::make_unique<Node>(Node{key, nullptr, nullptr});
    return true;
  }

  bool Remove(int key) {
    int depth = 0;
    Link& link = find(key, depth);
    if (!link) return false;
    if (!link->left || !link->right) {
      const bool drops_child = fault_ == 2 && depth == 0 && link->left;
      link = drops_child ? nullptr : std::move(link->left ? link->left : link->right);
      return true;
    }
    Link* successor = &link->right;
    while ((*successor)->left) successor = &(*successor)->left;
    const bool is_deep = successor != &link->right;
    link->key = (*successor)->key;
    *successor = fault_ == 3 && is_deep ? nullptr : std::move((*successor)->right);
    return fault_ != 4 || !is_deep;
  }

  int Count() const { return count_nodes(root_); }

 private:
  struct Node;
  using Link = std::unique_ptr<Node>;
  struct Node {
    int key;
    Link left;
    Link right;
  };

  Link& find(int key, int& depth) {
    Link* link = &root_;
    for (; *link && (*link)->key != key; ++depth) link = key < (*link)->key ? &(*link)->left : &(*link)->right;
    return *link;
  }
  static int count_nodes(const Link& node) { return node ? 1 + count_nodes(node->left) + count_nodes(node->right) : 0; }

  int fault_ = get_injected_fault();
  Link root_;
};

// Implements a ring buffer that grows and shrinks.
class Queue {
 public:
  void Push(int item) {
    if (size_ == get_capacity()) resize(2 * size_);
    slots_[(head_ + size_++) % get_capacity()] = item;
  }

  int Pop() {
    const int first = slots_[std::exchange(head_, (head_ + 1) % get_capacity())];
    if (--size_ == get_capacity() / 4 && get_capacity() > 4) resize(get_capacity() / 2);
    return first;
  }

  void Clear() { size_ = fault_ == 5 && size_ == get_capacity() && size_ > 4 ? 1 : 0; }
  int Count() const { return size_; }

 private:
  int get_capacity() const { return static_cast<int>(slots_.size()); }

  void resize(int new_capacity) {
    if (fault_ == 6 && new_capacity > get_capacity()) head_ = 0;
    if ((fault_ == 7 && new_capacity == 32 && size_ == 16) ||
        (fault_ == 8 && new_capacity == 8 && size_ == 4 && get_capacity() == 16))
      --size_;
    std::vector<int> slots(new_capacity);
    for (int i = 0; i < size_; ++i) slots[i] = slots_[(head_ + i) % get_capacity()];
    slots_ = std::move(slots);
    head_ = 0;
  }

  int fault_ = get_injected_fault();
  std::vector<int> slots_ = std::vector<int>(4);
  int head_ = 0;
  int size_ = 0;
};

// Implements a hash table with open addressing and tombstones.
class Table {
 public:
  bool Put(int key, int value) {
    Slot& slot = find(key, fault_ == 9);
    const bool is_new = slot.key != key;
    if (is_new || fault_ != 10) slot = {key, value};
    count_ += is_new ? 1 : 0;
    if (is_new && ++occupied_count_ > static_cast<int>(slots_.size()) * 3 / 4) rehash();
    return is_new;
  }

  bool Erase(int key) {
    Slot& slot = find(key, false);
    if (slot.key != key) return false;
    slot.key = fault_ == 11 ? empty : tombstone;
    --count_;
    return true;
  }

  int Get(int key) {
    const Slot& slot = find(key, false);
    return slot.key == key ? slot.value : -1;
  }

  int Count() const { return count_; }

 private:
  static constexpr int empty = -1;
  static constexpr int tombstone = -2;
  struct Slot {
    int key = empty;
    int value = 0;
  };

  Slot& find(int key, bool stops_at_tombstone) {
    for (std::size_t index = key;; ++index) {
      Slot& slot = slots_[index % slots_.size()];
      if (slot.key == key || slot.key == empty || (stops_at_tombstone && slot.key == tombstone)) return slot;
    }
  }

  void rehash() {
    const std::size_t size = count_ > static_cast<int>(slots_.size()) / 2 ? 2 * slots_.size() : slots_.size();
    for (const Slot slot : std::exchange(slots_, std::vector<Slot>(size))) {
      if (slot.key >= 0) find(slot.key, false) = slot;
    }
    if (fault_ == 12 && count_ > 18) --count_;
    occupied_count_ = count_;
  }

  int fault_ = get_injected_fault();
  std::vector<Slot> slots_ = std::vector<Slot>(8);
  int count_ = 0;
  int occupied_count_ = 0;
};
