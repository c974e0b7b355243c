#include "conformance/determinized_graph.hpp"

#include "conformance/graph_machine.hpp"
#include "conformance/lazy_determinized_graph.hpp"
#include "support/error.hpp"
#include "support/interrupt.hpp"

namespace cordon::conformance {
namespace {

/// The nodes may have this many states in total, beyond the number of states of the source graph.
constexpr std::size_t max_subset_members = 5'000'000;

}  // namespace

DeterminizedGraph::DeterminizedGraph(std::shared_ptr<const Graph> source_graph, std::optional<double> tolerance)
    : machine(make_graph_machine(source_graph)),
      source_graph_(std::move(source_graph)),
      observable_labels_(source_graph_->machine->get_labels(), tolerance) {
  if (!detect_nondeterminism()) return;
  construct_subsets();
  find_hidden_edges();
}

std::vector<State> DeterminizedGraph::get_machine_states(StateId node) const {
  std::vector<State> states;
  for (const StateId state : get_states(node)) states.push_back(get_graph_machine_state(*source_graph_, state));
  return states;
}

bool DeterminizedGraph::detect_nondeterminism() {
  // Observation ids and call ids are disjoint, so one table records the last state that had each.
  std::vector<StateId> last_state_by_id;
  const auto is_repeated = [&](std::uint32_t id, StateId state) {
    if (id >= last_state_by_id.size()) last_state_by_id.resize(id + 1, no_state);
    return std::exchange(last_state_by_id[id], state) == state;
  };
  bool is_nondeterministic = false;
  for (const StateId state : source_graph_->get_state_ids()) {
    bool has_ambiguous_label = false;
    for (const Edge& edge : source_graph_->get_out_edges(state)) {
      const ObservableLabel observed = get_observable_label(edge.label);
      const bool has_same_observation = is_repeated(observed.observation_id, state);
      const bool has_same_call = is_repeated(observed.call_id, state);
      if (has_same_call || observed.is_event()) has_choices_ = true;
      if (!observed.is_unambiguous) has_ambiguous_label = true;
      is_nondeterministic = is_nondeterministic || has_same_observation ||
                            (has_same_call && has_ambiguous_label && is_confusable_with_sibling(state, edge));
    }
  }
  return is_nondeterministic;
}

bool DeterminizedGraph::is_confusable_with_sibling(StateId state, const Edge& edge) const {
  return std::ranges::any_of(source_graph_->get_out_edges(state), [&](const Edge& sibling) {
    return observable_labels_.can_be_mistaken_for(sibling.label, edge.label) ||
           observable_labels_.can_be_mistaken_for(edge.label, sibling.label);
  });
}

void DeterminizedGraph::construct_subsets() {
  LazyDeterminizedGraph lazy_graph(machine, {.tolerance = get_tolerance()});
  subset_graph_.machine = source_graph_->machine;
  for (const LazyGraph::Node* node : lazy_graph.initial_nodes) subset_graph_.initial_states.push_back(node->id);
  std::size_t member_count = 0;
  // The list of nodes grows in this loop, and serves as the queue of a breadth-first search.
  for (StateId id{}; id < lazy_graph.get_nodes().size(); ++id) {
    throw_if_interrupted();
    LazyGraph::Node& node = *lazy_graph.get_nodes()[id];
    std::vector<StateId>& subset = subsets_.emplace_back();
    for (const StateView state : LazyGraph::unpack_states(node.packed_states))
      subset.push_back(StateId{state.position});
    std::ranges::sort(subset);
    member_count += subset.size();
    if (member_count > max_subset_members + source_graph_->get_state_count()) {
      throw Error("the machine has too many sets of states that look alike from outside",
                  "let results, observers or events show more of the system's choices, or slice it further");
    }
    for (std::uint32_t edge_index = 0; edge_index < node.edges.size(); ++edge_index)
      subset_graph_.edges.push_back({node.edges[edge_index].label, lazy_graph.follow_edge(node, edge_index).id});
    subset_graph_.finish_state_edges();
    subset_graph_.flags.push_back({.is_accepting = node.is_accepting});
  }
}

void DeterminizedGraph::find_hidden_edges() {
  std::vector<bool> is_visible(source_graph_->edges.size());
  for (const StateId node : subset_graph_.get_state_ids()) {
    std::set<std::uint32_t> call_ids;
    for (const Edge& edge : subset_graph_.get_out_edges(node))
      call_ids.insert(get_observable_label(edge.label).call_id);
    for (const StateId state : subsets_[node]) {
      for (const EdgeId edge : source_graph_->get_out_edge_ids(state)) {
        if (call_ids.contains(get_observable_label(source_graph_->edges[edge].label).call_id)) is_visible[edge] = true;
      }
    }
  }
  for (const EdgeId edge : source_graph_->get_edge_ids()) {
    if (!is_visible[edge]) hidden_edges_.push_back(edge);
  }
}

}  // namespace cordon::conformance
