// Models an unbalanced binary search tree over the keys 1..N, as bench/peers/bst.pml does.
// The link 0 is null, and right[0] is the root.
#include <array>
#include <cordon/model.hpp>
#include <cstdint>

#ifndef N
#define N 4
#endif

struct Tree {
  using Link = std::uint8_t;
  std::array<Link, N + 1> left{};
  std::array<Link, N + 1> right{};

  bool Add(int x) {
    Link& link = find(x);
    if (link != 0) return false;
    link = x;
    return true;
  }

  bool Remove(int x) {
    Link& link = find(x);
    if (link == 0) return false;
    if (left[x] == 0 || right[x] == 0) {
      link = left[x] + right[x];
    } else {
      Link* successor_link = &right[x];
      while (left[*successor_link] != 0) successor_link = &left[*successor_link];
      const Link successor = *successor_link;
      *successor_link = right[successor];
      left[successor] = left[x];
      right[successor] = right[x];
      link = successor;
    }
    left[x] = right[x] = 0;
    return true;
  }

  Link& find(int x) {
    Link* link = right.data();
    while (*link != 0 && *link != x) link = x < *link ? &left[*link] : &right[*link];
    return *link;
  }
};

CORDON_FIELDS(Tree, left, right);
CORDON_MODEL(Tree, cordon::rule<&Tree::Add>("Add(x)"), cordon::rule<&Tree::Remove>("Remove(x)"));
