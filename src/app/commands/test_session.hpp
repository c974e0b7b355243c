#pragma once

#include "app/commands/command_context.hpp"
#include "app/cord_writer.hpp"
#include "conformance/lazy_determinized_graph.hpp"
#include "run/execution_config.hpp"

namespace cordon::app {

/// One machine, and the configuration that runs it against the system under test.
class TestSession {
 public:
  TestSession(CommandContext& command, SystemOptions options, Project& project, const dsl::MachineDefinition& machine);

  /// Fills in `config` for tests with `labels`, or for any walk if `labels` is null, and builds the adapter if a method
  /// needs it. Unless `is_live`, every method is mocked.
  void connect_system(const std::vector<const LabelTable::Entry*>* labels, bool is_live = true);
  /// Fills in `config` as `connect_system` does, except for `create_system`.
  void configure_execution(const std::vector<const LabelTable::Entry*>* labels, bool is_live = true);
  const std::shared_ptr<conformance::LazyDeterminizedGraph>& get_lazy_graph();
  std::size_t get_coverage_memory_limit() const;

  MachineContext context;
  run::ExecutionConfig config;

 private:
  void add_mock(const std::string& text);

  CommandContext& command_;
  const SystemOptions options_;
  Project& project_;
  std::shared_ptr<conformance::LazyDeterminizedGraph> lazy_graph_;
};

/// Returns the methods that `name` denotes, as "Name", "Owner.Name" or "*". If there is none, it throws an Error that
/// names the command-line `option`.
std::vector<const Action*> find_methods(std::span<const Action> methods, const std::string& name,
                                        const std::string& option);

}  // namespace cordon::app
