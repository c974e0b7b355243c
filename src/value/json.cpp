#include "value/json.hpp"

#include <boost/locale/utf.hpp>
#include <charconv>
#include <cmath>

#include "support/text.hpp"

namespace cordon::inline value {
namespace {

using enum Value::Kind;

Json integer_to_json(Integer number) {
  return number < 0 ? Json(static_cast<std::int64_t>(number)) : Json(static_cast<std::uint64_t>(number));
}

Json string_to_json(const std::string& text) {
  namespace utf = boost::locale::utf;
  for (auto it = text.begin(); it != text.end();) {
    const utf::code_point code = utf::utf_traits<char>::decode(it, text.end());
    if (code == utf::illegal || code == utf::incomplete)
      return {{"bytes", std::vector<unsigned char>(text.begin(), text.end())}};
  }
  return text;
}

/// JSON readers hold a number as a double, so a long double that would not read back is a string of its digits. With
/// `may_round`, only one beyond the range of double is.
Json real_to_json(const Value& value, bool may_round) {
  if (!std::isfinite(value.real)) return get_unqualified_name(to_text(value));
  Json number = static_cast<double>(value.real);
  const bool is_long = value.type == nullptr ? std::isinf(number.get<double>()) : value.type->size > sizeof(double);
  if (!is_long) return Json::parse(format_real_digits(value));
  if (std::isnormal(number.get<double>()) && may_round) return number;
  if (std::isfinite(number.get<double>()) && value_from_json(number, value.type) == value) return number;
  std::array<char, 64> digits{};
  return std::string(digits.begin(), std::to_chars(digits.begin(), digits.end(), value.real).ptr);
}

Json handle_to_json(const Value& handle) {
  Json json{{"handle", handle.text}, {"number", integer_to_json(handle.number)}};
  if (handle.type != nullptr && handle.type->kind == Type::Kind::Optional) json["optional"] = true;
  return json;
}

Json row_to_json(const Row& values, const HandleWriter& write_handle = {}) {
  Json list = Json::array();
  for (const Value& value : values) list.push_back(to_json(value, write_handle));
  return list;
}

}  // namespace

Json to_json(const Value& value, const HandleWriter& write_handle) {
  switch (value.kind) {
    case Any: return {{"any", true}};
    case Null: return nullptr;
    case Bool: return value.number != 0;
    case Int: return integer_to_json(value.number);
    case Char: return string_to_json(std::string(1, static_cast<char>(value.number)));
    case Enum:
      return find_enumerator_name(value) == nullptr ? integer_to_json(value.number) : Json(find_enumerator_name(value));
    case Real: return real_to_json(value, static_cast<bool>(write_handle));
    case String: return string_to_json(value.text);
    case Symbol: return get_unqualified_name(value.text);
    case Handle: return write_handle ? write_handle(value) : handle_to_json(value);
    case Thrown: return {{"throws", value.text}};
    case Variant: return {{"index", integer_to_json(value.number)}, {"value", to_json(value.items[0], write_handle)}};
    case Computed: return {{"computed", value.text}, {"args", row_to_json(value.items)}};
    case Struct: break;
    default: return row_to_json(value.items, write_handle);
  }
  Json object = Json::object();
  for (std::size_t i = 0; i < value.items.size(); ++i) {
    const bool is_named = !value.fields.empty() && !value.fields[i].empty();
    object[is_named ? value.fields[i] : std::to_string(i)] = to_json(value.items[i], write_handle);
  }
  return object;
}

std::string serialize_json(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace cordon::inline value
