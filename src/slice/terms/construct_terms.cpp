// The terms for a construct inside a scenario. Its graph is built from the data at entry, and then replayed.

#include <map>

#include "slice/terms/term_evaluator.hpp"

namespace cordon::slice {
namespace {

class ConstructEntryTerm final : public Term {
 public:
  ConstructEntryTerm(const dsl::Behaviour& construct, TermRef operand) : construct_(construct), operand_(operand) {
    add_free_variables(operand);
  }

  void compute_epsilon_closure(TermEvaluator& evaluator, const ModelValuation& valuation,
                               ClosureResults& branches) const override {
    const ConstructGraph& construct_graph =
        evaluator.context.get_construct_graph(construct_, operand_, valuation.data, evaluator.access_state());
    TermRef term = evaluator.terms.make_construct_state(construct_graph, construct_graph.graph.initial_states);
    if (construct_graph.needs_operand)
      term = evaluator.terms.make_parallel(term, operand_, construct_.offered_actions, construct_.span);
    branches = evaluator.compute_epsilon_closure(term, valuation);
  }
  TermRef substitute_bindings(TermEvaluator& evaluator, const dsl::Bindings& bindings) const override {
    return evaluator.terms.make_construct_entry(construct_, evaluator.substitute_bindings(operand_, bindings));
  }

 private:
  const dsl::Behaviour& construct_;
  TermRef operand_;
};

/// Stands for the states of a construct's graph that one label leads to. The models have replayed the step, so their
/// data selects among those states.
class ConstructStateTerm final : public Term {
 public:
  ConstructStateTerm(const ConstructGraph& construct_graph, std::vector<StateId> states)
      : construct_graph_(construct_graph), states_(std::move(states)) {}

  void compute_epsilon_closure(TermEvaluator& evaluator, const ModelValuation& valuation,
                               ClosureResults& branches) const override {
    const auto get_data_at = [&](StateId state) {
      return evaluator.access_state().overlay_components(valuation.data, construct_graph_.graph.states[state].data,
                                                         construct_graph_.affected_models);
    };
    std::vector<StateId> states = states_;
    if (!construct_graph_.has_assignment && states.size() > 1)
      std::erase_if(states, [&](StateId state) { return get_data_at(state) != valuation.data; });
    for (const StateId state : states.empty() ? states_ : states) {
      const TermRef outgoing = make_outgoing_term(evaluator.terms, state);
      branches.push_back(
          {outgoing, construct_graph_.has_assignment ? evaluator.make_data_change(get_data_at(state)) : nullptr});
    }
    if (states_.empty()) branches.push_back({evaluator.terms.get_empty()});
  }

 private:
  /// Returns the choice among the edges that leave `state`.
  TermRef make_outgoing_term(TermFactory& terms, StateId state) const {
    const Graph& graph = construct_graph_.graph;
    const StateFlags flags = graph.flags[state];
    if (flags.is_error) return terms.make_fail(*graph.errors.at(state));
    std::map<LabelId, std::vector<StateId>> targets;
    for (const Edge& edge : graph.get_out_edges(state)) targets[edge.label].push_back(edge.target);
    std::vector<TermRef> alternative_terms{flags.is_accepting ? terms.get_epsilon() : terms.get_empty()};
    if (flags.is_truncated || (flags.is_filtered && !flags.is_accepting && targets.empty()))
      alternative_terms.push_back(terms.get_depth_limit());
    for (auto& [label, states] : targets) {
      alternative_terms.push_back(terms.make_sequence(
          terms.make_replay(graph.machine->get_labels()[label], terms[graph.states[state].position]->retained_values),
          terms.make_construct_state(construct_graph_, std::move(states))));
    }
    return terms.make_choice(alternative_terms);
  }

  const ConstructGraph& construct_graph_;
  std::vector<StateId> states_;
};

}  // namespace

TermRef TermFactory::make_construct_entry(const dsl::Behaviour& construct, TermRef operand) {
  return intern_term<ConstructEntryTerm>(TermKey(TermKind::ConstructEntry).add(&construct).add(operand), construct,
                                         operand);
}

TermRef TermFactory::make_construct_state(const ConstructGraph& construct_graph, std::vector<StateId> states) {
  TermKey key(TermKind::ConstructState);
  key.add(&construct_graph).add(states);
  return intern_term<ConstructStateTerm>(key, construct_graph, std::move(states));
}

}  // namespace cordon::slice
