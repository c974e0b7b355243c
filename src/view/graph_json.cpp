#include "view/graph_json.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace cordon::view {
namespace {

constexpr std::size_t max_value_length = 2000;
constexpr std::size_t max_listed_tests = 2000;

std::string describe_graph_size(const Graph& graph, std::uint64_t included_count) {
  std::string text = fmt::format("{}, {}", format_count(graph.get_state_count(), "state"),
                                 format_count(graph.edges.size(), "transition"));
  if (!graph.is_complete) text += "; cut short by a bound";
  if (included_count < graph.get_state_count()) text += fmt::format("; the first {} are here", included_count);
  return text;
}

const std::string* find_state_error(const Graph& graph, StateId state) {
  if (graph.flags[state].is_error) return graph.errors.at(state);
  const auto violation = graph.liveness_violations.find(state);
  return violation == graph.liveness_violations.end() ? nullptr : &violation->second.description;
}

}  // namespace

Json state_to_json(StateId id, const Value& fields, bool is_accepting, bool has_hidden_edges,
                   const std::string* error) {
  Json json{{"id", id}, {"fields", Json::array()}, {"accepting", is_accepting}, {"open", has_hidden_edges}};
  for (const auto& [name, value] : std::views::zip(fields.fields, fields.items))
    json["fields"].push_back(Json::array({name, truncate_text(to_text(value), max_value_length)}));
  if (error != nullptr) json["error"] = *error;
  return json;
}

Json transition_to_json(StateId source, StateId target, const LabelTable::Entry& label) {
  Json json{{"from", source}, {"to", target}, {"label", label.name}, {"action", label.action->get_full_name()}};
  if (!label.requesting_threads.empty()) json["threads"] = label.requesting_threads;
  return json;
}

Json make_graph_snapshot(const Graph& graph, const std::string& machine_name, std::uint64_t max_state_count) {
  const auto included_count = std::min<std::uint64_t>(max_state_count, graph.get_state_count());
  Json snapshot{{"machine", machine_name},
                {"size", describe_graph_size(graph, included_count)},
                {"initial", Json::array()},
                {"states", Json::array()},
                {"transitions", Json::array()}};
  for (const StateId state : graph.initial_states) {
    if (state < included_count) snapshot["initial"].push_back(state);
  }
  const auto generator = graph.machine->make_successor_generator();
  for (const StateId state : make_id_range<StateId>(included_count)) {
    const StateFlags flags = graph.flags[state];
    bool has_hidden_edges = flags.is_truncated;
    for (const Edge& edge : graph.get_out_edges(state)) {
      if (edge.target < included_count) {
        snapshot["transitions"].push_back(transition_to_json(state, edge.target, graph.get_label(edge)));
      } else {
        has_hidden_edges = true;
      }
    }
    Json json = state_to_json(state, generator->describe_state(graph.states[state].to_view()), flags.is_accepting,
                              has_hidden_edges, find_state_error(graph, state));
    if (flags.is_hot) json["hot"] = true;
    snapshot["states"].push_back(std::move(json));
  }
  return snapshot;
}

Json extract_tests(const Json& report) {
  const Json& summary = report["summary"];
  Json results = Json::array();
  for (const Json& failure : summary.value("failures", Json::array())) {
    if (!failure.contains("shrunk")) continue;
    Json& shrunk = results.emplace_back(failure["shrunk"]);
    shrunk["name"] = failure["name"].get<std::string>() + ", shrunk";
  }
  std::size_t omitted_count = 0;
  for (const Json& result : report["results"]) {
    // Failed tests have a higher limit, so that many passed tests cannot displace them.
    const std::size_t limit = result["verdict"] == "failed" ? 2 * max_listed_tests : max_listed_tests;
    if (results.size() < limit) {
      results.push_back(result);
    } else {
      ++omitted_count;
    }
  }
  std::string total = summary["total"].get<std::string>();
  if (omitted_count != 0) total += fmt::format("; {} not listed", omitted_count);
  return {{"results", results}, {"total", total}};
}

}  // namespace cordon::view
