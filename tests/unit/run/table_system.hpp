#pragma once

// A system under test for unit::TableMachine.

#include "../table_machine.hpp"
#include "conformance/lazy_determinized_graph.hpp"
#include "run/execution_config.hpp"

namespace unit {

/// Calls a function with all the arguments of the current test after each step. The function may fail or crash.
class TableSystem final : public cordon::conformance::SystemUnderTest {
 public:
  using StepFunction = std::function<void(const std::vector<int>& arguments)>;

  explicit TableSystem(StepFunction on_step) : on_step_(std::move(on_step)) {}

  bool accepts_packed_calls() const override { return false; }
  void begin_test(const std::string& /*test_name*/) override { arguments_.clear(); }
  Isolation end_test() override { return Isolation::Reloaded; }
  const cordon::Row* invoke_method(const Call& call) override {
    arguments_.push_back(static_cast<int>(call.slots->front().number));
    on_step_(arguments_);
    return call.slots;
  }
  std::optional<cordon::Label> poll_event(std::uint64_t /*timeout_ms*/) override { return {}; }
  std::string format_concrete_value(std::uint32_t /*handle_number*/) override { return {}; }

 private:
  StepFunction on_step_;
  std::vector<int> arguments_;
};

inline cordon::run::ExecutionConfig make_table_config(const TableSystem::StepFunction& on_step) {
  cordon::run::ExecutionConfig config;
  config.set_adapter_interface({.methods = {{.name = "Step", .parameters = {{"argument"}}}},
                                .action_count = 1,
                                .is_used = {},
                                .modelled_actions = {},
                                .adapter_config = {}});
  config.create_system = [on_step] { return std::make_unique<TableSystem>(on_step); };

  config.timeout = 60;
  return config;
}

inline std::shared_ptr<cordon::conformance::LazyDeterminizedGraph> make_lazy_table_graph(TableMachine::Table table) {
  using cordon::conformance::LazyDeterminizedGraph;
  return std::make_shared<LazyDeterminizedGraph>(
      std::make_shared<TableMachine>(std::move(table)),
      LazyDeterminizedGraph::Options{{}, SIZE_MAX, [](const cordon::LabelTable::Entry&) {}, false});
}

}  // namespace unit
