// Models a random graph of N states, each with eight outgoing transitions.

#include <cordon/model.hpp>
#include <random>

#ifndef N
#define N 100
#endif

struct RandomGraph {
  unsigned node = 0;

  void FollowEdge(unsigned edge) {
    std::seed_seq seed{node, edge};
    seed.generate(&node, &node + 1);
    node %= N;
  }
};

CORDON_FIELDS(RandomGraph, node);
CORDON_MODEL(RandomGraph, cordon::rule<&RandomGraph::FollowEdge>("FollowEdge(edge)"));
