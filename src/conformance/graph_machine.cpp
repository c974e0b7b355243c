#include "conformance/graph_machine.hpp"

namespace cordon::conformance {
namespace {

/// Reads steps from a Graph, and forwards the queries about data to the machine that the graph came from.
class GraphSuccessorGenerator final : public SuccessorGenerator {
 public:
  explicit GraphSuccessorGenerator(const Graph& graph)
      : graph_(graph), source_(graph.machine->make_successor_generator()) {}

  StateProperties expand_state(const StateView& state, Successors& successors) override {
    const StateId id{state.position};
    for (const Edge& edge : graph_.get_out_edges(id)) {
      if (edge.target == id) {
        successors.steps.push_back({edge.label, id, 0, Successor::unchanged_data});
        continue;
      }
      const std::string data = graph_.states[edge.target].data;
      successors.steps.push_back({edge.label, edge.target, static_cast<std::uint32_t>(successors.data.size()),
                                  static_cast<std::uint32_t>(data.size())});
      successors.data.append(data.data(), data.size());
    }
    return {.is_accepting = graph_.flags[id].is_accepting};
  }
  std::optional<StateProperties> expand_call(StateView /*state*/, const CallSelector& /*select_call*/,
                                             Successors& /*successors*/) override {
    return {};
  }
  StateProperties evaluate_state(StateView state) override {
    StateProperties properties = source_->evaluate_state(to_source(state));
    properties.is_accepting = graph_.flags[state.position].is_accepting;
    return properties;
  }
  Value describe_state(StateView state) override { return source_->describe_state(to_source(state)); }
  Value observe_state(StateView state) override { return source_->observe_state(to_source(state)); }
  void observe_packed(StateView state, std::string& values) override {
    source_->observe_packed(to_source(state), values);
  }
  std::vector<LivenessObligation> get_obligations(StateView state) override {
    return source_->get_obligations(to_source(state));
  }
  std::vector<Response> get_responses(StateView state, const Label& call) override {
    return source_->get_responses(to_source(state), call);
  }
  AllowedEvents get_events(StateView state) override { return source_->get_events(to_source(state)); }
  std::vector<Response> get_internal_steps(StateView state) override {
    return source_->get_internal_steps(to_source(state));
  }
  std::span<const Value> get_retained_values(StateView state) override {
    return source_->get_retained_values(to_source(state));
  }

 private:
  StateView to_source(StateView state) const { return {graph_.states[StateId{state.position}].position, state.data}; }

  const Graph& graph_;
  std::unique_ptr<SuccessorGenerator> source_;
};

class GraphMachine final : public Machine {
 public:
  explicit GraphMachine(std::shared_ptr<const Graph> graph) : graph_(std::move(graph)) {}

  std::vector<State> get_initial_states() override {
    std::vector<State> states;
    states.reserve(graph_->initial_states.size());
    for (const StateId state : graph_->initial_states) states.push_back(get_graph_machine_state(*graph_, state));
    return states;
  }
  std::unique_ptr<SuccessorGenerator> make_successor_generator() override {
    return std::make_unique<GraphSuccessorGenerator>(*graph_);
  }
  LabelTable& get_labels() override { return graph_->machine->get_labels(); }
  std::vector<std::string> get_goals() const override { return graph_->machine->get_goals(); }
  Nondeterminism get_nondeterminism() const override { return graph_->machine->get_nondeterminism(); }
  Liveness get_liveness() const override { return graph_->machine->get_liveness(); }

 private:
  std::shared_ptr<const Graph> graph_;
};

}  // namespace

std::shared_ptr<Machine> make_graph_machine(std::shared_ptr<const Graph> graph) {
  return std::make_shared<GraphMachine>(std::move(graph));
}

}  // namespace cordon::conformance
