// A *fixed* system makes the same choice whenever it is in the same state. A route to a node works for such a system
// only if the system makes the choices on that route, which are the route's *assumptions*. So a suite reaches a node
// whenever the system permits it, if it has a route for each minimal set of assumptions that leads there.
#pragma once

#include <boost/container/static_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include "conformance/test_game.hpp"

namespace cordon::suite {

/// Holds those routes, as a forest whose roots are the initial nodes. If they are too many, it holds a route to each
/// node, and the routes that a sample of fixed systems needs.
class RouteTree {
 public:
  static constexpr std::uint32_t none = UINT32_MAX;
  /// The id of the empty set of assumptions.
  static constexpr std::uint32_t no_assumptions = 0;

  struct Route {
    StateId node;
    std::uint32_t assumptions;  ///< This is the id of the set.
    std::uint32_t parent;
    EdgeId edge;  ///< It leads here from the parent.
    std::uint32_t length;
    std::vector<std::uint32_t> children = {};
  };

  explicit RouteTree(const conformance::TestGame& game);

  /// A parent precedes its children, and the roots are first.
  const std::vector<Route>& get_routes() const { return routes_; }
  /// Returns whether no minimal route is missing.
  bool is_complete() const { return is_complete_; }

  /// Returns the route to `node` that has exactly `assumptions`, or `none`.
  std::uint32_t find_route(StateId node, std::uint32_t assumptions) const;
  /// Returns `assumptions` with those of `edge`, or `none` if no route has that set.
  std::uint32_t find_extension(std::uint32_t assumptions, EdgeId edge) const;

 private:
  /// An assumption that the system takes an edge has the id of the first edge with the same call and target. One that
  /// it lets the tester make a call before any event has the number of edges plus the id of the node.
  using EdgeAssumptions = boost::container::static_vector<std::uint32_t, 2>;

  /// A set is its parent with one more assumption.
  struct AssumptionSet {
    std::uint32_t parent;
    std::uint32_t assumption;
    std::uint32_t size;
  };

  void compute_edge_assumptions(StateId node);
  bool contains_assumption(std::uint32_t set, std::uint32_t assumption) const;
  void reset_routes();
  std::uint32_t add_route(std::uint32_t parent, EdgeId edge);
  bool has_subset_route(std::uint32_t parent, EdgeId edge, std::size_t& work);
  bool add_minimal_routes();
  void add_routes_for_system(std::function_ref<bool(EdgeId)> is_taken);
  void add_sampled_routes();

  const conformance::TestGame& game_;
  const GraphDistances& distances_;
  std::vector<EdgeAssumptions> edge_assumptions_;
  std::size_t max_extra_route_count_;  ///< It limits the routes that are not the first to their node.

  std::vector<Route> routes_;
  std::vector<std::vector<std::uint32_t>> routes_by_node_;
  std::size_t extra_route_count_ = 0;
  std::vector<AssumptionSet> sets_;
  boost::unordered_flat_map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> extended_sets_;
  std::vector<std::size_t> assumption_stamps_;
  bool is_complete_ = false;
};

}  // namespace cordon::suite
