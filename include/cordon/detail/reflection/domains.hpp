#pragma once

// This header lowers the annotations `domain`, `rows`, `range` and `values` to functions that return a range.

#include <cordon/detail/reflection/signatures.hpp>
#include <cordon/detail/reflection/value_types.hpp>

namespace cordon::detail {

/// A `range` over a type that is not an integer is listed, and may have this many values.
inline constexpr std::int64_t max_listed_range_size = 65536;

/// Holds if the constant `Value` converts implicitly and without narrowing to `Element`.
template <class Element, auto Value>
inline constexpr bool can_hold = std::is_convertible_v<decltype(Value), Element> && requires { Element{Value}; };
template <class Element, auto Value>
  requires(!std::is_same_v<decltype(Value), const std::nullopt_t> && !std::is_same_v<decltype(Value), std::nullopt_t>)
inline constexpr bool can_hold<std::optional<Element>, Value> = can_hold<Element, Value>;

template <class Element, auto... Value>
std::array<Element, sizeof...(Value)> list_values() {
  return {Element{Value}...};
}

template <class Element, auto First, auto Last>
Interval<Element> get_interval() {
  return {{Element{First}, Element{Last}}};
}

/// Returns the values from `First` to `Last`. Of an enum that has enumerators, it returns only those.
template <class Element, auto First, auto Last>
std::vector<Element> list_range() {
  using Bound = decltype(First);
  std::vector<Element> values;
  for (auto number = static_cast<std::int64_t>(First); number <= static_cast<std::int64_t>(Last); ++number) {
    if constexpr (std::is_enum_v<Bound>) {
      if (!Constants<Bound>::list.empty() && !std::ranges::contains(Constants<Bound>::list, number, &Member::value))
        continue;
    }
    values.push_back(Element{static_cast<Bound>(number)});
  }
  return values;
}

template <auto Value>
inline constexpr __int128_t widened_value = static_cast<__int128_t>(Value);

/// Holds if D gives a range in the model T.
template <class T, auto D>
inline constexpr bool is_domain_source =
    TraitsOf<D>::is_const && (std::is_invocable_v<decltype(D), const T&> || std::is_invocable_v<decltype(D)>) &&
    requires(TraitsOf<D>::Result range) { std::begin(range); };

/// Returns the function for `cordon::range(first, last)` on `parameter`.
consteval meta::info lower_range(meta::info parameter, meta::info type, meta::info first, meta::info last) {
  const meta::info bound_type = type_of(first);
  if (!(is_integral_type(bound_type) && is_integral_type(type_of(last))) &&
      !(is_enum_type(bound_type) && type_of(last) == bound_type))
    reject(parameter, "a range needs two integers, characters or enumerators", "list the values with cordon::values");
  const __int128_t size = extract<__int128_t>(substitute(^^widened_value,
                                                         {
                                                             last})) -
                          extract<__int128_t>(substitute(^^widened_value,
                                                         {
                                                             first})) +
                          1;
  if (size <= 0) reject(parameter, "the range of " + quote_name(parameter) + " is empty", "put its lower end first");
  if (is_integral_type(type) && type != (^^bool)&&type != ^^char)
    return substitute(^^get_interval, {
                                          type, first, last});
  if (size > max_listed_range_size || is_floating_point_type(type))
    reject(parameter, "the type of " + quote_name(parameter) + " cannot have this range",
           "list the values with cordon::values");
  return substitute(^^list_range, {
                                      type, first, last});
}

/// Returns the function for `cordon::range` or `cordon::values` on `parameter`.
consteval meta::info lower_constants(meta::info parameter, const Annotation& annotation) {
  if (annotation.operand == meta::info()) {
    reject(parameter, "the values of " + quote_name(parameter) + " must be literals, enumerators or structs of them",
           "return other values from a method, and name it in cordon::domain");
  }
  const meta::info type = remove_cvref(type_of(parameter));
  std::vector<meta::info> arguments = template_arguments_of(annotation.operand);
  if (arguments.empty())
    reject(parameter, quote_name(parameter) + " has no values", "list them, as in cordon::values(1, 2)");
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (extract<bool>(substitute(^^can_hold, {
                                                 type, arguments[index]})))
      continue;
    reject(parameter,
           "argument " + format_number(index + 1) + " of " + annotation.get_name() + " does not fit the type of " +
               quote_name(parameter),
           "give values of that type");
  }
  if (annotation.kind == Annotation::Kind::Range) return lower_range(parameter, type, arguments[0], arguments[1]);
  arguments.insert(arguments.begin(), type);
  return substitute(^^list_values, arguments);
}

/// Returns the parameters of `method` that are not non-const references.
consteval std::vector<meta::info> list_inputs(meta::info method) {
  std::vector<meta::info> inputs = parameters_of(method);
  std::erase_if(inputs, [](meta::info parameter) consteval {
    return extract<bool>(substitute(^^is_writable_reference, {
                                                                 type_of(parameter)}));
  });
  return inputs;
}

/// Returns the pointer that gives the values of `annotation`, which is on a parameter or, for `rows`, on a rule.
consteval meta::info lower_domain(meta::info model, meta::info declaration, const Annotation& annotation,
                                  ValueTypeChecker& types) {
  if (annotation.kind == Annotation::Kind::Range || annotation.kind == Annotation::Kind::Values)
    return substitute(^^pointer_to, {
                                        meta::reflect_constant(lower_constants(declaration, annotation))});
  if (annotation.operand == meta::info() ||
      !extract<bool>(substitute(^^is_domain_source, {
                                                        model, annotation.operand}))) {
    reject(
        declaration, annotation.get_name() + " of " + quote_name(declaration) + " does not give a range",
        "name a container of the model, or a const method with no parameters that returns one, as in &Stack::GetItems");
  }
  const meta::info element_type = dealias(substitute(^^ElementOf, {
                                                                      annotation.operand}));
  if (is_function_parameter(declaration) && !is_convertible_type(element_type, remove_cvref(type_of(declaration))))
    reject(declaration, "the domain of " + quote_name(declaration) + " has elements of another type",
           "return a range of the parameter's type");
  types.check_type(element_type, declaration);
  if (is_function(declaration) && is_plain_struct(element_type)) {
    std::size_t index = 0;
    for (const meta::info field : list_fields(element_type))
      reject_moved_name(declaration, list_inputs(declaration), identifier_of(field), index++, "a row");
  }
  return annotation.operand;
}

}  // namespace cordon::detail
