#include <queue>
#include <random>

#include "harness/harness.hpp"

using namespace harness;

namespace {

struct Edge {
  int from, to, call, response;
};

struct RandomGraph {
  /// With `has_choices`, a call may have several responses, and there are events.
  RandomGraph(unsigned seed, bool has_choices) {
    std::mt19937 random(seed);
    const auto draw_below = [&](int count) { return static_cast<int>(random() % count); };
    const int states = 2 + draw_below(5);
    for (int from = 0; from < states; ++from) {
      for (int call = 0, count = 1 + draw_below(has_choices ? 4 : 2); call < count; ++call) {
        edges.push_back(
            {from, draw_below(states), has_choices ? draw_below(3) - 1 : call, has_choices ? draw_below(2) : 0});
      }
      if (draw_below(3) == 0 || from + 1 == states) accepting_states.insert(from);
    }
  }

  std::string format_machine() const {
    Json rows;
    for (const Edge& edge : edges) rows.push_back({edge.from, edge.to, edge.call, edge.response});
    return "{. edges = " + rows.dump() + "; ends = " + Json(accepting_states).dump() + "; .}: Program";
  }

  /// Returns the number of coverable edges, and the fewest steps and tests that cover them. It runs Dijkstra's
  /// algorithm over pairs of a state and a set of covered edges.
  std::pair<int, Size> find_optimal_suite() const {
    using Node = std::pair<int, unsigned>;
    std::priority_queue<std::pair<Size, Node>, std::vector<std::pair<Size, Node>>, std::greater<>> frontier;
    std::set<Node> visited;
    std::pair<int, Size> best;
    frontier.push({{0, 1}, {0, 0}});
    while (!frontier.empty()) {
      const auto [cost, node] = frontier.top();
      frontier.pop();
      if (!visited.insert(node).second) continue;
      if (accepting_states.contains(node.first)) {
        if (std::popcount(node.second) > best.first) best = {std::popcount(node.second), cost};
        frontier.push({{cost.first, cost.second + 1}, {0, node.second}});
      }
      for (std::size_t i = 0; i < edges.size(); ++i) {
        if (edges[i].from == node.first)
          frontier.push({{cost.first + 1, cost.second}, {edges[i].to, node.second | (1U << i)}});
      }
    }
    return best;
  }

  std::vector<Edge> edges;
  std::set<int> accepting_states;
};

/// Returns the transitions that each linear test takes, and requires that it end in an accepting state.
std::vector<std::vector<Json>> replay_tests(const Json& explored, const Json& tests) {
  std::map<std::pair<int, std::string>, Json> steps;
  for (const Json& step : explored["transitions"]) steps[{step["from"], step["label"]}] = step;
  std::vector<std::vector<Json>> paths;
  for (const Json& test : tests["tests"]) {
    int state = 0;
    paths.emplace_back();
    for (const Json& step : test["steps"]) state = paths.back().emplace_back(steps.at({state, step["label"]}))["to"];
    REQUIRE(explored["states"][state]["accepting"] == true);
  }
  return paths;
}

template <class Key>
std::size_t count_distinct(const std::vector<std::vector<Json>>& paths, Key key) {
  std::set<Json> seen;
  for (const std::vector<Json>& path : paths) {
    for (const Json& step : path) seen.insert(key(step));
  }
  return seen.size();
}

const auto get_whole_step = [](const Json& step) { return step; };

/// Follows every behaviour of a correct system through `test`, and requires that the test have a step for each.
void require_no_false_alarm(const RandomGraph& graph, const Json& test) {
  Json nodes = test["steps"];
  for (const Json& branch : test.value("branches", Json::array())) nodes.push_back(branch);
  std::set<std::pair<std::size_t, int>> seen;
  std::vector<std::pair<std::size_t, int>> frontier{{0, 0}};
  while (!frontier.empty()) {
    const auto [node_index, state] = frontier.back();
    frontier.pop_back();
    if (!seen.emplace(node_index, state).second) continue;
    std::vector<Json> options{nodes[node_index]};
    for (const Json& other : nodes[node_index].value("or", Json::array())) options.push_back(other);
    std::set<int> calls;
    for (const Json& option : options) {
      if (option["action"] == "Go") calls.insert(option["args"][0].get<int>());
    }
    REQUIRE(calls.size() <= 1);
    for (const int call : calls)
      REQUIRE(std::ranges::any_of(graph.edges,
                                  [&, at = state](const Edge& edge) { return edge.from == at && edge.call == call; }));
    for (const Edge& edge : graph.edges) {
      if (edge.from != state || (edge.call >= 0 && !calls.contains(edge.call))) continue;
      const std::string label = edge.call < 0
                                    ? "Ping(" + std::to_string(edge.response) + ")"
                                    : "Go(" + std::to_string(edge.call) + ")/" + std::to_string(edge.response);
      const auto option = std::ranges::find_if(options, [&](const Json& one) { return one["label"] == label; });
      REQUIRE(option != options.end());
      const Json next =
          option->value("next", node_index + 1 == test["steps"].size() ? Json("end") : Json(node_index + 1));
      if (next.is_number()) frontier.emplace_back(next, edge.to);
      if (next == "end" || next == "open end") REQUIRE(graph.accepting_states.contains(edge.to));
    }
  }
}

}  // namespace

TEST_CASE("long tests have the known minimum of steps and tests") {
  const auto generate_long_size = [](const std::string& project, const std::string& machine,
                                     const Arguments& extra_arguments = {}) {
    Arguments arguments{"--strategy", "long"};
    arguments.append_range(extra_arguments);
    return get_suite_size(generate_to_json(project, machine, arguments));
  };
  CHECK(generate_long_size(get_sample_path("bst"), "Keys0To2") == Size(114, 1));
  CHECK(generate_long_size(get_sample_path("bst"), "Keys0To3") == Size(652, 1));
  CHECK(generate_long_size(get_sample_path("bst"), "JoinedBSTModelProgram") == Size(68, 5));

  const std::string models = SOURCE_DIRECTORY "/bench/models/";
  const TemporaryDirectory directory;
  for (const auto& [size, expected_size] :
       std::map<std::string, Size>{{"3", {106, 1}}, {"4", {503, 5}}, {"5", {2396, 25}}}) {
    directory.write_file("size.cord", replace_all(read_file(models + "bst/search.cord.in"), "@N@", size));
    CHECK(generate_long_size(models + "bst", "construct model program",
                             {"-D", "N=" + size, "--script", directory / "size.cord"}) == expected_size);
  }

  fs::remove(directory / "size.cord");
  directory.write_file("model.cpp", R"x(#include <cordon/model.hpp>
    struct Sum { int sum = 0; void Add(int x) { sum += x; } int ReadAndReset() { return std::exchange(sum, 0); } };
    struct Stack {
      int depth = 0;
      int Check() const { return depth; }
      void Push() { ++depth; } void Pop() { --depth; } void Clear() { depth = 0; }
      bool Low() const { return depth < 5; } bool Some() const { return depth > 0; }
    };
    CORDON_FIELDS(Sum, sum);
    CORDON_FIELDS(Stack, depth);
    CORDON_MODEL(Sum, cordon::rule<&Sum::Add>("Add(x)"), cordon::rule<&Sum::ReadAndReset>("ReadAndReset()"));
    CORDON_MODEL(Stack, cordon::rule<&Stack::Check>("Check()"), cordon::rule<&Stack::Push>("Push()").when<&Stack::Low>(),
                 cordon::rule<&Stack::Pop>("Pop()").when<&Stack::Some>(), cordon::rule<&Stack::Clear>("Clear()").when<&Stack::Some>());)x");
  CHECK(generate_long_size(directory.path,
                           "(Add({1..2}){2}; ReadAndReset)* || construct model program where Scope = Sum") ==
        Size(12, 1));
  CHECK(generate_long_size(directory.path, "construct model program where Scope = Stack") == Size(36, 1));
}

TEST_CASE("on random graphs, long tests equal brute force and short tests keep their length limit") {
  for (unsigned seed = 0; seed < 120; ++seed) {
    const RandomGraph graph(seed, false);
    const auto [coverable_count, optimal_size] = graph.find_optimal_suite();
    INFO(graph.format_machine());
    if (coverable_count == 0) {
      REQUIRE(run_cordon({"generate", get_model_path("table"), graph.format_machine()}).exit_status == 2);
      continue;
    }
    const Json explored = explore_to_json(get_model_path("table"), graph.format_machine());
    const Json long_suite = generate_to_json(get_model_path("table"), graph.format_machine(), {"--strategy", "long"});
    REQUIRE(get_suite_size(long_suite) == optimal_size);
    REQUIRE(count_distinct(replay_tests(explored, long_suite), get_whole_step) ==
            static_cast<std::size_t>(coverable_count));

    std::size_t min_length_limit = 1;
    while (run_cordon({"generate", get_model_path("table"), graph.format_machine(), "--max-length",
                       std::to_string(min_length_limit)})
               .exit_status != 0)
      ++min_length_limit;
    const auto paths = replay_tests(explored, generate_to_json(get_model_path("table"), graph.format_machine()));
    REQUIRE(count_distinct(paths, get_whole_step) == static_cast<std::size_t>(coverable_count));
    for (const std::vector<Json>& path : paths) REQUIRE(path.size() <= 2 * min_length_limit);
  }
}

TEST_CASE("short suites of the tree are far smaller than Spec Explorer's") {
  const auto [machine, max_test_count] =
      GENERATE(table<std::string, std::size_t>({{"JoinedBSTModelProgram", 8}, {"Keys0To2", 24}, {"Keys0To3", 112}}));
  const Json explored = explore_to_json(get_sample_path("bst"), machine);
  const auto paths = replay_tests(explored, generate_to_json(get_sample_path("bst"), machine));
  CHECK(paths.size() <= max_test_count);
  CHECK(count_distinct(paths, get_whole_step) == explored["transitions"].size());
}

TEST_CASE("short tests of a deep, narrow graph have few more steps than it has transitions") {
  const TemporaryDirectory directory(get_sample_path("../bench/models/odometer"));
  directory.write_file("main.cord", R"(config Main { action all Odometer; switch PathDepthBound = none; }
                               machine All() : Main where StateBound = none { construct model program })");
  const Json summary = run_and_read_summary({"generate", directory.path, "-D", "N=51", "--quiet"});
  CHECK(summary["transitions"] == 204'002);
  CHECK(summary["steps"] < 250'000);
}

TEST_CASE("the goals of states, actions, pairs and requirements are covered") {
  const Json explored = explore_to_json(get_sample_path("bst"), "Keys0To2");
  const auto generate_paths = [&](const std::string& goal) {
    return replay_tests(explored, generate_to_json(get_sample_path("bst"), "Keys0To2",
                                                   {"--goal", goal, "--strategy", GENERATE("short", "long")}));
  };
  CHECK(count_distinct(generate_paths("states"),
                       [](const Json& step) { return step["to"] == 0 ? Json(1) : step["to"]; }) == 15);
  CHECK(get_suite_size(generate_to_json(get_sample_path("bst"), "Keys0To2", {"--goal", "actions"})).first == 2);
  std::set<Json> pairs;
  for (const std::vector<Json>& path : generate_paths("pairs")) {
    for (std::size_t i = 1; i < path.size(); ++i) pairs.insert(Json{path[i - 1], path[i]});
  }
  CHECK(pairs.size() == std::size_t{96} * 6);
  const Json tests = generate_to_json(get_model_path("two"), "Counter", {"--goal", "requirements"});
  CHECK_THAT(tests.dump(), Contains("\"zero\"") && Contains("\"two\""));
  CHECK(get_suite_size(tests).first <= 5);
}

TEST_CASE("a dead transition is listed with the reason") {
  CHECK_THAT(run_cordon({"generate", get_model_path("two"), "Inc; (Dec | Inc) || Counter"}).output,
             Contains("no accepting state can be reached afterwards\n  Inc(); Inc()"));
}

TEST_CASE("on random graphs with choices, no test fails a correct system") {
  std::size_t branching_count = 0;
  for (unsigned seed = 0; seed < 150; ++seed) {
    const RandomGraph graph(seed, true);
    INFO(graph.format_machine());
    const TemporaryDirectory directory;
    const CommandResult run = run_cordon({"generate", get_model_path("table"), graph.format_machine(), "--strategy",
                                          seed % 2 == 0 ? "short" : "long", "-o", directory / "suite.json"});
    if (run.exit_status != 0) {
      REQUIRE_THAT(run.output, Contains("gives no test"));
      continue;
    }
    const Json tests = Json::parse(read_file(directory / "suite.json"));
    for (const Json& test : tests["tests"]) require_no_false_alarm(graph, test);
    if (tests.dump().contains("\"or\"")) ++branching_count;
  }
  CHECK(branching_count > 50);
}

TEST_CASE("generate says what only the system can reach, and where a test is inconclusive") {
  const std::string diamond =
      "{. edges = [[0, 1, 0, 0], [0, 2, 0, 1], [1, 3, 0, 0], [2, 3, 0, 0], [3, 4, 1, 0]]; ends = Set{4}; .}: ";
  const auto summary = [&](const std::string& machine) {
    return Json::parse(
        run_cordon({"generate", get_model_path("table"), diamond + machine, "--json", "--quiet"}).output);
  };
  CHECK(summary("Program")["undetermined"] == 4);
  CHECK(summary("Program")["tests"] == 1);
  CHECK(summary("(Go/1; ... || Program)")["inconclusive"] == 1);
  CHECK(run_cordon({"generate", get_model_path("table"),
                    "construct test cases where AllowUndeterminedCoverage = false for " + diamond + "Program"})
            .exit_status == 2);
}
