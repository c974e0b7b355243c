#include "view/viewer_graph.hpp"

#include <catch2/catch.hpp>

#include "../table_machine.hpp"

namespace cordon::view {
namespace {

using Labels = std::vector<std::string>;

/// Returns the machine 0 -> 1 -> 2 -> 3, with a loop at state 0. Only state 3 accepts.
std::shared_ptr<unit::TableMachine> make_chain_machine() {
  auto machine =
      std::make_shared<unit::TableMachine>(unit::TableMachine::Table{{{0, 0}, {1, 1}}, {{2, 2}}, {{3, 3}}, {}});
  machine->rejecting_states = {0, 1, 2};
  return machine;
}

TEST_CASE("a delta holds only what has changed since the last one") {
  ViewerGraph graph(make_chain_machine());
  graph.expand_breadth_first(2);
  const Json snapshot = graph.get_snapshot("Chain");
  REQUIRE(snapshot["states"].size() == 2);
  CHECK(snapshot["states"][0]["open"] == false);
  CHECK(snapshot["states"][1]["open"] == true);
  CHECK(snapshot["transitions"].size() == 2);

  graph.expand_state(StateId{1});
  CHECK(graph.take_delta()["transitions"] ==
        Json::array({{{"from", 1}, {"to", 2}, {"label", "Step(2)"}, {"action", "Step"}}}));
  graph.expand_state(StateId{1});
  CHECK(graph.take_delta()["transitions"].empty());
  CHECK_THROWS_AS(graph.expand_state(StateId{9}), Error);
}

TEST_CASE("a plan adds the fewest steps before each requested step, and up to acceptance") {
  ViewerGraph graph(make_chain_machine());
  CHECK(graph.plan_steps({"Step(0)", "Step(2)"}) == Labels{"Step(0)", "Step(1)", "Step(2)"});
  CHECK(graph.plan_to_acceptance() == Labels{"Step(3)"});
  CHECK(graph.take_delta()["transitions"].size() == 4);
  CHECK(graph.plan_steps({"Step(1)/true"}) == Labels{"Step(1)"});
  CHECK_THROWS_AS(graph.plan_steps({"Step(2)", "Step(1)"}), Error);
}

TEST_CASE("a state whose expansion fails is still shown") {
  const auto machine = make_chain_machine();
  machine->failing_states = {1};
  ViewerGraph graph(machine);
  graph.expand_state(StateId{0});
  CHECK(graph.take_delta()["states"].size() == 2);
  CHECK_THROWS_AS(graph.expand_state(StateId{1}), Error);
}

}  // namespace
}  // namespace cordon::view
