#include "run/trace_conversion.hpp"

#include "conformance/expected_steps.hpp"
#include "support/text.hpp"

namespace cordon::run {
namespace {

using conformance::LazyDeterminizedGraph;
using conformance::Move;
using conformance::TestCase;

enum class Similarity : std::uint8_t { None, SameCall, SameStep };

/// Compares two labels of one action.
Similarity compute_similarity(const Label& a, const Label& b) {
  const std::size_t input_count = a.action->get_output_slot(0);
  if (!std::ranges::equal(std::span(a.slots).first(input_count), std::span(b.slots).first(input_count)))
    return Similarity::None;
  return a.slots == b.slots ? Similarity::SameStep : Similarity::SameCall;
}

Label rename_handles(Label label, const std::map<Value, Value>& new_handles) {
  for (Value& value : label.slots) {
    value = rewrite_value(value, [&](const Value& part) -> std::optional<Value> {
      const auto found = new_handles.find(part);
      if (found == new_handles.end()) return {};
      return found->second;
    });
  }
  return label;
}

/// Returns the first edge of `node` that has `label`, or else the first that makes its call.
std::optional<std::uint32_t> find_similar_edge(const LazyDeterminizedGraph& graph, const LazyGraph::Node& node,
                                               const Label& label) {
  const auto get_similarity = [&](const LazyGraph::Edge& edge) {
    return edge.action_id == label.action->id ? compute_similarity(label, graph.get_label(edge)) : Similarity::None;
  };
  const auto best = std::ranges::max_element(node.edges, {}, get_similarity);
  if (best == node.edges.end() || get_similarity(*best) == Similarity::None) return {};
  return best - node.edges.begin();
}

/// Converts walks to tests, in which every step but the planned one is inconclusive.
class WalkConverter {
 public:
  explicit WalkConverter(LazyDeterminizedGraph& graph) : graph_(graph) {}

  TestCase to_test_case(const Walk& walk) {
    const std::vector nodes = get_path_nodes(graph_, walk.initial_index, walk.path);
    TestCase test{.name = walk.result.name,
                  .initial_state = add_state(*nodes.front()),
                  .planned_step_count = walk.path.size(),
                  .nodes = {},
                  .steps = {}};
    for (std::uint32_t index = 0; index < walk.path.size(); ++index) {
      const bool is_event = nodes[index]->edges[walk.path[index]].is_event();
      append_node(test, *nodes[index],
                  {walk.path[index], is_event ? std::nullopt : std::optional(walk.path[index]),
                   is_event ? Move::Wait::AsRequired : Move::Wait::IfRacing});
      test.steps[test.nodes.back().first_step].next_node = index + 1;
    }
    const std::size_t planned_step_count = test.steps.size();
    if (nodes.back()->error == nullptr)
      append_node(test, *nodes.back(), {.planned_edge = {}, .call_edge = {}, .wait = Move::Wait::Briefly});
    if (test.steps.size() != planned_step_count) return test;
    // No event may come after the last step, so the test needs no node there.
    test.nodes.resize(walk.path.size());
    if (!test.nodes.empty())
      test.steps[test.nodes.back().first_step].next_node =
          nodes.back()->error == nullptr ? TestCase::end : TestCase::open_end;
    return test;
  }

  std::vector<std::string> packed_states;  ///< The state ids of the tests index this.

 private:
  StateId add_state(const LazyGraph::Node& node) {
    packed_states.emplace_back(node.packed_states);
    return to_id<StateId>(packed_states.size() - 1);
  }

  void append_node(TestCase& test, LazyGraph::Node& node, const Move& move) {
    conformance::NodeExpectation expectation =
        graph_.analyzer.compute_expected_steps(LazyDeterminizedGraph::make_view(node), move, true);
    for (auto [step, edge_index] : std::views::zip(expectation.steps, expectation.edge_indexes)) {
      step.state = add_state(graph_.follow_edge(node, edge_index));
      step.next_node = move.planned_edge ? TestCase::inconclusive : TestCase::open_end;
    }
    test.nodes.push_back({static_cast<std::uint32_t>(test.steps.size()), expectation.quiescence});
    test.steps.append_range(expectation.steps);
  }

  LazyDeterminizedGraph& graph_;
};

}  // namespace

LabelSequence to_label_sequence(LazyDeterminizedGraph& graph, std::uint32_t initial_index,
                                const LazyGraph::Path& path) {
  const std::vector nodes = get_path_nodes(graph, initial_index, path);
  LabelSequence labels;
  for (std::size_t i = 0; i < path.size(); ++i) labels.push_back(graph.get_label(nodes[i]->edges[path[i]]));
  return labels;
}

LazyGraph::Path find_closest_path(LazyDeterminizedGraph& graph, std::uint32_t initial_index,
                                  const LabelSequence& plan) {
  LazyGraph::Path path;
  LazyGraph::Node* node = graph.initial_nodes[initial_index];
  std::map<Value, Value> new_handles;
  for (const Label& step : plan) {
    const std::optional<std::uint32_t> edge_index =
        new_handles.empty() ? find_similar_edge(graph, *node, step)
                            : find_similar_edge(graph, *node, rename_handles(step, new_handles));
    if (!edge_index) continue;
    const Label& label = graph.get_label(node->edges[*edge_index]);
    for (const auto& [old_handle, new_handle] : std::views::zip(step.fresh_handles, label.fresh_handles))
      new_handles[old_handle] = new_handle;
    path.push_back(*edge_index);
    node = &graph.follow_edge(*node, *edge_index);
  }
  return path;
}

conformance::Suite to_suite(const std::shared_ptr<LazyDeterminizedGraph>& graph, std::span<const Walk> walks,
                            const conformance::AdapterInterface& adapter_interface) {
  conformance::Suite suite;
  suite.labels = &graph->machine->get_labels();
  suite.has_events = adapter_interface.has_events;
  suite.adapter_config = adapter_interface.adapter_config;
  WalkConverter converter(*graph);
  for (const Walk& walk : walks) suite.tests.push_back(converter.to_test_case(walk));
  suite.listed_events = graph->analyzer.collect_listed_events();
  suite.get_expected_state = make_expected_state_lookup(graph, std::move(converter.packed_states));
  for (const Action& observer : adapter_interface.get_observers())
    suite.observers.push_back({observer.name, observer.result_type});
  return suite;
}

LazyGraph::Path extend_to_acceptance(LazyDeterminizedGraph& graph, const Walk& walk) {
  LazyGraph::Path path = walk.path;
  LazyGraph::Node& last_node = *get_path_nodes(graph, walk.initial_index, path).back();
  const auto can_take_edge = [](const LazyGraph::Node& /*source*/, std::uint32_t /*edge_index*/) { return true; };
  path.append_range(find_path_to_acceptance(graph, last_node, can_take_edge).value_or(LazyGraph::Path()));
  return path;
}

std::string format_walk_scenario(LazyDeterminizedGraph& graph, const Walk& walk) {
  return join_strings(to_label_sequence(graph, walk.initial_index, extend_to_acceptance(graph, walk)), "; ",
                      [](const Label& label) { return label.format_step(); });
}

}  // namespace cordon::run
