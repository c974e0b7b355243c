#pragma once

#include <functional>

#include "suite/goals.hpp"

namespace cordon::suite {

/// A coverage criterion, as a nondeterministic automaton that reads a symbol for each edge of a path. Its states are
/// called items, and it starts at item 0.
class Criterion {
 public:
  using IdList = std::vector<std::uint32_t>;

  virtual ~Criterion() = default;

  /// Appends the successors of `item` on `symbol` to `items`, and the goals that this step covers to `goals`.
  virtual void apply_symbol(std::uint32_t item, std::uint32_t symbol, IdList& items, IdList& goals) = 0;
  /// Appends the goals that a path covers by ending at `item`.
  virtual void collect_final_goals(std::uint32_t /*item*/, IdList& /*goals*/) {}
  virtual std::string get_goal_name(std::uint32_t goal) const = 0;

  IdList symbols;  ///< It has the symbol of each edge.
  std::size_t goal_count = 0;
};

/// Returns a criterion in which each edge covers its element of `goals_by_edge`, regardless of the steps before it.
std::unique_ptr<Criterion> make_edge_criterion(std::vector<Criterion::IdList> goals_by_edge,
                                               std::vector<std::string> names);

/// Returns the criterion of transitions, states, actions or requirements. With `should_distinguish_arguments`, each
/// distinct call of an action is a goal. `graph` must outlive it.
std::unique_ptr<Criterion> make_coverage_criterion(const Graph& graph, Goal goal, bool should_distinguish_arguments);

/// Returns the criterion of all sequences of `length` consecutive actions. With `allows_gaps`, other steps may come
/// between them. Throws an Error if there are too many tuples.
std::unique_ptr<Criterion> make_tuple_criterion(const Graph& graph, unsigned length, bool allows_gaps,
                                                bool should_distinguish_arguments);

}  // namespace cordon::suite
