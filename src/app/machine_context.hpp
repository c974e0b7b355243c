#pragma once

#include "app/constructs/constructs.hpp"
#include "app/project.hpp"
#include "formats/suite/suite_json_reader.hpp"

namespace cordon::app {

/// One machine of a project, with its switches and its slicer. It must outlive the graphs and suites that it returns.
class MachineContext {
 public:
  /// `options` gives the thread count and the progress callback. The bounds come from the switches.
  MachineContext(Project& project, const dsl::MachineDefinition& machine, explore::SearchOptions options,
                 Warnings& warning_sink);

  explore::Exploration explore_machine(bool should_keep_edges);
  /// Explores the behaviour that tests must cover, and keeps its edges.
  explore::Exploration explore_for_tests();
  const dsl::Behaviour& get_tested_behaviour() const;
  /// Returns the tested behaviour as a Machine, for a caller that expands only the states that it visits.
  std::shared_ptr<Machine> make_lazy_machine();
  /// Throws an Error if one of `labels` bypasses a model, or has an input without a value.
  void require_testable(const std::vector<const LabelTable::Entry*>& labels) const;
  suite::GenerationResult generate_tests(explore::Exploration exploration, const suite::SuiteOptions& options);
  /// Sets the names of `suite` and its tests, its observers and its adapter configuration.
  void finalize_suite(conformance::Suite& suite) const;
  conformance::AdapterConfig get_adapter_config() const;
  /// Returns the actions that the parts of the machine offer, whether or not they can fire.
  std::vector<std::uint32_t> list_action_ids() const;
  std::vector<conformance::Observer> get_observers() const;
  formats::SuiteSchema make_suite_schema();
  /// Returns a second slicer for the machine, whose terms keep their source ranges.
  std::unique_ptr<slice::Slicer> make_explaining_slicer() const;

  const dsl::MachineDefinition& definition;
  const dsl::Settings switches;
  const explore::SearchOptions search_options;
  Warnings& warnings;
  slice::Slicer slicer;
  mutable PrunedErrors pruned_errors;

 private:
  slice::Slicer::ConstructBuilder make_construct_builder() const;
  explore::Exploration explore_machine(const dsl::Behaviour& behaviour, bool should_keep_edges);
};

/// A step for which a model of the machine has a rule, but which that model does not take.
struct Bypass {
  SourceRange location;
  std::string message;
  std::string hint;
};
std::optional<Bypass> find_bypass(const slice::Slicer& slicer, const std::vector<const LabelTable::Entry*>& labels);

/// Returns the labels that occur in `exploration`, sorted by action and text.
std::vector<const LabelTable::Entry*> get_used_labels(const explore::Exploration& exploration);

}  // namespace cordon::app
