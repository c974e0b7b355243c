#include "slice/product/body_guard_checker.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "slice/product/body_guard_source.hpp"
#include "slice/product/call_enumerator.hpp"
#include "slice/product/input_dependence.hpp"
#include "slice/product/scoped_flag.hpp"
#include "support/files.hpp"

namespace cordon::slice {
namespace {

/// Returns a group whose one call has a wildcard, which packs as the default value, for each input.
ActionCalls::Group make_wildcard_call(const Action& action, RuleChoice::Rule rule) {
  Row inputs;
  for (const Parameter& parameter : action.parameters) {
    if (parameter.is_input()) inputs.push_back({.type = parameter.type});
  }
  return make_call_group({{rule}}, action, {inputs});
}

}  // namespace

std::string format_guard_location(const BodyGuard& guard) {
  return fmt::format("{}:{}", fs::path(guard.file).filename().string(), guard.line);
}

std::optional<BodyGuard> BodyGuardChecker::find_body_guard(const Action& action, RuleChoice::Rule rule, Bytes data) {
  const ScopedFlag ignore_filters(models_.should_ignore_filters);
  Buffer<char> states;
  models_.body_guard_count = 0;
  try {
    fire_group(models_, make_action_calls(action), make_wildcard_call(action, rule), 0, data, states);
  } catch (const ModelFailure&) {
    return {};  // A rule need not work for arguments outside its domains.
  }
  if (!models_.entries.empty() || models_.body_guard_count != 1 || models_.last_body_guard.line == 0) return {};
  return models_.last_body_guard;
}

bool BodyGuardChecker::is_before_parameter_use(const Action& action, const BodyGuard& guard) {
  const auto [entry, is_new] = results_.try_emplace({action.id, guard.file, guard.line}, false);
  std::error_code error;
  if (is_new && fs::is_regular_file(guard.file, error))
    entry->second = is_guard_before_parameter_use(read_file(guard.file), guard.line, action.name);
  return entry->second;
}

bool BodyGuardChecker::is_always_disabled(const Action& action, const RuleChoice& choice, Bytes data) {
  return std::ranges::any_of(choice.rules, [&](RuleChoice::Rule rule) {
    const std::optional<BodyGuard> guard = find_body_guard(action, rule, data);
    // The samples cover what the source does not show, such as a macro that names a parameter.
    return guard && is_before_parameter_use(action, *guard) &&
           !find_input_dependence(models_, action, make_wildcard_call(action, rule), data);
  });
}

Error BodyGuardChecker::add_guard_hint(Error missing_domain_error, const Action& action, const RuleChoice& choice,
                                       Bytes data) {
  for (const RuleChoice::Rule rule : choice.rules) {
    const std::optional<BodyGuard> guard = find_body_guard(action, rule, data);
    if (!guard) continue;
    missing_domain_error.diagnostics.back().hint = fmt::format(
        "the guard at {} may depend on the arguments; if it does not, move it into .when<&Model::Condition>() or "
        "[[=cordon::when(&Model::Condition)]], and no domain is needed here; if it does, give the rule a domain",
        format_guard_location(*guard));
  }
  return missing_domain_error;
}

}  // namespace cordon::slice
