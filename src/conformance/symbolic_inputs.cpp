#include "conformance/symbolic_inputs.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "value/types.hpp"

namespace cordon::conformance {
namespace {

constexpr std::size_t max_symbolic_call_count = 10'000;
/// New symbolic inputs are numbered from here, so that they differ from those that the rule itself creates.
constexpr Integer first_input_number = Integer{1} << 20U;

bool is_symbolic_constant(const Value& part) {
  return part.type != nullptr && part.type->is_symbolic && !part.is_symbolic() && !part.is_wildcard();
}

/// Returns the symbolic values among `live_handles` that are bound to `constant`, with its type.
std::vector<Value> find_bound_values(const Value& constant, const std::set<Value>& live_handles,
                                     const ResultMatcher& matcher) {
  std::vector<Value> values;
  for (const Value& handle : live_handles) {
    if (handle.is_symbolic() && matcher.is_bound_to(handle, constant) && is_convertible_to(handle, *constant.type))
      values.push_back(Value::make_symbolic(handle.number, constant.type));
  }
  return values;
}

/// Returns `value` first, and then its variants with symbolic parts.
std::vector<Value> list_symbolic_variants(const Value& value, const std::set<Value>& live_handles,
                                          const ResultMatcher& matcher) {
  std::vector<Value> variants{value};
  if (is_symbolic_constant(value)) {
    variants.append_range(find_bound_values(value, live_handles, matcher));
    return variants;
  }
  for (std::size_t index = 0; index < value.items.size(); ++index) {
    const std::vector<Value> item_variants = list_symbolic_variants(value.items[index], live_handles, matcher);
    const std::size_t base_count = variants.size();
    if (base_count * item_variants.size() > max_symbolic_call_count) {
      throw Error(ExitCode::Incomplete,
                  {make_note("the arguments of one step equal too many combinations of stored symbolic values")});
    }
    for (const Value& item : std::span(item_variants).subspan(1)) {
      for (std::size_t base_index = 0; base_index < base_count; ++base_index) {
        variants.push_back(variants[base_index]);
        variants.back().items[index] = item;
      }
    }
  }
  return variants;
}

}  // namespace

std::vector<Label> list_symbolic_calls(const Label& call, const std::set<Value>& live_handles,
                                       const ResultMatcher& matcher) {
  const Value inputs{.kind = Value::Kind::Tuple,
                     .items = {std::from_range, std::span(call.slots).first(call.action->parameters.size())}};
  std::vector<Label> calls;
  for (const Value& variant : list_symbolic_variants(inputs, live_handles, matcher))
    std::ranges::copy(variant.items, calls.emplace_back(call).slots.begin());
  return calls;
}

Label make_inputs_symbolic(Label call, std::set<Value> live_handles, ResultMatcher& matcher) {
  for (Value& input : std::span(call.slots).first(call.action->parameters.size())) {
    input = rewrite_value(input, [&](const Value& part) -> std::optional<Value> {
      if (!is_symbolic_constant(part)) return {};
      if (const std::vector values = find_bound_values(part, live_handles, matcher); !values.empty())
        return values.front();
      Value handle = Value::make_symbolic(first_input_number, part.type);
      while (!live_handles.insert(handle).second) ++handle.number;
      matcher.bind_symbolic_value(handle, part);
      return handle;
    });
  }
  return call;
}

Value fill_wildcards(Value pattern, const Value& actual) {
  if (pattern.is_wildcard()) return actual;
  for (std::size_t i = 0; i < pattern.items.size() && i < actual.items.size(); ++i)
    pattern.items[i] = fill_wildcards(std::move(pattern.items[i]), actual.items[i]);
  return pattern;
}

}  // namespace cordon::conformance
