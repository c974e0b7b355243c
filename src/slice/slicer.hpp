#pragma once

#include <atomic>
#include <set>

#include "dsl/script.hpp"
#include "params/argument_constraints.hpp"
#include "params/argument_table.hpp"
#include "slice/terms/term_context.hpp"

namespace cordon::slice {

/// Turns the behaviours of one machine of a script into Machines. These share their positions, labels and layout of
/// data, so their states can be mixed in one graph. The Slicer must outlive them.
class Slicer final : public TermContext {
 public:
  /// Builds the graph of `construct` from its operand and the data at entry.
  using ConstructBuilder = std::function<Graph(Slicer&, const dsl::Behaviour& construct, TermRef operand, Bytes data)>;

  Slicer(const dsl::Script& source_script, const dsl::Behaviour& behaviour, dsl::Settings switch_values,
         ConstructBuilder builder, bool preserves_locations = false);

  /// Returns the term for `behaviour`, which must be reachable from `root`.
  TermRef lower_behaviour(const dsl::Behaviour& behaviour);
  /// Returns the models' initial data. Throws an Error if a model fails.
  std::string get_initial_data();
  /// Returns the machine that starts `term` from each element of `data`.
  std::shared_ptr<Machine> make_machine(TermRef term, std::vector<std::string> data);
  /// Returns a machine with the traces of `graph`, in which branches that reach the same data are merged.
  std::shared_ptr<Machine> make_machine(Graph graph, const dsl::Behaviour& construct);

  const ConstructGraph& get_construct_graph(const dsl::Behaviour& construct, TermRef operand, Bytes data,
                                            const CompositeState& layout) override;
  params::ArgumentConstraints make_constraints(SourceRange location) const override;
  /// Returns the table for `constraints`, and caches it if it is a covering array. `defaults_key` must identify the
  /// default domains.
  std::shared_ptr<const params::ArgumentTable> get_argument_table(const params::ArgumentConstraints& constraints,
                                                                  const std::string& defaults_key);

  /// Records that a call had several outcomes, or may have had before a filter removed some.
  void record_nondeterminism() {
    // Reading first keeps the cache line shared among the threads.
    if (!has_seen_nondeterminism) has_seen_nondeterminism = true;
  }
  void record_uncovered_tuples(const Action& action, const std::vector<std::string>& tuples);
  /// Returns, by action id, the combinations that in some state no row accepted by the guards could cover.
  std::map<std::uint32_t, std::set<std::string>> get_uncovered_tuples() const;

  const dsl::Script& script;
  const dsl::Behaviour& root;
  const dsl::Settings switches;
  const ModelComposition composition;
  std::vector<const dsl::ModelProgram*> programs;  ///< These are the programs that run a model.
  ModelSet running_models = 0;                     ///< These are the models of `programs`.
  std::atomic<bool> has_seen_nondeterminism = false;
  TermFactory terms;
  LabelTable labels;

 private:
  TermRef lower_uncached(const dsl::Behaviour& behaviour);
  ConstructGraph& store_construct_graph(Graph graph, const dsl::Behaviour& construct, Bytes entry,
                                        const CompositeState& layout);

  ConstructBuilder builder_;
  mutable std::recursive_mutex mutex_;
  std::map<const dsl::Behaviour*, TermRef> term_cache_;
  std::deque<ConstructGraph> construct_graphs_;
  std::map<std::tuple<const dsl::Behaviour*, TermRef, std::string>, const ConstructGraph*> construct_graph_cache_;
  std::map<std::string, std::shared_ptr<const params::ArgumentTable>> table_cache_;
  std::map<std::uint32_t, std::set<std::string>> uncovered_tuples_;
};

}  // namespace cordon::slice
