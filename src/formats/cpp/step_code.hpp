#pragma once

#include <set>

#include "conformance/suite.hpp"
#include "formats/cpp/value_code.hpp"

namespace cordon::formats {

/// Generates the fragments of C++ that inline tests and table-driven tests share.
class StepCodeGenerator {
 public:
  explicit StepCodeGenerator(const conformance::Suite& source_suite);

  /// Returns a declaration for each variable that `tests` need at their start.
  std::vector<std::string> generate_fixture(std::span<const conformance::TestCase* const> tests) const;

  struct CallCode {
    std::vector<std::string> output_declarations;  ///< They must precede the expression.
    std::string expression;
  };
  /// Returns the code that makes the call of `label`. `suffix` distinguishes its variables from those of other steps.
  CallCode generate_call(const Label& label, const std::string& suffix) const;
  /// Returns the checks for the response of `label`. `result` names the return value of a call, or the cordon::Event.
  std::vector<Check> generate_response_checks(const Label& label, const std::string& result,
                                              const std::string& suffix) const;

  struct Observation {
    std::string call;
    std::vector<Check> checks;  ///< They refer to `placeholder`.
  };
  static constexpr const char* placeholder = "\x01";
  Observation generate_observation(std::size_t observer_index, const std::string& name, const Value& expected) const;
  /// Returns checks that each fresh handle of `label` differs from the other handles that the model still holds.
  static std::vector<Check> generate_distinctness_checks(const Label& label,
                                                         const conformance::Suite::ExpectedState& expected_state);

  std::uint64_t get_timeout_ms(conformance::TestCase::Quiescence quiescence) const {
    return suite.adapter_config.get_timeout_ms(quiescence);
  }

  bool has_handles() const { return has_handles_; }

  const conformance::Suite& suite;
  LiteralReplacer replace_literal;

 private:
  /// Returns the variables of the adapters that may have the method of `action`.
  std::vector<std::string> get_adapter_variables(const Action& action) const;

  std::vector<std::pair<std::string, std::string>> adapters_;  ///< Each pair is a class name and a variable name.

  bool has_handles_ = false;
  std::set<std::string> object_classes_;  ///< Tests construct these classes with `new`.
};

/// Returns the indexes of `steps`, in the order in which a test tries them.
std::vector<std::size_t> sort_by_specificity(const conformance::Suite& suite,
                                             std::span<const conformance::TestCase::Step> steps);
/// Returns the events of `suite` that no model has a rule for. They stay in the queue until the scenario expects them.
std::vector<const Action*> list_unmodelled_events(const conformance::Suite& suite);

/// Replaces each StepCodeGenerator::placeholder by `name`.
std::string replace_placeholder(std::string text, const std::string& name);
std::vector<Check> replace_placeholder(std::vector<Check> checks, const std::string& name);

}  // namespace cordon::formats
