#include "graph/models.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace cordon::inline graph {

Action make_action(const ModelDescription::Rule& rule) {
  const std::string_view signature =
      std::string_view(rule.signature).substr(0, std::string_view(rule.signature).find('/'));
  const std::size_t parenthesis_index = signature.find('(');
  const std::vector<std::string> head_tokens = split_string(signature.substr(0, parenthesis_index), " ");
  const std::string& name = head_tokens.back();

  Action action{.name = get_unqualified_name(name),
                .has_result = rule.result_type != nullptr,
                .result_type = rule.result_type,
                .is_event = rule.is_event};
  action.is_constructor = head_tokens.front() == "new";
  action.is_internal = rule.is_internal;
  if (const std::size_t dot = name.rfind('.'); dot != std::string::npos) action.owner = name.substr(0, dot);
  for (const std::string& text : split_string(signature.substr(parenthesis_index), "(,)")) {
    const std::vector<std::string> tokens = split_string(text, " ");
    const ModelDescription::Parameter& parameter = rule.parameters[action.parameters.size()];
    const auto output_direction = tokens.front() == "ref" ? Parameter::Direction::Ref : Parameter::Direction::Out;
    action.parameters.push_back(
        {tokens.back(), parameter.type, parameter.is_writable ? output_direction : Parameter::Direction::In});
  }
  action.has_receiver = !action.parameters.empty() && action.parameters.front().name == "this";
  return action;
}

}  // namespace cordon::inline graph
