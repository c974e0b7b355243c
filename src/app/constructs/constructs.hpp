#pragma once

#include <mutex>

#include "explore/search.hpp"
#include "slice/slicer.hpp"
#include "suite/generate_suite.hpp"

namespace cordon::app {

/// A construct cannot be evaluated, because `exploration` reached a bound or found errors. The caller reports that
/// exploration in place of the construct's.
struct IncompleteConstructError : Error {
  explicit IncompleteConstructError(explore::Exploration partial_exploration)
      : Error(ExitCode::Incomplete, "a construct in this machine has no usable graph", "'cordon check' says why"),
        exploration(std::make_shared<explore::Exploration>(std::move(partial_exploration))) {}
  std::shared_ptr<explore::Exploration> exploration;
};

/// The operands from which a construct has pruned error states.
struct PrunedErrors {
  /// The key is the location of the construct and the data at its entry, so the order does not depend on timing.
  std::map<std::pair<std::string, std::string>, explore::Exploration> operands;
  std::mutex mutex;
};

/// Computes the graphs of `construct` behaviours.
class ConstructEvaluator {
 public:
  /// `pruned_errors` may be null.
  ConstructEvaluator(slice::Slicer& slicer, explore::SearchOptions search_options, Warnings& warnings,
                     PrunedErrors* pruned_errors)
      : slicer_(slicer),
        search_options_(std::move(search_options)),
        warnings_(warnings),
        pruned_errors_(pruned_errors) {}

  /// Returns the graph of `behaviour` from the model state `data`. `operand` is the result of `lower_operand`, possibly
  /// with its variables bound.
  Graph build_graph(const dsl::Behaviour& behaviour, slice::TermRef operand, Bytes data);
  /// Returns the term of the operand if `behaviour` is a construct, and otherwise that of `behaviour` itself.
  slice::TermRef lower_operand(const dsl::Behaviour& behaviour);

 private:
  Graph explore_operand(std::shared_ptr<Machine> machine, std::uint64_t depth_limit = explore::unbounded,
                        bool should_stop_at_acceptance = false);
  Graph build_inner_graph(const dsl::Behaviour& construct, slice::TermRef operand, Bytes data);
  Graph explore_bounded(std::shared_ptr<Machine> machine, const dsl::Construct& construct);
  Graph append_completions(Graph graph, const dsl::Behaviour* completer);
  Graph prune_graph(const dsl::Behaviour& behaviour, Graph graph, Bytes data);
  Graph build_point_shoot(const dsl::Behaviour& behaviour, const Graph& graph);
  Graph build_test_case_graph(const dsl::Construct& construct, Graph graph);

  slice::Slicer& slicer_;
  explore::SearchOptions search_options_;
  Warnings& warnings_;
  PrunedErrors* pruned_errors_;
};

/// Reads the options from `switches`, overridden by those of `test_cases` unless that is null.
suite::SuiteOptions make_suite_options(const dsl::Settings& switches, const dsl::Construct* test_cases);

}  // namespace cordon::app
