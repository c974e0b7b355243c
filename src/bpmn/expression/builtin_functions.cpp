#include "bpmn/expression/builtin_functions.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/trim.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <charconv>
#include <cmath>
#include <numeric>

#include "bpmn/expression/iso8601.hpp"
#include "support/regex.hpp"
#include "support/text.hpp"

namespace cordon::bpmn {
namespace {

using FunctionArguments = std::span<const VariableValue>;
using StringRef = const std::string&;

bool is_empty_string(const VariableValue& value) { return value.is_string() && value.get_ref<StringRef>().empty(); }

constexpr double max_exact_integer = 9e15;

StringRef get_string(const VariableValue& value) { return value.get_ref<StringRef>(); }
const VariableValue::array_t& get_array(const VariableValue& value) {
  return value.get_ref<const VariableValue::array_t&>();
}
double get_double(const VariableValue& value) { return value.get<double>(); }

VariableValue make_temporal_value(const char* kind, std::optional<double> milliseconds) {
  if (!milliseconds || !(std::abs(*milliseconds) < max_exact_integer / 10)) return {};
  return {{kind, std::llround(kind == date_key ? std::floor(*milliseconds / day_ms) * day_ms : *milliseconds)}};
}

VariableValue to_timestamp_value(const char* kind, const VariableValue& value) {
  if (get_temporal_kind(value) == timestamp_key || get_temporal_kind(value) == date_key)
    return make_temporal_value(kind, get_double(value.front()));
  const std::optional<std::int64_t> timestamp = parse_timestamp(get_string(value));
  if (!timestamp && get_string(value).contains('@'))
    throw UnsupportedError("it has a time zone by name; give an offset");
  return make_temporal_value(kind, timestamp);
}

VariableValue to_duration_value(StringRef duration_text) {
  const std::optional<std::int64_t> duration_ms = parse_duration(duration_text);
  if (!duration_ms || duration_text.find_first_of("WDT") != std::string::npos)
    return make_temporal_value(duration_key, duration_ms);
  const std::size_t year_offset = duration_text.find('Y');
  const std::int64_t years_ms =
      year_offset == std::string::npos ? 0 : parse_duration(duration_text.substr(0, year_offset + 1)).value_or(0);
  return make_temporal_value(months_key,
                             (12 * years_ms / (365 * day_ms)) + ((*duration_ms - years_ms) / (30 * day_ms)));
}

std::string convert_case(StringRef original, bool is_upper) {
  static const std::locale unicode("C.UTF-8");
  std::wstring wide = boost::locale::conv::utf_to_utf<wchar_t>(original);
  for (wchar_t& c : wide) c = is_upper ? std::toupper(c, unicode) : std::tolower(c, unicode);
  return boost::locale::conv::utf_to_utf<char>(wide);
}

VariableValue parse_number(const VariableValue& value) {
  if (!value.is_string()) return value.is_number() ? value : VariableValue();
  double parsed = 0;
  const char* const end = get_string(value).data() + get_string(value).size();
  const auto [parse_end, error] = std::from_chars(get_string(value).data(), end, parsed);
  return parse_end == end && error == std::errc() ? make_number(parsed) : VariableValue();
}

VariableValue to_string_value(const VariableValue& value) {
  const VariableValue normalized = normalize_value(value);
  return normalized.is_string() || normalized.is_null()
             ? normalized
             : VariableValue(normalized.dump(-1, ' ', false, VariableValue::error_handler_t::replace));
}

bool are_same_type(const VariableValue& a, const VariableValue& b) {
  return (a.is_number() && b.is_number()) || (a.type() == b.type() && get_temporal_kind(a) == get_temporal_kind(b));
}

VariableValue compare_values(StringRef operator_token, const VariableValue& a, const VariableValue& b) {
  if (operator_token == "=" || operator_token == "!=")
    return are_same_type(a, b) || a.is_null() || b.is_null() ? VariableValue((a == b) == (operator_token == "="))
                                                             : VariableValue();
  if (!are_same_type(a, b) || (!a.is_number() && !a.is_string() && get_temporal_kind(a) == nullptr)) return {};
  return a == b ? operator_token.size() == 2 : (a < b) == (operator_token[0] == '<');
}

VariableValue apply_temporal_arithmetic(char operator_token, const VariableValue& a, const VariableValue& b) {
  const char* const left = get_temporal_kind(a);
  const char* const right = get_temporal_kind(b);
  if (operator_token == '*' && a.is_number()) return apply_temporal_arithmetic(operator_token, b, a);
  if (left == duration_key && b.is_number() && (operator_token == '*' || operator_token == '/'))
    return make_temporal_value(left,
                               get_double(a.front()) * (operator_token == '*' ? get_double(b) : 1 / get_double(b)));
  if (left == nullptr || right == nullptr) return {};
  if (left == months_key && right != months_key)
    return operator_token == '+' ? apply_temporal_arithmetic(operator_token, b, a) : VariableValue();
  if (right == months_key) {
    const double months = std::clamp(get_double(b.front()), -1e5, 1e5) * (operator_token == '+' ? 1 : -1);
    if (left == duration_key || (operator_token != '+' && operator_token != '-')) return {};
    return make_temporal_value(left, left == right
                                         ? get_double(a.front()) + months
                                         : static_cast<double>(add_months(a.front(), static_cast<int>(months))));
  }
  const double sum = get_double(a.front()) + (operator_token == '+' ? get_double(b.front()) : -get_double(b.front()));
  if (operator_token == '+' && (left == duration_key || right == duration_key))
    return make_temporal_value(left == duration_key ? right : left, sum);
  if (operator_token == '-' && (left == right || right == duration_key))
    return make_temporal_value(left == right ? duration_key : left, sum);
  return {};
}

VariableValue apply_arithmetic(StringRef operator_token, const VariableValue& a, const VariableValue& b) {
  if (operator_token == "+" && a.is_string()) return get_string(a) + get_string(b);
  if (get_temporal_kind(a) != nullptr || get_temporal_kind(b) != nullptr)
    return apply_temporal_arithmetic(operator_token[0], a, b);
  if (!a.is_number() || !b.is_number()) return {};
  if (operator_token == "**") return make_number(std::pow(get_double(a), get_double(b)));
  switch (operator_token[0]) {
    case '+': return make_number(get_double(a) + get_double(b));
    case '-': return make_number(get_double(a) - get_double(b));
    case '*': return make_number(get_double(a) * get_double(b));
    case '/': return make_number(get_double(a) / get_double(b));
    default: return make_number(std::fmod(get_double(a), get_double(b)));
  }
}

bool is_comparison(StringRef name) { return std::string_view("=!<>").contains(name[0]); }
bool is_arithmetic(StringRef name) { return std::string_view("+-*/%").contains(name[0]); }

/// JUEL coerces both operands to a common type, and treats null as false or zero.
VariableValue apply_juel_operator(StringRef operator_token, VariableValue a, VariableValue b) {
  if (is_comparison(operator_token) && (a.is_null() || b.is_null()))
    return operator_token == "!=" ? a != b : (a == b && operator_token.ends_with('='));
  const bool needs_numbers = is_arithmetic(operator_token) || a.is_number() || b.is_number();
  const bool needs_booleans = a.is_boolean() || b.is_boolean();
  for (VariableValue* operand : {&a, &b}) {
    if (needs_numbers)
      *operand = operand->is_null() || is_empty_string(*operand) ? VariableValue(0) : parse_number(*operand);
    if (needs_booleans && operand->is_string()) *operand = to_lowercase(get_string(*operand)) == "true";
  }
  VariableValue result =
      is_comparison(operator_token) ? compare_values(operator_token, a, b) : apply_arithmetic(operator_token, a, b);
  if (a.is_null() || b.is_null() || result.is_null())
    throw IncidentError(fmt::format("'{}' does not fit its operands", operator_token));
  return result;
}

/// Returns the items of a variadic FEEL function, which accepts either one list or its items.
VariableValue::array_t spread_arguments(FunctionArguments values) {
  return values.size() == 1 && values[0].is_array() ? get_array(values[0])
                                                    : VariableValue::array_t(values.begin(), values.end());
}

VariableValue sum_values(const VariableValue::array_t& values) {
  const auto add = [](const VariableValue& a, const VariableValue& b) { return apply_arithmetic("+", a, b); };
  return values.empty() ? VariableValue() : std::accumulate(values.begin(), values.end(), VariableValue(0), add);
}

VariableValue find_extremum(StringRef operator_token, const VariableValue::array_t& values) {
  VariableValue best = values.empty() ? VariableValue() : values.front();
  for (const VariableValue& item : values) best = compare_values(operator_token, item, best).get<bool>() ? item : best;
  return best;
}

VariableValue concatenate_lists(FunctionArguments lists, bool is_deep) {
  VariableValue values = VariableValue::array();
  for (const VariableValue& list : lists) {
    if (!list.is_array()) {
      values.push_back(list);
      continue;
    }
    const VariableValue addition = is_deep ? concatenate_lists(get_array(list), true) : list;
    values.insert(values.end(), addition.begin(), addition.end());
  }
  return values;
}

VariableValue remove_duplicate_values(const VariableValue& list) {
  std::set<VariableValue> seen;
  VariableValue::array_t values;
  for (const VariableValue& item : get_array(list)) {
    if (seen.insert(item).second) values.push_back(item);
  }
  return values;
}

/// Returns the byte offset of each UTF-8 character of `text`, followed by its size.
std::vector<std::size_t> find_character_offsets(StringRef text) {
  std::vector<std::size_t> starts;
  for (std::size_t offset = 0; offset <= text.size(); ++offset) {
    if ((static_cast<unsigned char>(text[offset]) & 0xC0U) != 0x80) starts.push_back(offset);
  }
  return starts;
}

VariableValue extract_substring(FunctionArguments a) {
  const std::vector<std::size_t> starts = find_character_offsets(get_string(a[0]));
  const auto count = static_cast<double>(starts.size() - 1);
  const double first = std::clamp(get_double(a[1]) < 0 ? count + get_double(a[1]) : get_double(a[1]) - 1, 0.0, count);
  const auto begin = starts[static_cast<std::size_t>(first)];
  const auto end =
      starts[static_cast<std::size_t>(a.size() > 2 ? std::clamp(first + get_double(a[2]), first, count) : count)];
  return get_string(a[0]).substr(begin, end - begin);
}

Regex compile_regex(FunctionArguments a, std::size_t flags_index) {
  const std::string flags = a.size() > flags_index ? get_string(a[flags_index]) : "";
  return Regex("(?-ms)" + (flags.empty() ? "" : "(?" + flags + ')') + get_string(a[1]));
}

VariableValue split_by_regex(FunctionArguments a) {
  const std::string_view text = get_string(a[0]);
  VariableValue values = VariableValue::array();
  const auto* piece_begin = text.begin();
  for (const Regex::Match& separator : compile_regex(a, 2).find_all(text))
    values.push_back(std::string(std::exchange(piece_begin, separator.text.end()), separator.text.begin()));
  values.push_back(std::string(piece_begin, text.end()));
  return values;
}

VariableValue contains_item(const VariableValue& list, const VariableValue& item) {
  return std::ranges::contains(get_array(list), item);
}
VariableValue reduce_booleans(bool is_any, FunctionArguments a) {
  const VariableValue::array_t values = spread_arguments(a);
  if (std::ranges::contains(values, VariableValue(is_any))) return is_any;
  return std::ranges::all_of(values, &VariableValue::is_boolean) ? VariableValue(!is_any) : VariableValue();
}

VariableValue extract_substring_before(FunctionArguments a) {
  const std::size_t offset = get_string(a[0]).find(get_string(a[1]));
  return get_string(a[0]).substr(0, offset == std::string::npos ? 0 : offset);
}

VariableValue extract_substring_after(FunctionArguments a) {
  const std::size_t offset = get_string(a[0]).find(get_string(a[1]));
  return offset == std::string::npos ? "" : get_string(a[0]).substr(offset + get_string(a[1]).size());
}

VariableValue join_string_list(FunctionArguments a) {
  VariableValue::array_t items = get_array(a[0]);
  std::erase(items, VariableValue());
  return join_strings(items, a.size() > 1 ? get_string(a[1]) : "", get_string);
}

VariableValue append_items(FunctionArguments a) {
  VariableValue::array_t items = get_array(a[0]);
  items.append_range(a.subspan(1));
  return items;
}

VariableValue put_context_entry(FunctionArguments a) {
  auto context = a[0].get<VariableValue::object_t>();
  context[get_string(a[1])] = a[2];
  return context;
}

VariableValue merge_contexts(FunctionArguments a) {
  VariableValue merged = VariableValue::object();
  for (const VariableValue& context : spread_arguments(a)) merged.update(context);
  return merged;
}

VariableValue round_to_scale(FunctionArguments a) {
  const double scale = std::pow(10, get_double(a[1]));
  return make_number(std::nearbyint(get_double(make_number(get_double(a[0]) * scale))) / scale);
}

/// An implementation reports an argument of the wrong type by letting the JSON library's exception propagate.
struct BuiltinFunction {
  std::size_t min_arity;
  std::size_t max_arity;
  VariableValue (*implementation)(FunctionArguments);
};

constexpr std::size_t unbounded_arity = SIZE_MAX;

// clang-format off
const std::map<std::string, BuiltinFunction> builtin_functions{
    {"not", {1, 1, [](FunctionArguments a) -> VariableValue { return !a[0].get<bool>(); }}},
    {"in", {2, 2, [](FunctionArguments a) { return a[1].is_array() && !a[0].is_array() ? contains_item(a[1], a[0]) : compare_values("=", a[0], a[1]); }}},
    {"truth", {1, 1, [](FunctionArguments a) -> VariableValue { return a[0].is_string() ? to_lowercase(get_string(a[0])) == "true" : !a[0].is_null() && a[0].get<bool>(); }}},
    {"is defined", {1, 1, [](FunctionArguments a) -> VariableValue { return !a[0].is_null(); }}},
    {"is empty", {1, 1, [](FunctionArguments a) -> VariableValue { return get_array(a[0]).empty(); }}},
    {"empty", {1, 1, [](FunctionArguments a) -> VariableValue { return a[0].empty() || is_empty_string(a[0]); }}},
    {"is blank", {1, 1, [](FunctionArguments a) -> VariableValue { return boost::trim_copy(get_string(a[0])).empty(); }}},
    {"get or else", {2, 2, [](FunctionArguments a) { return a[a[0].is_null() ? 1 : 0]; }}},
    {"fromAi", {1, unbounded_arity, [](FunctionArguments a) { return a[0]; }}},
    {"string", {1, 1, [](FunctionArguments a) { return to_string_value(a[0]); }}},
    {"number", {1, 1, [](FunctionArguments a) { return parse_number(a[0]); }}},
    {"string length", {1, 1, [](FunctionArguments a) -> VariableValue { return find_character_offsets(get_string(a[0])).size() - 1; }}},
    {"size", {1, 1, [](FunctionArguments a) -> VariableValue { return get_array(a[0]).size(); }}},
    {"lower case", {1, 1, [](FunctionArguments a) -> VariableValue { return convert_case(get_string(a[0]), false); }}},
    {"upper case", {1, 1, [](FunctionArguments a) -> VariableValue { return convert_case(get_string(a[0]), true); }}},
    {"trim", {1, 1, [](FunctionArguments a) -> VariableValue { return boost::trim_copy(get_string(a[0])); }}},
    {"contains", {2, 2, [](FunctionArguments a) -> VariableValue { return get_string(a[0]).contains(get_string(a[1])); }}},
    {"holds", {2, 2, [](FunctionArguments a) { return a[0].is_array() ? contains_item(a[0], a[1]) : apply_function("contains", a, false); }}},
    {"starts with", {2, 2, [](FunctionArguments a) -> VariableValue { return get_string(a[0]).starts_with(get_string(a[1])); }}},
    {"ends with", {2, 2, [](FunctionArguments a) -> VariableValue { return get_string(a[0]).ends_with(get_string(a[1])); }}},
    {"substring", {2, 3, extract_substring}},
    {"substring before", {2, 2, extract_substring_before}},
    {"substring after", {2, 2, extract_substring_after}},
    {"matches", {2, 3, [](FunctionArguments a) -> VariableValue { return compile_regex(a, 2).is_found_in(get_string(a[0])); }}},
    {"replace", {3, 4, [](FunctionArguments a) -> VariableValue { return compile_regex(a, 3).replace_all(get_string(a[0]), get_string(a[2])); }}},
    {"split", {2, 2, split_by_regex}},
    {"string join", {1, 2, join_string_list}},
    {"list contains", {2, 2, [](FunctionArguments a) { return contains_item(a[0], a[1]); }}},
    {"count", {1, 1, [](FunctionArguments a) -> VariableValue { return get_array(a[0]).size(); }}},
    {"sum", {1, unbounded_arity, [](FunctionArguments a) { return sum_values(spread_arguments(a)); }}},
    {"mean", {1, unbounded_arity, [](FunctionArguments a) { return apply_arithmetic("/", sum_values(spread_arguments(a)), spread_arguments(a).size()); }}},
    {"min", {1, unbounded_arity, [](FunctionArguments a) { return find_extremum("<", spread_arguments(a)); }}},
    {"max", {1, unbounded_arity, [](FunctionArguments a) { return find_extremum(">", spread_arguments(a)); }}},
    {"any", {1, unbounded_arity, [](FunctionArguments a) { return reduce_booleans(true, a); }}},
    {"all", {1, unbounded_arity, [](FunctionArguments a) { return reduce_booleans(false, a); }}},
    {"append", {2, unbounded_arity, append_items}},
    {"concatenate", {1, unbounded_arity, [](FunctionArguments a) { return std::ranges::all_of(a, &VariableValue::is_array) ? concatenate_lists(a, false) : VariableValue(); }}},
    {"union", {1, unbounded_arity, [](FunctionArguments a) { return remove_duplicate_values(apply_function("concatenate", a, false)); }}},
    {"flatten", {1, 1, [](FunctionArguments a) { return concatenate_lists(get_array(a[0]), true); }}},
    {"distinct values", {1, 1, [](FunctionArguments a) { return remove_duplicate_values(a[0]); }}},
    {"reverse", {1, 1, [](FunctionArguments a) -> VariableValue { return VariableValue::array_t(get_array(a[0]).rbegin(), get_array(a[0]).rend()); }}},
    {"get value", {2, 2, [](FunctionArguments a) { return a[0].value(get_string(a[1]), VariableValue()); }}},
    {"context put", {3, 3, put_context_entry}},
    {"context merge", {1, unbounded_arity, merge_contexts}},
    {"abs", {1, 1, [](FunctionArguments a) { return make_number(std::abs(get_double(a[0]))); }}},
    {"floor", {1, 1, [](FunctionArguments a) { return make_number(std::floor(get_double(a[0]))); }}},
    {"ceiling", {1, 1, [](FunctionArguments a) { return make_number(std::ceil(get_double(a[0]))); }}},
    {"decimal", {2, 2, round_to_scale}},
    {"modulo", {2, 2, [](FunctionArguments a) { return make_number(get_double(a[0]) - (get_double(a[1]) * std::floor(get_double(a[0]) / get_double(a[1])))); }}},
    {"odd", {1, 1, [](FunctionArguments a) -> VariableValue { return std::abs(std::fmod(get_double(a[0]), 2)) == 1; }}},
    {"even", {1, 1, [](FunctionArguments a) -> VariableValue { return std::fmod(get_double(a[0]), 2) == 0; }}},
    {"duration", {1, 1, [](FunctionArguments a) { return to_duration_value(get_string(a[0])); }}},
    {"date", {1, 1, [](FunctionArguments a) { return to_timestamp_value(date_key, a[0]); }}},
    {"date and time", {1, 1, [](FunctionArguments a) { return to_timestamp_value(timestamp_key, a[0]); }}},
    {"now", {0, 0, nullptr}},
    {"today", {0, 0, nullptr}}};
// clang-format on

}  // namespace

VariableValue make_number(double value) {
  if (!std::isfinite(value)) return {};
  const bool is_integer = value == std::floor(value) && std::abs(value) < max_exact_integer;
  const double rounded = is_integer ? value : std::strtod(fmt::format("{:.15g}", value).c_str(), nullptr);
  if (rounded == std::floor(rounded) && std::abs(rounded) < max_exact_integer)
    return static_cast<std::int64_t>(rounded);
  return std::isfinite(rounded) ? VariableValue(rounded) : VariableValue();
}

const char* get_temporal_kind(const VariableValue& value) {
  if (!value.is_object() || value.size() != 1 || !value.front().is_number_integer()) return nullptr;
  if (std::abs(get_double(value.front())) >= max_exact_integer) return nullptr;
  for (const char* kind : {timestamp_key, date_key, duration_key, months_key}) {
    if (value.contains(kind)) return kind;
  }
  return nullptr;
}

bool is_builtin_function(StringRef name, std::size_t argument_count) {
  const auto found = builtin_functions.find(name);
  return found != builtin_functions.end() && argument_count >= found->second.min_arity &&
         argument_count <= found->second.max_arity;
}

VariableValue apply_function(StringRef name, FunctionArguments arguments, bool is_juel) {
  try {
    if (!is_comparison(name) && !is_arithmetic(name)) return builtin_functions.at(name).implementation(arguments);
    if (is_juel) return apply_juel_operator(name, arguments[0], arguments[1]);
    return is_comparison(name) ? compare_values(name, arguments[0], arguments[1])
                               : apply_arithmetic(name, arguments[0], arguments[1]);
  } catch (const VariableValue::exception&) {
    if (is_juel) throw IncidentError(fmt::format("'{}' does not fit its operands", name));
    return {};
  } catch (const IncidentError&) {
    throw;
  } catch (const UnsupportedError&) {
    throw;
  } catch (const std::runtime_error& error) {
    throw UnsupportedError(fmt::format("its regular expression cannot be used: {}", truncate_text(error.what(), 200)));
  }
}

}  // namespace cordon::bpmn
