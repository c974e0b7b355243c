#include "formats/graph/graph_formats.hpp"
#include "formats/text_stream.hpp"
#include "graph/label_json.hpp"

namespace cordon::formats {

void write_graph_json(const Graph& graph, const std::string& machine_name, std::ostream& out) {
  TextStream text(out);
  text.print(
      FMT_COMPILE(
          "{{\"format\":\"cordon-graph\",\"version\":1,\"machine\":{},\"complete\":{},\"initial\":{},\n\"states\":["),
      serialize_json(machine_name), graph.is_complete, serialize_json(graph.initial_states));
  const auto generator = graph.machine->make_successor_generator();
  auto cursor = graph.states.make_cursor();
  for (const StateId state : graph.get_state_ids()) {
    const StateFlags flags = graph.flags[state];
    std::string optional_members = flags.is_error ? ",\"error\":" + serialize_json(*graph.errors.at(state)) : "";
    if (flags.is_hot) optional_members += ",\"hot\":true";
    if (graph.liveness_violations.contains(state))
      optional_members += ",\"violation\":" + serialize_json(graph.liveness_violations.at(state).description);
    text.print(FMT_COMPILE("{}\n{{\"id\":{},\"accepting\":{}{}{}{},\"data\":{}}}"), state == 0 ? "" : ",", state,
               flags.is_accepting, optional_members, flags.is_truncated ? ",\"cut\":true" : "",
               graph.is_dead_end(state) ? ",\"dead_end\":true" : "",
               serialize_json(to_json(generator->describe_state(cursor.read_next()))));
  }
  text.print(FMT_COMPILE("],\n\"transitions\":["));
  TextCache<LabelId> label_members(
      [&](LabelId label) { return serialize_json(to_json(graph.machine->get_labels()[label])).substr(1); });
  for (const StateId state : graph.get_state_ids()) {
    for (const Edge& edge : graph.get_out_edges(state)) {
      text.print(FMT_COMPILE("{}\n{{\"from\":{},\"to\":{},{}"), graph.get_edge_id(edge) == 0 ? "" : ",", state,
                 edge.target, label_members[edge.label]);
    }
  }
  text.print(FMT_COMPILE("]}}\n"));
  text.flush();
}

}  // namespace cordon::formats
