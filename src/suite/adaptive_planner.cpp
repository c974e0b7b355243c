#include "suite/adaptive_planner.hpp"

#include "support/interrupt.hpp"

namespace cordon::suite {
namespace {

/// A search for another route with pending moves visits at most this many nodes.
constexpr std::size_t max_transfer_search_size = 1000;
constexpr std::uint32_t no_route = RouteTree::none;

class AdaptivePlanner {
 public:
  AdaptivePlanner(const conformance::TestGame& game, const RouteTree& tree, LengthLimit limit)
      : game_(game),
        distances_(game.distances),
        tree_(tree),
        routes_(tree.get_routes()),
        max_length_(limit.step_count),
        work_(routes_.size()) {
    for (std::uint32_t route = 0; route < routes_.size(); ++route) list_moves(route, limit.is_strict);
    for (auto route = static_cast<std::uint32_t>(routes_.size()); route-- > 0;) {
      work_[route].subtree_move_count += work_[route].calls.size() + (work_[route].event == no_edge ? 0 : 1);
      if (routes_[route].parent != no_route)
        work_[routes_[route].parent].subtree_move_count += work_[route].subtree_move_count;
    }
  }

  std::vector<TestPlan> plan_tests() {
    std::vector<TestPlan> plans;
    for (std::uint32_t root = 0; root < routes_.size() && routes_[root].parent == no_route; ++root) {
      while (work_[root].subtree_move_count != 0) plans.push_back(plan_test(routes_[root].node));
    }
    return plans;
  }

 private:
  /// The moves that are still to be made at the end of one route. Each is given by its edge that is nearest to
  /// acceptance.
  struct PendingMoves {
    std::vector<EdgeId> calls;  ///< The next one is last.
    EdgeId event = no_edge;
    std::size_t subtree_move_count = 0;
  };
  /// A node of the plan under construction.
  struct Draft {
    StateId node;
    std::uint32_t assumptions;
    std::uint32_t depth;
    std::uint32_t parent;
    EdgeId incoming_edge;
    std::vector<EdgeId> transfer = {};  ///< These edges lead to a route with pending moves. The next one is last.
    EdgeId planned_edge = no_edge;
    bool should_wait = false;
    std::size_t move_count = 0;  ///< It counts the pending moves that this node, and later its subtree, has made.
  };

  bool is_event(EdgeId edge) const { return game_.get_observable_label(edge).is_event(); }
  std::uint64_t get_end_distance(EdgeId edge) const {
    return distances_.to_acceptance.distance[distances_.get_target(edge)];
  }
  bool fits_in_test(std::uint64_t depth, EdgeId edge) const {
    return depth + 1 + get_end_distance(edge) <= max_length_;
  }

  void list_moves(std::uint32_t route, bool is_limit_strict) {
    const RouteTree::Route& current = routes_[route];
    std::vector<EdgeId> moves;
    std::map<std::uint32_t, std::size_t> index_by_call;
    for (const EdgeId edge : distances_.graph.get_out_edge_ids(current.node)) {
      if (!distances_.is_live(edge)) continue;
      const auto [entry, is_new] = index_by_call.try_emplace(game_.get_observable_label(edge).call_id, moves.size());
      if (is_new) moves.push_back(edge);
      if (get_end_distance(edge) < get_end_distance(moves[entry->second])) moves[entry->second] = edge;
    }
    for (const EdgeId edge : std::views::reverse(moves)) {
      if (!is_limit_strict) max_length_ = std::max(max_length_, current.length + 1 + get_end_distance(edge));
      if (!fits_in_test(current.length, edge)) continue;
      if (is_event(edge)) {
        work_[route].event = edge;
      } else {
        work_[route].calls.push_back(edge);
      }
    }
    // A loop is made first, since the test can go on with the other moves after it.
    std::ranges::stable_partition(work_[route].calls,
                                  [&](EdgeId edge) { return distances_.get_target(edge) != current.node; });
  }

  void record_move(std::uint32_t route, Draft& draft) {
    ++draft.move_count;
    for (; route != no_route; route = routes_[route].parent) --work_[route].subtree_move_count;
  }

  /// Returns the edge to a child of `route` that has pending moves, or `no_edge`.
  EdgeId find_pending_child(std::uint32_t route, std::uint32_t depth, bool is_event_expected) const {
    for (const std::uint32_t child : routes_[route].children) {
      const EdgeId edge = routes_[child].edge;
      if (work_[child].subtree_move_count != 0 && is_event(edge) == is_event_expected && fits_in_test(depth, edge))
        return edge;
    }
    return no_edge;
  }

  /// Chooses a pending move at the end of `route`, or one that leads towards such a move.
  void choose_move(std::uint32_t route, Draft& draft) {
    PendingMoves& moves = work_[route];
    const bool is_wait_pending = moves.event != no_edge && fits_in_test(draft.depth, moves.event);
    draft.planned_edge =
        is_wait_pending ? std::exchange(moves.event, no_edge) : find_pending_child(route, draft.depth, true);
    draft.should_wait = draft.planned_edge != no_edge;
    if (is_wait_pending) record_move(route, draft);
    if (draft.should_wait && game_.is_event_required(draft.node)) return;
    if (!moves.calls.empty() && fits_in_test(draft.depth, moves.calls.back())) {
      draft.planned_edge = moves.calls.back();
      moves.calls.pop_back();
      record_move(route, draft);
    } else if (const EdgeId edge = find_pending_child(route, draft.depth, false); edge != no_edge) {
      draft.planned_edge = edge;
    }
  }

  /// Searches breadth first for another route with pending moves that needs no further assumption.
  std::vector<EdgeId> find_transfer(const Draft& draft) const {
    std::map<StateId, EdgeId> parent_edges{{draft.node, no_edge}};
    std::vector<std::pair<StateId, std::uint32_t>> queue{{draft.node, draft.depth}};
    for (std::size_t index = 0; index < std::min(queue.size(), max_transfer_search_size); ++index) {
      const auto [node, depth] = queue[index];
      for (const EdgeId edge : distances_.graph.get_out_edge_ids(node)) {
        const StateId target = distances_.get_target(edge);
        if (parent_edges.contains(target) || !distances_.is_live(edge) || !fits_in_test(depth, edge) ||
            tree_.find_extension(draft.assumptions, edge) != draft.assumptions)
          continue;
        parent_edges[target] = edge;
        queue.emplace_back(target, depth + 1);
        const std::uint32_t route = tree_.find_route(target, draft.assumptions);
        if (route == no_route || work_[route].subtree_move_count == 0) continue;
        std::vector transfer{edge};
        while (parent_edges[distances_.edge_sources[transfer.back()]] != no_edge)
          transfer.push_back(parent_edges[distances_.edge_sources[transfer.back()]]);
        return transfer;
      }
    }
    return {};
  }

  /// Chooses the move of one draft, and appends a draft for each outcome after which the test may make a pending move.
  void expand_draft(std::uint32_t index) {
    Draft& current = drafts_[index];
    const std::uint32_t route =
        current.transfer.empty() ? tree_.find_route(current.node, current.assumptions) : no_route;
    if (route != no_route && work_[route].subtree_move_count != 0) choose_move(route, current);
    if (current.planned_edge == no_edge) {
      if (current.transfer.empty()) current.transfer = find_transfer(current);
      if (current.transfer.empty()) return;
      current.planned_edge = current.transfer.back();
      current.transfer.pop_back();
      Draft next{distances_.get_target(current.planned_edge),
                 current.assumptions,
                 current.depth + 1,
                 index,
                 current.planned_edge,
                 std::move(current.transfer)};
      drafts_.push_back(std::move(next));
      return;
    }
    const Draft draft = current;
    const std::uint32_t call_id = game_.get_observable_label(draft.planned_edge).call_id;
    std::set<std::pair<StateId, std::uint32_t>> outcomes;
    for (const EdgeId edge : distances_.graph.get_out_edge_ids(draft.node)) {
      const StateId target = distances_.get_target(edge);
      const bool is_outcome = is_event(edge) ? draft.should_wait && target != draft.node
                                             : game_.get_observable_label(edge).call_id == call_id;
      if (!is_outcome || !distances_.is_live(edge) || !fits_in_test(draft.depth, edge)) continue;
      const std::uint32_t assumptions = tree_.find_extension(draft.assumptions, edge);
      if (assumptions != RouteTree::none && outcomes.emplace(target, assumptions).second)
        drafts_.push_back({target, assumptions, draft.depth + 1, index, edge});
    }
  }

  TestPlan plan_test(StateId start) {
    throw_if_interrupted();
    drafts_.assign(1, {start, RouteTree::no_assumptions, 0, TestPlan::no_node, no_edge});
    for (std::uint32_t index = 0; index < drafts_.size(); ++index) expand_draft(index);
    for (std::size_t index = drafts_.size() - 1; index > 0; --index)
      drafts_[drafts_[index].parent].move_count += drafts_[index].move_count;
    CORDON_ASSERT(drafts_.front().move_count != 0);
    return convert_drafts();
  }

  /// Drops the drafts that make no pending move. The branch with the most moves becomes the planned one.
  TestPlan convert_drafts() const {
    TestPlan plan{.start = drafts_.front().node, .nodes = {}};
    std::vector<std::uint32_t> plan_nodes(drafts_.size());
    std::vector<std::size_t> planned_move_counts;
    for (const auto& [index, draft] : std::views::enumerate(drafts_)) {
      if (draft.move_count == 0) continue;
      const auto plan_node = static_cast<std::uint32_t>(plan.nodes.size());
      plan_nodes[index] = plan_node;
      plan.nodes.push_back({draft.node, draft.planned_edge, TestPlan::no_node, draft.should_wait});
      planned_move_counts.push_back(0);
      if (index == 0) continue;
      TestPlan::Node& parent = plan.nodes[plan_nodes[draft.parent]];
      std::size_t& planned_move_count = planned_move_counts[plan_nodes[draft.parent]];
      TestPlan::Branch branch{draft.incoming_edge, plan_node};
      if (is_event(branch.edge) == is_event(parent.planned_edge) && draft.move_count > planned_move_count) {
        planned_move_count = draft.move_count;
        branch = {std::exchange(parent.planned_edge, branch.edge), std::exchange(parent.next_node, branch.node)};
      }
      if (branch.node != TestPlan::no_node) parent.other_branches.push_back(branch);
    }
    std::uint32_t last_node = 0;
    while (plan.nodes[last_node].next_node != TestPlan::no_node) last_node = plan.nodes[last_node].next_node;
    for (const EdgeId edge :
         distances_.to_acceptance.get_path_edges(distances_.get_target(plan.nodes[last_node].planned_edge))) {
      plan.nodes[last_node].next_node = static_cast<std::uint32_t>(plan.nodes.size());
      last_node = plan.nodes[last_node].next_node;
      plan.nodes.push_back({distances_.edge_sources[edge], edge});
    }
    return plan;
  }

  const conformance::TestGame& game_;
  const GraphDistances& distances_;
  const RouteTree& tree_;
  const std::vector<RouteTree::Route>& routes_;
  std::uint64_t max_length_;
  std::vector<PendingMoves> work_;  ///< It is indexed by route.
  std::vector<Draft> drafts_;
};

}  // namespace

std::vector<TestPlan> plan_adaptive_tests(const conformance::TestGame& game, const RouteTree& routes,
                                          LengthLimit limit) {
  return AdaptivePlanner(game, routes, limit).plan_tests();
}

}  // namespace cordon::suite
