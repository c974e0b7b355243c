#pragma once

#include <vector>

// The code under test: an unbalanced search tree. It manages its nodes by hand, so that each branch that gcov counts
// is one of its own.
class Tree {
 public:
  Tree() = default;
  Tree(const Tree&) = delete;
  Tree& operator=(const Tree&) = delete;
  ~Tree() { destroy(root_); }

  bool add(int key) {
    Node*& place = find(key);
    if (place != nullptr) return false;
    place = new Node{key};
    return true;
  }

  bool remove(int key) {
    Node*& place = find(key);
    if (place == nullptr) return false;
    if (place->left == nullptr || place->right == nullptr) {
      unlink(place);
      return true;
    }
    Node** successor = &place->right;
    while ((*successor)->left != nullptr) {
      successor = &(*successor)->left;
    }
    place->key = (*successor)->key;
    unlink(*successor);
    return true;
  }

  void append_keys(std::vector<int>& keys) const { append(root_, keys); }

 private:
  struct Node {
    int key;
    Node* left = nullptr;
    Node* right = nullptr;
  };

  Node*& find(int key) {
    Node** place = &root_;
    while (*place != nullptr && (*place)->key != key) {
      place = key < (*place)->key ? &(*place)->left : &(*place)->right;
    }
    return *place;
  }

  // The node has at most one child, which takes its place.
  static void unlink(Node*& place) {
    Node* const node = place;
    place = node->left != nullptr ? node->left : node->right;
    ::operator delete(node);
  }

  static void append(const Node* node, std::vector<int>& keys) {
    if (node == nullptr) return;
    append(node->left, keys);
    keys.push_back(node->key);
    append(node->right, keys);
  }

  static void destroy(Node* node) {
    if (node == nullptr) return;
    destroy(node->left);
    destroy(node->right);
    ::operator delete(node);
  }

  Node* root_ = nullptr;
};
