#include "bpmn/analysis/variable_name_check.hpp"

#include <fmt/format.h>

#include "bpmn/analysis/input_domains.hpp"
#include "support/text.hpp"

namespace cordon::bpmn {
namespace {

/// Shorter names too often differ by one letter deliberately.
constexpr std::size_t min_typo_name_length = 5;

/// Returns whether `a` and `b` differ by one insertion, deletion, substitution or transposition. A difference in a
/// digit, the first letter or a plural "s" does not count.
bool is_typo(const std::string& a, const std::string& b) {
  if (std::min(a.size(), b.size()) < min_typo_name_length) return false;
  const auto common_prefix_length = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
  const std::string left = a.substr(common_prefix_length);
  const std::string right = b.substr(common_prefix_length);
  const auto is_deliberate_suffix = [](const std::string& suffix) {
    return suffix == "s" || std::isdigit(static_cast<unsigned char>(suffix[0])) != 0;
  };
  if (common_prefix_length == 0 || is_deliberate_suffix(left) || is_deliberate_suffix(right)) return false;
  // Names such as optionA and optionB differ deliberately.
  if (left.size() == 1 && right.size() == 1 &&
      (std::isupper(static_cast<unsigned char>(left[0])) != 0 || a[common_prefix_length - 1] == '_'))
    return false;
  const auto drop_prefix = [](const std::string& suffix, std::size_t count) {
    return suffix.substr(std::min(count, suffix.size()));
  };
  return drop_prefix(left, 1) == drop_prefix(right, 1) || drop_prefix(left, 1) == right ||
         left == drop_prefix(right, 1) ||
         (left.size() > 1 && left.size() == right.size() && left[0] == right[1] && left[1] == right[0] &&
          drop_prefix(left, 2) == drop_prefix(right, 2));
}

struct VariableUse {
  const Element* reader = nullptr;
  const Element* writer = nullptr;
  std::size_t read_count = 0;
};

std::map<std::string, VariableUse> collect_variable_uses(const Diagram& diagram) {
  std::map<std::string, VariableUse> uses;
  for (const Element& element : diagram.elements) {
    if (!element.is_in_main_file) continue;
    InputDomains read_domains;
    for (const ParsedExpression* expression : collect_expressions(element))
      infer_input_domains(expression->tree, {}, {}, read_domains);
    for (const auto& [path, candidates] : read_domains) {
      VariableUse& use = uses[join_strings(path, ".")];
      if (use.read_count++ == 0) use.reader = &element;
    }
    std::vector<std::string> written_names = element.connector_results;
    written_names.push_back(element.result_variable);
    for (const VariableMapping& mapping : element.outputs) written_names.push_back(join_strings(mapping.target, "."));
    // The inputs of a job are read by its worker, and not by the diagram.
    for (const VariableMapping& mapping : element.has_job() ? std::vector<VariableMapping>() : element.inputs)
      written_names.push_back(join_strings(mapping.target, "."));
    if (element.multi_instance)
      written_names.insert(written_names.end(),
                           {element.multi_instance->input_element, element.multi_instance->output_collection});
    for (const std::string& name : written_names) uses[name].writer = &element;
  }
  uses.erase("");
  return uses;
}

}  // namespace

std::vector<std::pair<const Element*, std::string>> find_misspelt_variables(const Diagram& diagram) {
  const std::map<std::string, VariableUse> uses = collect_variable_uses(diagram);
  std::vector<std::pair<const Element*, std::string>> found;
  for (const auto& [name, use] : uses) {
    if (use.reader == nullptr || use.writer != nullptr) continue;
    for (const auto& [other_name, other_use] : uses) {
      // If both names are only read, the rarer or later one is assumed to be the typo.
      const bool is_likelier = other_use.writer != nullptr || std::pair(other_use.read_count, use.reader->index) >
                                                                  std::pair(use.read_count, other_use.reader->index);
      const bool differs_by_case = to_lowercase(name) == to_lowercase(other_name);
      if (other_name == name || !is_likelier || other_use.writer == use.reader ||
          !(differs_by_case || is_typo(name, other_name)))
        continue;
      found.emplace_back(
          use.reader,
          fmt::format("{} reads the variable '{}', which differs {} from '{}' at {}", use.reader->get_title(),
                      escape_unprintable(name), differs_by_case ? "only by case" : "by one letter, as a typo would,",
                      escape_unprintable(other_name),
                      (other_use.writer == nullptr ? other_use.reader : other_use.writer)->get_title()));
      break;
    }
  }
  return found;
}

}  // namespace cordon::bpmn
