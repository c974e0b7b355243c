#include "app/sampling/path_source.hpp"

#include <fmt/format.h>

#include "app/adapter_builder.hpp"
#include "conformance/determinized_graph.hpp"
#include "run/trace_conversion.hpp"
#include "support/content_hash.hpp"
#include "support/interrupt.hpp"
#include "support/text.hpp"

namespace cordon::app {

using conformance::LazyDeterminizedGraph;
using conformance::Suite;
using conformance::TestCase;

namespace {

constexpr std::uint64_t default_sample_length = 50;
constexpr std::size_t lazy_graph_memory_limit = std::size_t{256} << 20;
constexpr std::size_t max_duplicate_walks = 1000;
constexpr std::uint32_t states_in_partial_fingerprint = 100;

Error make_changed_model_error(const TestCase& test) {
  return Error(fmt::format("the machine no longer has the run '{}'", test.name),
               "leave --append out, to replace the samples");
}

/// Calls `take_step` with the text of each planned step of `test`. Returns false as soon as `take_step` does.
bool follow_planned_steps(const Suite& suite, const TestCase& test,
                          std::function_ref<bool(const std::string&)> take_step) {
  for (std::size_t node_index = 0; node_index < test.planned_step_count; ++node_index) {
    if (!take_step(suite.get_label(test.get_steps(node_index).front()).name)) return false;
  }
  return true;
}

Path find_test_path(const Graph& graph, const Suite& suite, const TestCase& test) {
  for (const StateId start : graph.initial_states) {
    Path path{start, {}};
    const auto take_step = [&](const std::string& text) {
      const std::span edges = graph.get_out_edges(path.edges.empty() ? start : graph.edges[path.edges.back()].target);
      const auto found =
          std::ranges::find(edges, text, [&](const Edge& edge) { return Bytes(graph.get_label(edge).name); });
      if (found == edges.end()) return false;
      path.edges.push_back(graph.get_edge_id(*found));
      return true;
    };
    if (follow_planned_steps(suite, test, take_step)) return path;
  }
  throw make_changed_model_error(test);
}

using WalkPath = std::pair<std::uint32_t, LazyGraph::Path>;

WalkPath find_test_walk(LazyDeterminizedGraph& lazy_graph, const Suite& suite, const TestCase& test) {
  for (std::uint32_t start = 0; start < lazy_graph.initial_nodes.size(); ++start) {
    LazyGraph::Path path;
    LazyGraph::Node* node = lazy_graph.initial_nodes[start];
    const auto take_step = [&](const std::string& text) {
      const auto found = std::ranges::find(
          node->edges, text, [&](const LazyGraph::Edge& edge) { return Bytes(lazy_graph.get_label(edge).name); });
      if (found == node->edges.end()) return false;
      node = &lazy_graph.follow_edge(*node, path.emplace_back(found - node->edges.begin()));
      return true;
    };
    if (follow_planned_steps(suite, test, take_step)) return {start, std::move(path)};
  }
  throw make_changed_model_error(test);
}

/// Returns a walk of at most `length` steps, truncated after its last accepting state.
WalkPath generate_random_walk(LazyDeterminizedGraph& lazy_graph, std::uint64_t length, RandomGenerator& random) {
  WalkPath walk_path{random.next_below(lazy_graph.initial_nodes.size()), {}};
  auto& [start, path] = walk_path;
  std::size_t accepted_length = 0;
  for (LazyGraph::Node* node = lazy_graph.initial_nodes[start]; path.size() < length && !node->edges.empty();) {
    node = &lazy_graph.follow_edge(*node, path.emplace_back(random.next_below(node->edges.size())));
    if (node->is_accepting) accepted_length = path.size();
    if (node->error == nullptr) continue;
    throw Error(ExitCode::Violation,
                {make_note(fmt::format("a random run meets an error, where {}:\n  {}", *node->error,
                                       join_strings(run::to_label_sequence(lazy_graph, start, path), "; ",
                                                    [](const Label& label) { return label.format_step(); })))});
  }
  path.resize(accepted_length);
  return walk_path;
}

/// The union of some walks, as a Graph.
class WalkGraph {
 public:
  WalkGraph(LazyDeterminizedGraph& lazy_graph, const std::vector<WalkPath>& walk_paths) {
    std::map<std::pair<StateId, std::uint32_t>, Edge> edges;
    for (const LazyGraph::Node* start : lazy_graph.initial_nodes) graph.initial_states.push_back(intern_node(*start));
    for (const auto& [start, path] : walk_paths) {
      const std::vector nodes = run::get_path_nodes(lazy_graph, start, path);
      for (std::size_t i = 0; i < path.size(); ++i)
        edges[{intern_node(*nodes[i]), path[i]}] = {nodes[i]->edges[path[i]].label, intern_node(*nodes[i + 1])};
      is_end_state[intern_node(*nodes.back())] = true;
      lazy_graph.end_walk();
    }
    graph.machine = lazy_graph.machine;
    graph.flags.resize(is_end_state.size());
    auto next_edge = edges.begin();
    for (const StateId state : graph.get_state_ids()) {
      for (; next_edge != edges.end() && next_edge->first.first == state; ++next_edge) {
        graph.edges.push_back(next_edge->second);
        edge_indexes.push_back(next_edge->first.second);
      }
      graph.finish_state_edges();
    }
  }

  Path to_graph_path(const WalkPath& walk_path) const {
    Path path{graph.initial_states[walk_path.first], {}};
    for (const std::uint32_t index : walk_path.second) {
      const StateId state = path.edges.empty() ? path.start : graph.edges[path.edges.back()].target;
      path.edges.push_back(to_id<EdgeId>(
          std::find(edge_indexes.begin() + graph.first_edge[state], edge_indexes.end(), index) - edge_indexes.begin()));
    }
    return path;
  }

  Graph graph;
  std::vector<bool> is_end_state;
  std::vector<std::uint32_t> edge_indexes;  ///< This has the index of each edge within its node of the lazy graph.

 private:
  StateId intern_node(const LazyGraph::Node& node) {
    const auto [entry, is_new] =
        state_ids_.try_emplace(std::string(node.packed_states), to_id<StateId>(is_end_state.size()));
    if (is_new) is_end_state.push_back(false);
    return entry->second;
  }

  std::unordered_map<std::string, StateId> state_ids_;
};

}  // namespace

PathSource::PathSource(MachineContext& context, explore::Exploration exploration, const Options& options)
    : is_graph_complete(!exploration.stop_reason), context_(context), options_(options) {
  if (!is_graph_complete) {
    exploration = {};
    build_walk_graph();
    return;
  }
  context.require_testable(get_used_labels(exploration));
  const auto determinized = std::make_shared<const conformance::DeterminizedGraph>(
      std::make_shared<const Graph>(std::move(exploration.graph)), context.get_adapter_config().tolerance);
  graph_ = {determinized, &determinized->get_graph()};
  sampler_.emplace(*graph_, suite::find_run_end_states(*graph_), options.max_length);
  build_suite_ = [determinized](const std::vector<Path>& paths) {
    return suite::build_suite_from_paths(determinized, paths);
  };
  for (const TestCase& test :
       options.existing_suite == nullptr ? std::span<const TestCase>() : options.existing_suite->tests)
    existing_paths.push_back(find_test_path(*graph_, *options.existing_suite, test));
}

void PathSource::build_walk_graph() {
  const auto validate_label = [this](const LabelTable::Entry& label) { context_.require_testable({&label}); };
  const auto lazy_graph = std::make_shared<LazyDeterminizedGraph>(
      context_.make_lazy_machine(), LazyDeterminizedGraph::Options{context_.get_adapter_config().tolerance,
                                                                   lazy_graph_memory_limit, validate_label, false});
  std::vector<WalkPath> walk_paths;
  for (const TestCase& test :
       options_.existing_suite == nullptr ? std::span<const TestCase>() : options_.existing_suite->tests)
    walk_paths.push_back(find_test_walk(*lazy_graph, *options_.existing_suite, test));
  const std::size_t existing_count = walk_paths.size();
  const std::uint64_t length = options_.max_length.value_or(default_sample_length);
  std::set<WalkPath> seen_walks(walk_paths.begin(), walk_paths.end());
  RandomGenerator random(options_.seed + existing_count);
  for (std::size_t duplicate_count = 0;
       walk_paths.size() < existing_count + options_.walk_count && duplicate_count < max_duplicate_walks;
       lazy_graph->end_walk()) {
    throw_if_interrupted();
    WalkPath walk_path = generate_random_walk(*lazy_graph, length, random);
    duplicate_count = !walk_path.second.empty() && seen_walks.insert(walk_path).second ? 0 : duplicate_count + 1;
    if (duplicate_count == 0) walk_paths.push_back(std::move(walk_path));
  }
  const auto walk_graph = std::make_shared<const WalkGraph>(*lazy_graph, walk_paths);
  graph_ = {walk_graph, &walk_graph->graph};
  sampler_.emplace(*graph_, walk_graph->is_end_state,
                   walk_paths.size() == existing_count ? std::nullopt : std::optional(length));
  for (const WalkPath& walk_path : walk_paths)
    (existing_paths.size() < existing_count ? existing_paths : walks_).push_back(walk_graph->to_graph_path(walk_path));
  build_suite_ = [this, lazy_graph, walk_graph](const std::vector<Path>& paths) {
    std::vector<run::Walk> walks;
    std::vector<const LabelTable::Entry*> labels;
    for (const Path& path : paths) {
      run::Walk& walk =
          walks.emplace_back(std::ranges::find(graph_->initial_states, path.start) - graph_->initial_states.begin());
      for (const EdgeId edge : path.edges) {
        walk.path.push_back(walk_graph->edge_indexes[edge]);
        labels.push_back(&graph_->get_label(graph_->edges[edge]));
      }
    }
    return run::to_suite(lazy_graph, walks, build_adapter_interface(context_, &labels));
  };
}

std::vector<Path> PathSource::sample_paths(std::size_t count) const {
  if (!is_graph_complete)
    return {walks_.begin(), walks_.begin() + static_cast<std::ptrdiff_t>(std::min(count, walks_.size()))};
  RandomGenerator random(options_.seed + existing_paths.size());
  return sampler_->sample_paths(count, random, {existing_paths.begin(), existing_paths.end()});
}

Suite PathSource::build_suite(const std::vector<Path>& paths) const {
  Suite suite = build_suite_(paths);
  context_.finalize_suite(suite);
  return suite;
}

std::string PathSource::format_scenario(const Path& path) const {
  return join_strings(path.edges, "; ", [&](EdgeId edge) { return graph_->get_label(graph_->edges[edge]).name; });
}

std::string compute_fingerprint(const explore::Exploration& exploration) {
  const Graph& graph = exploration.graph;
  std::string content;
  const std::uint32_t state_count = exploration.stop_reason
                                        ? std::min(graph.get_state_count(), states_in_partial_fingerprint)
                                        : graph.get_state_count();
  for (const StateId state : make_id_range<StateId>(state_count)) {
    content += graph.flags[state].is_accepting ? "\n+" : "\n-";
    for (const Edge& edge : graph.get_out_edges(state))
      content += fmt::format("{} {} ", graph.get_label(edge).name, edge.target);
    if (content.size() > std::size_t{1} << 16) content = compute_hash(content);
  }
  return compute_hash(content);
}

}  // namespace cordon::app
