#include "slice/product/input_dependence.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "slice/product/free_inputs.hpp"
#include "slice/product/scoped_flag.hpp"
#include "support/text.hpp"
#include "value/packing.hpp"
#include "value/sample_values.hpp"
#include "value/types.hpp"

namespace cordon::slice {
namespace {

constexpr std::size_t max_sample_text_length = 80;

bool is_replaced_by_default(const Value& part) {
  return part.type != nullptr && (part.is_wildcard() || part.is_plain_symbolic());
}

/// Tests one call of one rule in one state.
class DependenceTest {
 public:
  DependenceTest(CompositeState& models, const Action& action, RuleChoice::Rule rule, const Row& slots, Bytes data)
      : models_(models),
        action_(action),
        rule_(rule),
        slots_(slots),
        data_(data),
        default_outcomes_(fire_rule(slots)) {}

  std::optional<Error> find_dependence() {
    const Row related_values = collect_related_values();
    std::vector<std::size_t> free_parameters;
    std::size_t sample_count = 0;
    for (std::size_t i = 0; i < action_.parameters.size(); ++i) {
      slots_[i].for_each([&](const Value& part) {
        if (!is_replaced_by_default(part)) return;
        if (!std::ranges::contains(free_parameters, i)) free_parameters.push_back(i);
        if (!samples_.contains(part.type)) samples_[part.type] = list_sample_values(*part.type, related_values);
        sample_count = std::max(sample_count, samples_[part.type].size());
      });
    }
    for (std::size_t sample_index = 0; sample_index < sample_count; ++sample_index) {
      for (const std::size_t& parameter_index : free_parameters) {
        if (auto error = test_sample({&parameter_index, 1}, sample_index, 0)) return error;
      }
      for (const std::size_t index_stride : {0, 1}) {
        if (auto error = test_sample(free_parameters, sample_index, index_stride)) return error;
      }
    }
    return action_.is_event && default_outcomes_ == Outcomes(std::in_place) ? find_identity_dependence() : std::nullopt;
  }

 private:
  /// It holds each response with its next state, or nothing if the rule failed.
  using Outcomes = std::optional<std::set<std::pair<std::uint32_t, std::string>>>;

  Outcomes fire_rule(const Row& slots) {
    const ActionCalls::Group group = make_call_group({{rule_}}, action_, {extract_inputs(action_, slots)});
    const ScopedFlag ignore_filters(models_.should_ignore_filters);
    Buffer<char> states;
    try {
      fire_group(models_, make_action_calls(action_), group, 0, data_, states);
    } catch (const ModelFailure&) {
      return {};
    }
    Outcomes outcomes(std::in_place);
    for (const Outcome& outcome : models_.entries) {
      const Bytes target = outcome.state_size == Outcome::unchanged_state
                               ? get_component_state()
                               : Bytes(states.begin() + outcome.state_offset, outcome.state_size);
      outcomes->emplace(std::uint32_t{outcome.response_id}, target);
    }
    return outcomes;
  }

  Bytes get_component_state() const { return models_.split_components(data_)[rule_.component_index]; }

  /// Returns the values that the rule is most likely to compare an input with.
  Row collect_related_values() const {
    Row values = slots_;
    const Type& state_type = *models_.composition.components[rule_.component_index].model->get_description().state_type;
    values.push_back(decode_value(get_component_state(), state_type));
    return values;
  }

  /// Fires the rule with samples in `parameter_indexes`. The index of the sample grows by `index_stride` from one free
  /// value to the next.
  std::optional<Error> test_sample(std::span<const std::size_t> parameter_indexes, std::size_t sample_index,
                                   std::size_t index_stride) {
    Row slots = slots_;
    for (const std::size_t i : parameter_indexes) {
      slots[i] = rewrite_value(slots[i], [&](const Value& part) -> std::optional<Value> {
        if (!is_replaced_by_default(part)) return {};
        const std::vector<Value>& samples = samples_.at(part.type);
        return samples[std::exchange(sample_index, sample_index + index_stride) % samples.size()];
      });
    }
    if (!tested_rows_.insert(slots).second || fire_rule(slots) == default_outcomes_) return {};
    return make_dependence_error(parameter_indexes.front(), slots);
  }

  /// Returns an Error if the event is disabled for a fresh symbolic value, but enabled for one that the state holds.
  std::optional<Error> find_identity_dependence() {
    const std::set<Value> used_values = collect_used_values(models_, data_);
    for (std::size_t i = 0; i < action_.parameters.size(); ++i) {
      for (const Value& used_value : used_values) {
        Row slots = slots_;
        slots[i] = rewrite_value(slots[i], [&](const Value& part) {
          const bool is_fresh = part.is_symbolic() && !part.is_plain_symbolic() && !used_values.contains(part);
          return is_fresh ? convert_value(used_value, *part.type) : std::nullopt;
        });
        if (slots == slots_ || fire_rule(slots) == default_outcomes_) continue;
        const std::string& name = action_.parameters[i].name;
        return Error(action_.location,
                     fmt::format("'{}' of {} has no domain, so it is a new value, but the rule accepts only one that "
                                 "the model has stored, such as {}",
                                 name, format_call_signature(action_), to_text(used_value)),
                     fmt::format("give the rule a domain for '{}' that returns the stored values", name));
      }
    }
    return {};
  }

  Error make_dependence_error(std::size_t parameter_index, const Row& sample_slots) const {
    const Parameter& parameter = action_.parameters[parameter_index];
    const std::string evidence =
        fmt::format("{} has other outcomes than the default value",
                    truncate_text(to_text(sample_slots[parameter_index]), max_sample_text_length));
    const std::string symbolic_type = fmt::format("cordon::Symbolic<{}>", get_cpp_type_name(*parameter.type));
    if (slots_[parameter_index].contains_symbolic()) {
      return Error(action_.location,
                   fmt::format("the rule for {} needs the concrete value of '{}', which only the system knows: {}",
                               format_call_signature(action_), parameter.name, evidence),
                   fmt::format("to store or return '{}', declare it as {} in the model; to compute with it, give a "
                               "domain to the argument or result that its variable is bound to",
                               parameter.name, symbolic_type));
    }
    return Error(action_.location,
                 fmt::format("'{}' of {} has no domain, but the rule depends on it: {}", parameter.name,
                             format_call_signature(action_), evidence),
                 fmt::format("to store or return '{}', declare it as {} in the model; otherwise give it a domain, or "
                             "compute it into a non-const reference",
                             parameter.name, symbolic_type));
  }

  CompositeState& models_;
  const Action& action_;
  RuleChoice::Rule rule_;
  const Row& slots_;
  Bytes data_;
  const Outcomes default_outcomes_;
  std::map<const Type*, std::vector<Value>> samples_;
  std::set<Row> tested_rows_;
};

}  // namespace

bool may_have_free_inputs(const Action& action, const Row& slots) {
  bool has_free_input = false;
  for (const Value& input : std::span(slots).first(action.parameters.size())) {
    input.for_each([&](const Value& part) {
      has_free_input = has_free_input || is_replaced_by_default(part) || (action.is_event && part.is_symbolic());
    });
  }
  return has_free_input;
}

std::optional<Error> find_input_dependence(CompositeState& models, const Action& action,
                                           const ActionCalls::Group& group, Bytes data) {
  if (!group.has_free_inputs || find_failing_guard(models, group.choice, data)) return {};
  for (const ActionCalls::Call& call : group.calls) {
    if (!may_have_free_inputs(action, call.slots)) continue;
    for (const RuleChoice::Rule rule : group.choice.rules) {
      if (auto error = DependenceTest(models, action, rule, call.slots, data).find_dependence()) return error;
    }
  }
  return {};
}

}  // namespace cordon::slice
