#include "run/coverage_tracker.hpp"

#include <utility>

#include "run/walk_finder.hpp"
#include "value/packing.hpp"

namespace cordon::run {

CoverageTracker::CoverageTracker(conformance::LazyDeterminizedGraph& graph, std::vector<std::uint32_t> action_ids,
                                 std::size_t log_size)
    : graph_(graph),
      action_ids_(std::move(action_ids)),
      goals_(graph.machine->get_goals()),
      update_log_(log_size / sizeof(GraphUpdate)),
      item_log_(log_size) {}

void CoverageTracker::add_item(ItemSet set, const std::string& name) {
  if (!items_[set].insert(name).second || !is_logging_) return;
  std::string record(1, static_cast<char>(set));
  pack_count(name.size(), record);
  item_log_.append(record + name);
}

void CoverageTracker::add_label(ItemSet actions, ItemSet requirements, const Label& label) {
  add_item(actions, std::to_string(label.action->id));
  for (const std::string& requirement : label.requirements) add_item(requirements, requirement);
}

/// A goal counts only if every state that the system may be in meets it.
void CoverageTracker::add_goals(const LazyGraph::Node& node) {
  std::uint64_t goal_mask = UINT64_MAX;
  for (const StateView state : LazyGraph::unpack_states(node.packed_states))
    goal_mask &= graph_.get_generator().evaluate_state(state).goal_mask;
  for (std::size_t index = 0; index < goals_.size(); ++index) {
    if (((goal_mask >> index) & 1U) != 0) add_item(ReachedGoals, std::to_string(index));
  }
}

bool CoverageTracker::mark_covered(LazyGraph::Node& node, std::uint32_t edge_index) {
  LazyGraph::Edge& edge = node.edges[edge_index];
  edge.is_covered = true;
  if (edge.label >= is_label_covered_.size()) is_label_covered_.resize(edge.label + 1);
  const bool is_new_label = std::exchange(is_label_covered_[edge.label], 1) == 0;
  if (is_new_label) add_label(CoveredActions, CoveredRequirements, graph_.get_label(edge));
  if (items_[ReachedGoals].size() < goals_.size()) {
    if (!node.is_covered) add_goals(node);
    add_goals(graph_.follow_edge(node, edge_index));
  }
  if (!node.is_cached()) return is_new_label;

  ++covered_edge_count_;
  for (LazyGraph::Node* endpoint : {&node, edge.target}) {
    if (endpoint != nullptr && !std::exchange(endpoint->is_covered, true)) ++covered_node_count_;
  }
  log_update(node, edge_index, GraphUpdate::Kind::Cover);
  return true;
}

void CoverageTracker::mark_results(std::span<const conformance::TestResult> results) {
  WalkFinder finder(graph_);
  for (const conformance::TestResult& result : results) {
    // The step at which a test fails has not been shown to work.
    std::span steps = result.steps;
    if (!steps.empty() && (result.has_failed() || result.is_last_unfinished)) steps = steps.first(steps.size() - 1);
    const Walk walk = finder.find_longest_prefix(result);
    const std::vector nodes = get_path_nodes(graph_, walk.initial_index, walk.path);
    for (std::size_t index = 0; index < steps.size(); ++index) {
      if (steps[index].is_mocked) continue;
      if (index >= walk.path.size()) {
        // A stored suite may have steps that the machine no longer has.
        add_label(SeenActions, SeenRequirements, *steps[index].label);
        add_label(CoveredActions, CoveredRequirements, *steps[index].label);
      } else if (!nodes[index]->edges[walk.path[index]].is_covered) {
        mark_covered(*nodes[index], walk.path[index]);
      }
    }
    graph_.end_walk();
  }
}

void CoverageTracker::record_miss(LazyGraph::Node& node, std::uint32_t edge_index) {
  if (node.edges[edge_index].miss_count == UINT8_MAX) return;
  ++node.edges[edge_index].miss_count;
  log_update(node, edge_index, GraphUpdate::Kind::Miss);
}

conformance::Coverage CoverageTracker::compute_coverage() {
  using conformance::Coverage;
  const std::span labels = graph_.get_seen_labels();
  for (; seen_label_count_ < labels.size(); ++seen_label_count_)
    add_label(SeenActions, SeenRequirements, *labels[seen_label_count_]);
  const std::size_t unseen_action_count =
      std::ranges::count_if(action_ids_, [this](std::uint32_t id) { return !has_item(SeenActions, id); });
  Coverage coverage;
  coverage.counts[Coverage::Transitions] = {covered_edge_count_, graph_.get_edge_count()};
  coverage.counts[Coverage::States] = {covered_node_count_, graph_.get_nodes().size()};
  coverage.counts[Coverage::Actions] = {items_[CoveredActions].size(),
                                        items_[SeenActions].size() + unseen_action_count};
  coverage.counts[Coverage::Requirements] = {items_[CoveredRequirements].size(), items_[SeenRequirements].size()};
  coverage.is_total_exact = graph_.is_complete();
  return coverage;
}

void CoverageTracker::list_omissions(const ExecutionConfig& config, conformance::Report::Omissions& omissions) const {
  const std::span is_exercised = config.is_exercised.get_items();
  for (const std::uint32_t id : action_ids_) {
    const bool is_mocked = config.mocks[id].kind != conformance::Mock::Kind::None;
    if (!has_item(CoveredActions, id) && (is_exercised[id] == 0 || is_mocked))
      omissions.actions.push_back(config.adapter_interface.methods[id].get_full_name());
  }
  for (const Action& observer : config.adapter_interface.get_observers()) {
    if (is_exercised[observer.id] == 0) omissions.observers.push_back(observer.name);
  }
  for (std::size_t index = 0; index < goals_.size(); ++index) {
    if (!has_item(ReachedGoals, index)) omissions.goals.push_back(goals_[index]);
  }
}

std::set<std::uint32_t> CoverageTracker::get_seen_calls(const ExecutionConfig& config) const {
  std::set<std::uint32_t> ids;
  for (const std::uint32_t id : action_ids_) {
    if (!config.adapter_interface.methods[id].is_event && has_item(SeenActions, id)) ids.insert(id);
  }
  return ids;
}

void CoverageTracker::start_logging() {
  is_logging_ = true;
  graph_.on_edge_linked = [this](const LazyGraph::Node& source, std::uint32_t edge_index) {
    log_update(source, edge_index, GraphUpdate::Kind::Link);
  };
}

void CoverageTracker::log_update(const LazyGraph::Node& node, std::uint32_t edge_index, GraphUpdate::Kind kind) {
  if (is_logging_ && node.is_cached()) update_log_.push_back(GraphUpdate{node.id, edge_index, kind});
}

void CoverageTracker::replay_log() {
  for (const GraphUpdate update : update_log_.get_items()) {
    // The system under test may have overwritten the log.
    const std::span nodes = graph_.get_nodes();
    if (update.node_id >= nodes.size() || update.edge_index >= nodes[update.node_id]->edges.size()) break;
    LazyGraph::Node& node = *nodes[update.node_id];
    switch (update.kind) {
      case GraphUpdate::Kind::Link: graph_.follow_edge(node, update.edge_index); break;
      case GraphUpdate::Kind::Cover: mark_covered(node, update.edge_index); break;
      case GraphUpdate::Kind::Miss: record_miss(node, update.edge_index); break;
    }
  }
  update_log_.clear();
  const std::string records = copy_to_string(item_log_);
  for (Bytes remaining = records; !remaining.empty() && static_cast<unsigned char>(remaining.front()) < ItemSetCount;) {
    const auto set = static_cast<ItemSet>(remaining.front());
    remaining.remove_prefix(1);
    add_item(set, std::string(unpack_sized_bytes(remaining)));
  }
  item_log_.clear();
  graph_.end_walk();
}

}  // namespace cordon::run
