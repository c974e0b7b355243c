#include <random>

#include "harness/harness.hpp"

using namespace harness;

namespace {

constexpr int node_count = 6;

/// The state of this model is a node of a graph. The scenario passes the graph as a bit for each edge, followed by a
/// bit for each node that satisfies the property.
constexpr const char* graph_model =
    R"cpp(#include <cordon/model.hpp>
          struct Walker {
            long graph = -1;
            int at = 0;
            void Load(long bits) { graph = bits; }
            void Go(int to) { at = to; }
            bool IsEmpty() const { return graph < 0; }
            bool HasEdge(int to) const { return graph >= 0 && (graph >> (6 * at + to) & 1); }
            bool IsGood() const { return graph >= 0 && (graph >> (36 + at) & 1); }
          };
          CORDON_FIELDS(Walker, graph, at);
          CORDON_MODEL(Walker, cordon::rule<&Walker::Load>("Load(bits)").when<&Walker::IsEmpty>(),
                       cordon::rule<&Walker::Go>("Go(to)").when<&Walker::HasEdge>(),
                       cordon::eventually<&Walker::IsGood>(), cordon::recurring<&Walker::IsGood>(),
                       cordon::accepting<&Walker::IsGood>().always_reachable());
    )cpp";

struct NaiveGraph {
  bool has_edge(int from, int to) const { return ((bits >> ((node_count * from) + to)) & 1U) != 0; }
  bool is_good(int node) const { return ((bits >> ((node_count * node_count) + node)) & 1U) != 0; }

  /// Returns whether some run from `node` ends, or takes `step_count` steps, without reaching a good node.
  bool can_avoid_good_nodes(int node, int step_count = node_count) const {
    if (is_good(node) || step_count == 0) return !is_good(node);
    bool has_successor = false;
    for (int to = 0; to < node_count; ++to) {
      if (has_edge(node, to) && can_avoid_good_nodes(to, step_count - 1)) return true;
      has_successor = has_successor || has_edge(node, to);
    }
    return !has_successor;
  }

  std::set<int> find_reachable(int node) const {
    std::set<int> reachable{node};
    for (int step = 0; step < node_count * node_count * node_count; ++step) {
      if (reachable.contains(step / node_count % node_count) &&
          has_edge(step / node_count % node_count, step % node_count))
        reachable.insert(step % node_count);
    }
    return reachable;
  }

  std::uint64_t bits;
};

}  // namespace

TEST_CASE("eventually, recurring and traps agree with a naive search on random graphs") {
  const TemporaryDirectory directory;
  directory.write_file("model.cpp", graph_model);
  std::mt19937_64 random(6);
  std::set<std::array<bool, 3>> outcomes;
  for (int round = 0; round < 80; ++round) {
    const std::array<std::uint64_t, 4> bits{random(), random(), random(), random()};
    const NaiveGraph naive{((bits[0] & bits[1]) >> 28U) | (((bits[2] | bits[3]) & 63U) << 36U)};
    const std::string output =
        run_cordon({"check", directory.path,
                    "bind Load(" + std::to_string(naive.bits) + "), Go({0..5}) in construct model program"})
            .output;
    const auto is_trapped = [&](int node) {
      return std::ranges::none_of(naive.find_reachable(node), [&](int other) { return naive.is_good(other); });
    };
    const std::array expected{
        naive.can_avoid_good_nodes(0),
        std::ranges::any_of(naive.find_reachable(0), [&](int node) { return naive.can_avoid_good_nodes(node); }),
        std::ranges::any_of(naive.find_reachable(0), is_trapped)};
    INFO(naive.bits << '\n' << output);
    CHECK(expected == std::array{Contains("has never held").match(output), Contains("does not hold").match(output),
                                 Contains("a trap").match(output)});
    outcomes.insert(expected);
  }
  CHECK(outcomes.size() >= 4);
}

TEST_CASE("an incomplete graph is never reported as free of violations") {
  const TemporaryDirectory accumulator(get_sample_path("accumulator"));
  accumulator.write_file("model.cpp", R"cpp(#include <cordon/model.hpp>
                                            struct Up {
                                              int n = 0;
                                              void B() { n = n == 50 ? 45 : n + 1; }
                                              bool Never() const { return false; }
                                            };
                                            CORDON_FIELDS(Up, n);
                                            CORDON_MODEL(Up, cordon::rule<&Up::B>("B()"),
                                                         cordon::eventually<&Up::Never>(),
                                                         cordon::accepting<&Up::Never>().always_reachable());)cpp");
  fs::remove(accumulator / "accumulator.cord");
  const CommandResult incomplete = run_cordon({"check", accumulator.path, "--set", "StateBound=40"});
  CHECK(incomplete.exit_status == 3);
  CHECK_THAT(incomplete.output, !Contains("no violations"));
  const Json lasso = run_and_read_summary({"check", accumulator.path}, 1)["violations"][1];
  CHECK(lasso["trace"].size() == 51);
  CHECK(lasso["cycle"] == 6);
}
