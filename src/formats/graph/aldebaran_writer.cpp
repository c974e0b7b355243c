#include <algorithm>

#include "formats/graph/graph_formats.hpp"
#include "formats/text_stream.hpp"

namespace cordon::formats {

void write_aldebaran(const Graph& graph, std::ostream& out) {
  TextStream text(out);
  // The format has one initial state, so several get a common root with internal steps.
  const bool has_root = graph.initial_states.size() != 1;
  const StateId start = has_root ? to_id<StateId>(graph.get_state_count()) : graph.initial_states.front();
  text.print(FMT_COMPILE("des ({}, {}, {})\n"), start,
             graph.edges.size() + (has_root ? graph.initial_states.size() : 0),
             graph.get_state_count() + (has_root ? 1 : 0));
  for (const StateId state : has_root ? graph.initial_states : std::vector<StateId>())
    text.print(FMT_COMPILE("({}, \"i\", {})\n"), start, state);
  // The format has no escape for a double quote.
  TextCache<LabelId> labels([&](LabelId label) {
    std::string name = graph.machine->get_labels()[label].name;
    std::ranges::replace(name, '"', '\'');
    return name;
  });
  for (const StateId state : graph.get_state_ids()) {
    for (const Edge& edge : graph.get_out_edges(state))
      text.print(FMT_COMPILE("({}, \"{}\", {})\n"), state, labels[edge.label], edge.target);
  }
  text.flush();
}

}  // namespace cordon::formats
