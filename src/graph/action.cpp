#include "graph/action.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/assert.hpp"
#include "support/text.hpp"
#include "value/types.hpp"

namespace cordon::inline graph {
namespace {

std::string format_invocation(const Label& label, bool should_include_outputs) {
  const Action& action = *label.action;
  std::vector<std::string> arguments;
  for (std::size_t i = 0; i < action.parameters.size(); ++i) {
    const std::string in = to_text(label.slots[i]);
    const std::string out = should_include_outputs ? to_text(label.slots[action.get_output_slot(i)]) : "_";
    switch (action.parameters[i].direction) {
      case Parameter::Direction::In: arguments.push_back(in); break;
      case Parameter::Direction::Out: arguments.push_back(action.is_event ? out : "out " + out); break;
      case Parameter::Direction::Ref: arguments.push_back(fmt::format("ref {} -> {}", in, out)); break;
    }
  }
  std::string name = action.is_constructor ? "new " + action.name : action.get_full_name();
  if (action.has_receiver) {
    name = arguments.front() + '.' + action.name;
    arguments.erase(arguments.begin());
  }
  return name + '(' + join_strings(arguments) + ')';
}

}  // namespace

std::string Action::get_full_name() const {
  return has_ambiguous_name ? get_unqualified_name(owner) + '.' + name : name;
}

std::string Action::format_declaration() const {
  const auto get_type_name = [](const Type* type) { return type == nullptr ? "object" : get_cord_type_name(*type); };
  const std::string parameter_list =
      join_strings(std::span(parameters).subspan(has_receiver ? 1 : 0), ", ", [&](const Parameter& p) {
        const char* direction = p.is_input() ? "ref " : "out ";
        return (p.is_output() && !is_event ? direction : "") + get_type_name(p.type) + ' ' + p.name;
      });
  if (is_constructor) return fmt::format("{}({})", name, parameter_list);
  return fmt::format("{}{} {}{}{}({})", is_event ? "event " : "", has_result ? get_type_name(result_type) : "void",
                     owner, owner.empty() ? "" : ".", name, parameter_list);
}

std::string Action::format_parameter_types() const {
  return join_strings(parameters, ", ", [](const Parameter& parameter) {
    const char* const direction = parameter.is_input() ? "ref " : "out ";
    return (parameter.is_output() ? direction : "") +
           (parameter.type == nullptr ? "object" : get_cord_type_name(*parameter.type));
  });
}

Row Label::get_match_pattern() const {
  Row pattern;
  for (const Value& slot : slots) pattern.push_back(erase_symbolic_values(slot, fresh_handles));
  return pattern;
}

std::string Label::format_step() const {
  const bool has_response = action->has_result || get_result().is(Value::Kind::Thrown);
  return format_invocation(*this, true) + (has_response ? '/' + to_text(get_result()) : "");
}

std::string Label::format_call() const { return format_invocation(*this, false); }

std::string Label::format_response() const {
  if (get_result().is(Value::Kind::Thrown)) return "throws " + get_result().text;
  std::vector<std::string> parts;
  if (action->has_result) parts.push_back(get_result().is_wildcard() ? "any result" : to_text(get_result()));
  for (std::size_t i = 0; i < action->parameters.size() && !action->is_event; ++i) {
    if (action->parameters[i].is_output())
      parts.push_back(action->parameters[i].name + " = " + to_text(slots[action->get_output_slot(i)]));
  }
  return join_strings(parts);
}

LabelId LabelTable::intern(Label label) {
  std::string text = label.format_step();
  std::string key = fmt::format("{} {} {}", label.action->id, label.fired_models, text);
  for (std::vector<std::string>* names :
       {&label.requirements, &label.requesting_threads, &label.discharged_obligations}) {
    std::ranges::sort(*names);
    names->erase(std::ranges::unique(*names).begin(), names->end());
    key += join_strings(*names, "", [](const std::string& name) { return quote_string(name); }) + ';';
  }
  for (const Value& handle : label.fresh_handles) key += ' ' + to_text(handle);
  for (std::size_t i = 0; i < label.action->parameters.size(); ++i) {
    if (label.has_initial_value(i)) key += fmt::format(" {}={}", i, to_text(label.slots[i]));
  }

  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = ids_.try_emplace(std::move(key), to_id<LabelId>(entries_.size()));
  if (is_new) entries_.push_back({std::move(label), std::move(text)});
  return entry->second;
}

const LabelTable::Entry& LabelTable::operator[](LabelId id) const {
  const std::scoped_lock lock(mutex_);
  CORDON_DEBUG_ASSERT(id < entries_.size());
  return entries_[id];
}

std::size_t LabelTable::size() const {
  const std::scoped_lock lock(mutex_);
  return entries_.size();
}

}  // namespace cordon::inline graph
