#include "view/viewer_graph.hpp"

#include <fmt/format.h>

#include <utility>

#include "conformance/observable_label.hpp"
#include "support/text.hpp"

namespace cordon::view {
namespace {

constexpr std::size_t max_test_path_states = 2000;
constexpr std::size_t max_plan_search_states = 50'000;

/// Returns whether `step_text` has a response, and names the call of `label` once that response is removed.
bool matches_call_of_step(const LabelTable::Entry& label, const std::string& step_text) {
  const std::size_t call_end = step_text.rfind(")/");
  return call_end != std::string::npos && conformance::matches_user_input(label, step_text.substr(0, call_end + 1));
}

}  // namespace

ViewerGraph::ViewerGraph(std::shared_ptr<Machine> machine) : graph_(std::move(machine)) {
  for (const Node* node : graph_.initial_nodes) reveal_state(*node);
}

ViewerGraph::Visibility& ViewerGraph::get_visibility(const Node& node) {
  if (node.id >= visibilities_.size()) visibilities_.resize(node.id + 1);
  return visibilities_[node.id];
}

const LabelTable::Entry& ViewerGraph::get_label(const LazyGraph::Edge& edge) const {
  return graph_.machine->get_labels()[edge.label];
}

/// Returns the edges of `node`, each with its target. Linking them all at once numbers the states breadth first.
std::span<const LazyGraph::Edge> ViewerGraph::get_linked_edges(Node& node) {
  const std::span edges = graph_.expand_node(node);
  for (std::uint32_t edge_index = 0; edge_index < edges.size(); ++edge_index) graph_.follow_edge(node, edge_index);
  return edges;
}

void ViewerGraph::reveal_state(const Node& node) {
  if (std::exchange(get_visibility(node).is_visible, true)) return;
  ++visible_count_;
  changed_states_.insert(node.id);
}

void ViewerGraph::reveal_edge(Node& node, std::uint32_t edge_index) {
  if (!get_visibility(node).visible_edges.insert(edge_index).second) return;
  const Node& target = graph_.follow_edge(node, edge_index);
  reveal_state(target);
  new_transitions_.push_back(transition_to_json(node.id, target.id, get_label(node.edges[edge_index])));
}

void ViewerGraph::expand_state(StateId state) {
  if (state >= graph_.get_nodes().size()) throw Error("there is no such state", "reload the page");
  Node& node = *graph_.get_nodes()[state];
  const std::size_t edge_count = get_linked_edges(node).size();
  for (std::uint32_t edge_index = 0; edge_index < edge_count; ++edge_index) reveal_edge(node, edge_index);
  get_visibility(node).has_hidden_edges = false;
  changed_states_.insert(state);
}

void ViewerGraph::expand_breadth_first(std::size_t target_count) {
  const auto has_visible_target = [&](const LazyGraph::Edge& edge) { return get_visibility(*edge.target).is_visible; };
  for (StateId state{}; state < graph_.get_nodes().size(); ++state) {
    Node& node = *graph_.get_nodes()[state];
    if (!get_visibility(node).is_visible) break;
    // Beyond `target_count`, a state is still expanded if that reveals no new state.
    if (visible_count_ < target_count || std::ranges::all_of(get_linked_edges(node), has_visible_target))
      expand_state(state);
  }
}

void ViewerGraph::expand_test_paths(const Json& tests) {
  for (const Json& result : tests["results"]) {
    std::set<StateId> states;
    for (const Node* node : graph_.initial_nodes) states.insert(node->id);
    for (const Json& step : result["steps"]) {
      for (const StateId state : std::exchange(states, {})) {
        if (visible_count_ >= max_test_path_states) return;
        Node& node = *graph_.get_nodes()[state];
        const std::span edges = get_linked_edges(node);
        for (std::uint32_t index = 0; index < edges.size() && visible_count_ < max_test_path_states; ++index) {
          if (step["label"] != get_label(edges[index]).name) continue;
          reveal_edge(node, index);
          states.insert(edges[index].target->id);
        }
      }
    }
  }
}

/// Searches breadth first from the end of the plan for an edge that satisfies `is_goal`. Reveals the path through that
/// edge, and returns its labels.
std::optional<std::vector<std::string>> ViewerGraph::extend_plan_until(
    std::function_ref<bool(const LazyGraph::Edge&)> is_goal) {
  struct PathStep {
    Node* source;
    std::uint32_t edge_index;
  };
  std::map<const Node*, std::optional<PathStep>> incoming_steps;
  const auto reveal_path = [&](PathStep last_step) {
    std::vector<std::string> labels;
    for (std::optional step = last_step; step; step = incoming_steps[step->source]) {
      reveal_edge(*step->source, step->edge_index);
      labels.push_back(get_label(step->source->edges[step->edge_index]).name);
    }
    std::ranges::reverse(labels);
    return labels;
  };

  std::vector<Node*> queue = plan_end_nodes_;
  for (const Node* start : queue) incoming_steps.try_emplace(start);
  for (std::size_t queue_index = 0; queue_index < std::min(queue.size(), max_plan_search_states); ++queue_index) {
    Node* const node = queue[queue_index];
    const std::span edges = get_linked_edges(*node);
    for (std::uint32_t edge_index = 0; edge_index < edges.size(); ++edge_index) {
      const LazyGraph::Edge& edge = edges[edge_index];
      const PathStep step{node, edge_index};
      if (is_goal(edge)) {
        plan_end_nodes_ = {edge.target};
        return reveal_path(step);
      }
      if (incoming_steps.try_emplace(edge.target, step).second) queue.push_back(edge.target);
    }
  }
  return {};
}

std::vector<std::string> ViewerGraph::plan_steps(const std::vector<std::string>& steps) {
  plan_end_nodes_ = graph_.initial_nodes;
  std::vector<std::string> labels;
  for (const std::string& step : steps) {
    const auto matches_step = [&](const LazyGraph::Edge& edge) {
      return conformance::matches_user_input(get_label(edge), step);
    };
    // After an edit, the model may give another response. So unless the step is enabled now, its call is enough.
    const bool is_enabled = std::ranges::any_of(
        plan_end_nodes_, [&](Node* node) { return std::ranges::any_of(get_linked_edges(*node), matches_step); });
    const std::optional<std::vector<std::string>> path = extend_plan_until([&](const LazyGraph::Edge& edge) {
      return matches_step(edge) || (!is_enabled && matches_call_of_step(get_label(edge), step));
    });
    if (!path) {
      throw Error(fmt::format("no path was found to the step '{}'", escape_unprintable(step)),
                  "check its name, and that its values are in the machine's domains");
    }
    labels.append_range(*path);
  }
  return labels;
}

std::vector<std::string> ViewerGraph::plan_to_acceptance() {
  if (std::ranges::any_of(plan_end_nodes_, &Node::is_accepting)) return {};
  const auto path = extend_plan_until([](const LazyGraph::Edge& edge) { return edge.target->is_accepting; });
  if (!path) throw Error("no path was found from the scenario's end to an accepting state");
  return *path;
}

Json ViewerGraph::take_delta() {
  Json states = Json::array();
  for (const StateId id : std::exchange(changed_states_, {})) {
    const Node& node = *graph_.get_nodes()[id];
    const Value fields = graph_.get_generator().describe_state(LazyGraph::unpack_states(node.packed_states).front());
    states.push_back(state_to_json(id, fields, node.is_accepting, get_visibility(node).has_hidden_edges, node.error));
  }
  return {{"states", std::move(states)}, {"transitions", std::exchange(new_transitions_, Json::array())}};
}

Json ViewerGraph::get_snapshot(const std::string& name) {
  const bool is_complete = std::ranges::none_of(
      graph_.get_nodes(), [&](const Node* node) { return get_visibility(*node).has_hidden_edges; });
  Json snapshot = take_delta();
  const std::string size_text = fmt::format("{}, {}", format_count(snapshot["states"].size(), "state"),
                                            format_count(snapshot["transitions"].size(), "transition"));
  snapshot["machine"] = name;
  snapshot["size"] = is_complete ? size_text : "a part of the machine; dashed states have more steps";
  snapshot["initial"] = Json::array();
  for (const Node* node : graph_.initial_nodes) snapshot["initial"].push_back(node->id);
  return snapshot;
}

}  // namespace cordon::view
