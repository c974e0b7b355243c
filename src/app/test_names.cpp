#include "app/test_names.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>

#include "process/subprocess.hpp"
#include "support/content_hash.hpp"
#include "support/regex.hpp"

namespace cordon::app {
namespace {

constexpr const char* machine_name_variable = "$MachineName$";
constexpr const char* number_variable = "$TestCaseNumber$";
constexpr const char* hash_variable = "$TestCaseHashCode$";

/// Returns a hash of the steps of `test` and of their branching, which does not depend on the rest of `suite`.
std::string compute_test_hash(const conformance::Suite& suite, const conformance::TestCase& test) {
  std::string content;
  for (std::size_t node_index = 0; node_index < test.nodes.size(); ++node_index) {
    for (const conformance::TestCase::Step& step : test.get_steps(node_index))
      content += fmt::format("{} {} {}\n", node_index, suite.get_label(step).name, step.next_node);
  }
  return "0x" + compute_hash(content);
}

void warn_about_unknown_variables(const dsl::Setting& pattern, Warnings& warnings) {
  static const Regex variable(R"(\$[A-Za-z]+\$)");
  for (const Regex::Match& match : variable.find_all(pattern.value.text)) {
    if (boost::iequals(match.text, number_variable) || boost::iequals(match.text, hash_variable)) continue;
    warnings.add(pattern.span, fmt::format("TestCaseName has no variable {}, so it stays in the names", match.text),
                 fmt::format("it has {}, {} and {}", machine_name_variable, number_variable, hash_variable));
  }
}

}  // namespace

std::string get_display_name(const dsl::MachineDefinition& machine) {
  return machine.node == nullptr ? "Scenario" : machine.name;
}

void substitute_switch_variables(dsl::Settings& switches, const std::string& machine_name) {
  static const Regex environment_variable(R"(%([A-Za-z_]\w*)%)");
  for (auto& [name, setting] : switches.entries) {
    if (!name.starts_with("GeneratedTest") && name != "TestCaseName") continue;
    const std::string original_text = setting.value.text;
    for (const Regex::Match& match : environment_variable.find_all(original_text)) {
      const std::string value = get_environment_variable(std::string(match.first_group).c_str());
      if (!value.empty()) boost::replace_all(setting.value.text, match.text, value);
    }
    boost::ireplace_all(setting.value.text, machine_name_variable, machine_name);
  }
}

void assign_test_names(conformance::Suite& suite, const std::string& machine_name, const dsl::Setting* pattern,
                       Warnings& warnings) {
  if (pattern != nullptr) warn_about_unknown_variables(*pattern, warnings);
  std::string text = pattern == nullptr || pattern->value.text.empty() ? machine_name : pattern->value.text;
  const bool has_hash = boost::icontains(text, hash_variable);
  if (!has_hash && !boost::icontains(text, number_variable)) text += fmt::format(" {}", number_variable);
  std::map<std::string, std::size_t> name_counts;
  for (std::size_t index = 0; index < suite.tests.size(); ++index) {
    conformance::TestCase& test = suite.tests[index];
    test.name = boost::ireplace_all_copy(text, number_variable, std::to_string(index + 1));
    if (!has_hash) continue;
    boost::ireplace_all(test.name, hash_variable, compute_test_hash(suite, test));
    // Samples may repeat a run, and then its hash.
    if (const std::size_t count = ++name_counts[test.name]; count > 1) test.name += fmt::format(" {}", count);
  }
}

}  // namespace cordon::app
