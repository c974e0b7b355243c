#include <catch2/catch.hpp>

#include "../table_machine.hpp"
#include "graph/graph_builder.hpp"
#include "graph/graph_distances.hpp"
#include "support/error.hpp"

using namespace cordon;

static_assert(!std::is_convertible_v<LabelId, StateId> && !std::is_convertible_v<StateId, EdgeId>);
static_assert(!std::is_convertible_v<std::uint32_t, StateId>);

namespace {

/// Builds the reachable part of a random graph in which every fifth state accepts.
Graph build_random_graph(std::uint32_t seed) {
  const auto machine = std::make_shared<unit::TableMachine>(unit::make_random_table(seed, 30, 3));
  GraphBuilder builder(machine);
  for (const auto& [index, transitions] : std::views::enumerate(machine->transitions)) {
    GraphBuilder::Node& node =
        builder.nodes.emplace_back(machine->make_state(index), StateFlags{.is_accepting = index % 5 == 0});
    for (const auto [argument, target] : transitions)
      node.edges.push_back({to_id<LabelId>(argument), to_id<StateId>(target)});
  }
  builder.initial_states = {StateId{0}};
  return builder.build_graph();
}

}  // namespace

TEST_CASE("a state list returns each state that was appended, by id and by cursor") {
  std::mt19937 random(GENERATE(range(0, 3)));
  StateList list(GENERATE(false, true));
  std::vector<State> states;
  while (states.size() < 500) {
    const std::size_t size = random() % 50 == 0 ? random() % 70'000 : random() % 200;
    const auto position = static_cast<std::uint32_t>(random() >> (random() % 32));
    list.append(states.emplace_back(position, std::string(size, static_cast<char>(random()))).to_view());
  }
  REQUIRE(list.size() == states.size());
  StateList::Cursor cursor = list.make_cursor();
  for (const StateId id : make_id_range<StateId>(states.size())) {
    REQUIRE(list[id] == states[id]);
    REQUIRE(cursor.read_next() == states[id].to_view());
  }
}

TEST_CASE("a state above the size limit is rejected") {
  CHECK_THROWS_AS(StateList().append(StateView{0, std::string(StateList::max_state_size + 1, 'x')}), Error);
}

TEST_CASE("the shortest paths of a graph agree with repeated relaxation") {
  const Graph graph = build_random_graph(GENERATE(range(0U, 20U)));
  constexpr std::uint32_t no_path = ShortestPathTree::no_path;
  std::vector<std::uint32_t> from_start(graph.get_state_count(), no_path);
  std::vector<std::uint32_t> to_acceptance = from_start;
  from_start[0] = 0;
  for (std::size_t round = 0; round <= graph.get_state_count(); ++round) {
    for (const StateId state : graph.get_state_ids()) {
      if (graph.flags[state].is_accepting) to_acceptance[state] = 0;
      for (const auto [label, target] : graph.get_out_edges(state)) {
        if (from_start[state] != no_path) from_start[target] = std::min(from_start[target], from_start[state] + 1);
        if (to_acceptance[target] != no_path)
          to_acceptance[state] = std::min(to_acceptance[state], to_acceptance[target] + 1);
      }
    }
  }
  const GraphDistances distances(graph);
  CHECK(distances.from_start.distance == from_start);
  CHECK(distances.to_acceptance.distance == to_acceptance);

  for (const EdgeId edge : graph.get_edge_ids()) {
    if (!distances.is_live(edge)) continue;
    const Path path = distances.extend_to_test_path({&edge, 1});
    REQUIRE(path.edges.size() == distances.get_min_test_length(edge));
    StateId state = graph.initial_states.front();
    for (const EdgeId step : path.edges) {
      REQUIRE(graph.get_source(step) == state);
      state = graph.edges[step].target;
    }
    REQUIRE(graph.flags[state].is_accepting);
  }
}
