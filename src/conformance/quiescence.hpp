#pragma once

#include <map>

#include "conformance/unsliced_models.hpp"
#include "graph/lazy_graph.hpp"

namespace cordon::conformance {

/// Decides what it means if no event arrives while a test waits.
///
/// A state requires an event if it has one, and a tester cannot reach an accepting state without relying on it. That
/// is, no path leads there that takes only calls, events of other actions, and events of states that have nothing else.
/// A search that exhausts its budget never makes an event required.
class QuiescenceAnalysis {
 public:
  explicit QuiescenceAnalysis(UnslicedModels& models) : models_(models) {}

  /// Quiescence is allowed unless each of `states` requires an event. It is inconclusive if only the slice requires
  /// one: the models have an accepting condition, and it holds in one of `states`.
  TestCase::Quiescence classify_quiescence(std::span<const StateView> states);
  /// Returns whether each of `states` accepts or requires an event, so that a test may end if none comes.
  bool can_end_after_quiescence(std::span<const StateView> states);

 private:
  bool is_event_required(StateView state);
  /// Returns the sorted ids of the actions of the events of `node`.
  std::vector<std::uint32_t> list_event_actions(LazyGraph::Node& node);
  bool has_only_events(LazyGraph::Node& node);
  bool may_accept_without(const std::vector<std::uint32_t>& event_actions, LazyGraph::Node& start);

  UnslicedModels& models_;
  std::optional<LazyGraph> graph_;  ///< Its nodes are single states. It is created at the first query.
  /// It holds the results of may_accept_without() for cached nodes.
  std::map<std::vector<std::uint32_t>, std::unordered_map<StateId, bool>> results_;
};

}  // namespace cordon::conformance
