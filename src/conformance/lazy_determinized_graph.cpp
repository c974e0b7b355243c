#include "conformance/lazy_determinized_graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <utility>

namespace cordon::conformance {
namespace {

constexpr std::size_t max_states_per_node = 100'000;

}  // namespace

LazyDeterminizedGraph::LazyDeterminizedGraph(std::shared_ptr<Machine> source_machine, Options options)
    : LazyGraph(std::move(source_machine), options.memory_limit, EagerExpansion()),
      models(machine, options.tolerance),
      options_(std::move(options)) {
  add_initial_nodes();
}

void LazyDeterminizedGraph::refine_node(Node& node) {
  ++node_stamp_;
  bool is_deterministic = sources_.size() == 1;
  for (Edge& edge : node.edges) {
    if (edge.label >= is_label_seen_.size() || is_label_seen_[edge.label] == 0) register_label(edge.label);
    const ObservableLabel observable = models.labels[edge.label];
    edge.call_id = observable.call_id;
    edge.action_id = static_cast<std::uint16_t>(observable.label->action->id);
    const bool is_repeated_call = std::exchange(call_stamps_[edge.call_id], node_stamp_) == node_stamp_;
    if (edge.is_event() || is_repeated_call) is_deterministic = false;
  }
  if (!is_deterministic) merge_edges(node);
  if (options_.should_pack_observers && node.error == nullptr) pack_observers(node);
}

void LazyDeterminizedGraph::register_label(LabelId label) {
  const ObservableLabel observable = models.labels[label];
  if (options_.validate_label) options_.validate_label(*observable.label);
  if (label >= is_label_seen_.size()) is_label_seen_.resize(label + 1);
  is_label_seen_[label] = 1;
  seen_labels_.push_back(observable.label);
  if (observable.call_id >= call_stamps_.size()) call_stamps_.resize(observable.call_id + 1);
}

/// Returns a group number for each of `states`. States get different numbers if a stable observer tells them apart.
std::vector<std::size_t> LazyDeterminizedGraph::partition_by_observers(const std::vector<StateView>& states) {
  std::vector<std::size_t> groups(states.size());
  if (states.size() == 1) return groups;
  std::vector<Value> signatures = models.compute_observer_signatures(states);
  std::vector<Value> distinct_values;
  std::map<Value, std::size_t> value_indexes;
  bool is_exact = true;
  for (std::size_t index = 0; index < states.size(); ++index) {
    Value& values = signatures[index];
    is_exact = is_exact && !values.contains_kind(Value::Kind::Any) && !values.contains_kind(Value::Kind::Real);
    const auto [entry, is_new] = value_indexes.try_emplace(values, distinct_values.size());
    if (is_new) distinct_values.push_back(std::move(values));
    groups[index] = entry->second;
  }
  boost::disjoint_sets_with_storage<> overlapping_values(distinct_values.size());
  for (std::size_t later = 0; later < distinct_values.size() && !is_exact; ++later) {
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      if (can_values_overlap(distinct_values[earlier], distinct_values[later], options_.tolerance))
        overlapping_values.union_set(earlier, later);
    }
  }
  for (std::size_t& group : groups) group = overlapping_values.find_set(group);
  return groups;
}

/// Returns the targets of the steps in `successors_` that look like `label`, in groups that the observers tell apart.
std::vector<LazyDeterminizedGraph::TargetGroup> LazyDeterminizedGraph::group_targets(LabelId label) {
  // The states are sorted, so that equal sets are packed alike.
  std::map<std::pair<Bytes, std::uint32_t>, std::vector<LabelId>> labels_by_target;
  std::size_t step_index = 0;
  for (const auto& [source, successor_end] : sources_) {
    for (; step_index < successor_end; ++step_index) {
      const Successor& step = successors_.steps[step_index];
      const bool is_same = models.labels[step.label].observation_id == models.labels[label].observation_id;
      if (!is_same && !models.labels.can_be_mistaken_for(step.label, label)) continue;
      const StateView target = successors_.get_target(step, source);
      std::vector<LabelId>& labels = labels_by_target[{target.data, target.position}];
      if (is_same) labels.push_back(step.label);
    }
  }
  if (labels_by_target.size() > max_states_per_node) {
    throw Error(fmt::format("after {}, the system may be in more than {} states that look alike",
                            models.labels[label].label->name, max_states_per_node),
                "let results, observers or events show more of the system's choices, or slice the machine further");
  }
  std::vector<StateView> states;
  for (const auto& [data, position] : std::views::keys(labels_by_target)) states.push_back({position, data});
  std::map<std::size_t, TargetGroup> groups;
  for (const auto& [number, state, labels] :
       std::views::zip(partition_by_observers(states), states, std::views::values(labels_by_target))) {
    groups[number].states.push_back(state);
    groups[number].labels.append_range(labels);
  }
  return {std::from_range, std::views::as_rvalue(std::views::values(groups))};
}

/// Returns the label that `labels` share, with the requirements of all of them.
LabelId LazyDeterminizedGraph::merge_labels(const std::vector<LabelId>& labels) {
  if (std::ranges::count(labels, labels.front()) == std::ssize(labels)) return labels.front();
  Label merged = *models.labels[labels.front()].label;
  for (const LabelId label : labels) merged.requirements.append_range(models.labels[label].label->requirements);
  const LabelId id = machine->get_labels().intern(std::move(merged));
  if (id >= is_label_seen_.size() || is_label_seen_[id] == 0) register_label(id);
  return id;
}

/// Keeps one edge for each observation and group of targets, and removes the calls that some state lacks. The edges are
/// sorted by action and text, because label ids differ between processes and edge indexes must not.
void LazyDeterminizedGraph::merge_edges(Node& node) {
  struct CallUse {
    std::size_t source_count = 0;
    std::size_t last_source_index = SIZE_MAX;
    std::size_t edge_count = 0;
    bool is_unambiguous = true;
  };
  std::map<std::uint32_t, CallUse> call_uses;
  std::map<std::pair<std::uint16_t, std::string_view>, std::pair<Edge, std::size_t>> edges_by_text;
  std::size_t edge_index = 0;
  for (std::size_t source_index = 0; source_index < sources_.size(); ++source_index) {
    for (; edge_index < sources_[source_index].successor_end; ++edge_index) {
      const Edge& edge = node.edges[edge_index];
      CallUse& use = call_uses[edge.call_id];
      if (std::exchange(use.last_source_index, source_index) != source_index) ++use.source_count;
      ++use.edge_count;
      use.is_unambiguous = use.is_unambiguous && models.labels[edge.label].is_unambiguous;
      ++edges_by_text.try_emplace({edge.action_id, get_label(edge).name}, edge, 0).first->second.second;
    }
  }
  std::vector<Edge> merged_edges;
  for (auto [edge, repeat_count] : std::views::values(edges_by_text)) {
    const CallUse& use = call_uses[edge.call_id];
    if (!edge.is_event() && use.source_count < sources_.size()) continue;
    edge.target = nullptr;
    if (repeat_count == 1 && (use.is_unambiguous || use.edge_count == 1)) {
      merged_edges.push_back(edge);
      continue;
    }
    for (const TargetGroup& group : group_targets(edge.label)) {
      merged_edges.push_back(edge);
      if (!group.labels.empty()) merged_edges.back().label = merge_labels(group.labels);
    }
  }
  allocate_edges(node, merged_edges.size());
  std::ranges::copy(merged_edges, node.edges.begin());
  node.has_merged_edges = true;
}

void LazyDeterminizedGraph::pack_observers(Node& node) {
  const StateView state = sources_.front().state;
  observer_buffer_.clear();
  try {
    get_generator().observe_packed(state, observer_buffer_);
  } catch (const ModelFailure&) {
    get_generator().observe_state(state);  // This throws an Error that names the observer.
  }
  node.packed_observers = store_bytes(node, observer_buffer_);
}

void LazyDeterminizedGraph::append_merged_target(const Node& node, std::uint32_t edge_index,
                                                 std::string& packed_states) {
  const Edge& edge = node.edges[edge_index];
  std::size_t group_index = 0;
  while (group_index < edge_index &&
         get_observation_id(node.edges[edge_index - group_index - 1]) == get_observation_id(edge))
    ++group_index;
  const std::vector<TargetGroup> groups = group_targets(edge.label);
  for (const StateView state : groups[group_index].states) append_packed_state(state, packed_states);
}

std::optional<std::uint32_t> LazyDeterminizedGraph::find_edge(const Node& node, std::uint32_t observation_id) const {
  const auto found =
      std::ranges::find(node.edges, observation_id, [&](const Edge& edge) { return get_observation_id(edge); });
  if (found == node.edges.end()) return {};
  return found - node.edges.begin();
}

std::optional<std::uint32_t> LazyDeterminizedGraph::find_sampled_edge(const Node& node,
                                                                      std::uint32_t call_index) const {
  const auto select_call = [call_index](std::span<const SuccessorGenerator::CallGroup>) { return call_index; };
  Successors successors;
  get_generator().expand_call(unpack_states(node.packed_states).front(), select_call, successors);
  if (successors.steps.empty()) return {};
  return find_edge(node, models.labels[successors.steps[0].label].observation_id);
}

std::optional<std::uint32_t> LazyDeterminizedGraph::find_first_event(const Node& node) {
  const auto found = std::ranges::find_if(node.edges, &Edge::is_event);
  if (found == node.edges.end()) return {};
  return found - node.edges.begin();
}

NodeView LazyDeterminizedGraph::make_view(const Node& node) {
  return {unpack_states(node.packed_states), {std::from_range, std::views::transform(node.edges, &Edge::label)}};
}

}  // namespace cordon::conformance
