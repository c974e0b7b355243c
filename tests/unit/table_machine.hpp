#pragma once

// A Machine that a test defines by an adjacency table.

#include <atomic>
#include <cstring>
#include <random>
#include <set>

#include "graph/machine.hpp"

namespace unit {

/// The states are the integers that index `transitions`, and 0 is initial. A step with the argument N is `Step(N)`.
class TableMachine final : public cordon::Machine {
 public:
  struct Transition {
    int argument;
    std::uint32_t target;
  };
  using Table = std::vector<std::vector<Transition>>;

  explicit TableMachine(Table table) : transitions(std::move(table)) {}

  /// Returns the state `index`, whose data is that integer followed by `padding_size` bytes that depend on it.
  cordon::State make_state(std::uint32_t index) const {
    cordon::State state{0, std::string(reinterpret_cast<const char*>(&index), sizeof index)};
    std::minstd_rand random(index + 1);
    for (std::size_t count = 0; count < padding_size; ++count) state.data += static_cast<char>(random());
    return state;
  }
  static std::uint32_t get_index(cordon::StateView state) {
    std::uint32_t index = 0;
    std::memcpy(&index, state.data.data(), sizeof index);
    return index;
  }

  std::vector<cordon::State> get_initial_states() override { return {make_state(0)}; }
  std::unique_ptr<cordon::SuccessorGenerator> make_successor_generator() override {
    return std::make_unique<Generator>(*this);
  }
  cordon::LabelTable& get_labels() override { return labels_; }
  std::vector<std::string> get_goals() const override { return {}; }
  Nondeterminism get_nondeterminism() const override { return {false, true, true}; }
  Liveness get_liveness() const override { return {.has_obligations = !hot_states.empty()}; }

  const Table transitions;
  std::set<std::uint32_t> rejecting_states;  ///< All other states accept.
  std::set<std::uint32_t> hot_states;        ///< These have a liveness obligation.
  std::set<std::uint32_t> failing_states;    ///< Expanding one of these throws a ModelFailure.
  std::size_t padding_size = 0;
  std::atomic<std::size_t> expansion_count = 0;

 private:
  class Generator final : public cordon::SuccessorGenerator {
   public:
    explicit Generator(TableMachine& machine) : machine_(machine) {}

    cordon::StateProperties expand_state(const cordon::StateView& state, cordon::Successors& successors) override {
      ++machine_.expansion_count;
      if (machine_.failing_states.contains(get_index(state))) throw cordon::ModelFailure("crashed");
      for (const auto [argument, target] : machine_.transitions[get_index(state)]) {
        const std::string data = machine_.make_state(target).data;
        successors.steps.push_back({get_label(argument), 0, static_cast<std::uint32_t>(successors.data.size()),
                                    static_cast<std::uint32_t>(data.size())});
        successors.data.append(data.data(), data.size());
      }
      return evaluate_state(state);
    }
    std::optional<cordon::StateProperties> expand_call(cordon::StateView /*state*/, const CallSelector& /*select_call*/,
                                                       cordon::Successors& /*successors*/) override {
      return {};
    }
    cordon::StateProperties evaluate_state(cordon::StateView state) override {
      return {.is_accepting = !machine_.rejecting_states.contains(get_index(state))};
    }
    cordon::Value describe_state(cordon::StateView state) override {
      cordon::Value fields{.kind = cordon::Value::Kind::Struct};
      fields.add_field("index", cordon::Value::make_integer(get_index(state)));
      return fields;
    }
    cordon::Value observe_state(cordon::StateView /*state*/) override { return {.kind = cordon::Value::Kind::Struct}; }
    void observe_packed(cordon::StateView /*state*/, std::string& /*values*/) override {}
    std::vector<cordon::LivenessObligation> get_obligations(cordon::StateView state) override {
      if (!machine_.hot_states.contains(get_index(state))) return {};
      return {{"hot", "the state is hot"}};
    }
    std::vector<Response> get_responses(cordon::StateView /*state*/, const cordon::Label& /*call*/) override {
      return {};
    }
    AllowedEvents get_events(cordon::StateView /*state*/) override { return {}; }
    std::vector<Response> get_internal_steps(cordon::StateView /*state*/) override { return {}; }

   private:
    cordon::LabelId get_label(int argument) {
      const auto [entry, is_new] = label_ids_.try_emplace(argument);
      if (is_new)
        entry->second = machine_.labels_.intern({&machine_.action_, {cordon::Value::make_integer(argument), {}, {}}});
      return entry->second;
    }

    TableMachine& machine_;
    std::unordered_map<int, cordon::LabelId> label_ids_;
  };

  cordon::Action action_{.name = "Step", .parameters = {{"argument"}}};
  cordon::LabelTable labels_;
};

/// Returns a table in which each of `state_count` states has up to `max_out_degree` transitions with distinct
/// arguments.
inline TableMachine::Table make_random_table(std::uint32_t seed, std::uint32_t state_count,
                                             std::uint32_t max_out_degree) {
  std::mt19937 random(seed);
  TableMachine::Table table(state_count);
  for (std::uint32_t state = 0; state < state_count; ++state) {
    const auto out_degree = static_cast<int>(state == 0 ? max_out_degree : random() % (max_out_degree + 1));
    for (int argument = 0; argument < out_degree; ++argument)
      table[state].push_back({argument, static_cast<std::uint32_t>(random() % state_count)});
  }
  return table;
}

}  // namespace unit
