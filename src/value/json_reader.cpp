#include <fmt/format.h>

#include <cmath>

#include "support/error.hpp"
#include "support/text.hpp"
#include "value/json.hpp"
#include "value/types.hpp"

namespace cordon::inline value {
namespace {

using Kind = Value::Kind;
using TypeKind = Type::Kind;

constexpr int max_nesting_depth = 256;

bool has_member_of_type(const Json& json, const char* key, Json::value_t kind) {
  return json.is_object() && json.contains(key) && json[key].type() == kind;
}

/// Returns whether `json` is a wildcard or a symbolic value that stands for a whole map or optional.
bool is_free_value(const Json& json, TypeKind type_kind) {
  if (!json.is_object() || (type_kind != TypeKind::Map && type_kind != TypeKind::Optional)) return false;
  if (json.value("handle", Json()) == symbolic_type_name && json.contains("number"))
    return type_kind == TypeKind::Map || json.contains("optional");
  return type_kind == TypeKind::Map && json == Json{{"any", true}};
}

bool is_long_double(const Type* type) {
  return type != nullptr && type->kind == TypeKind::Real && type->size > sizeof(double);
}

/// Returns the long double that is nearest to `digits`, if that is a decimal number in its range.
std::optional<Value> parse_long_double(const std::string& digits) {
  char* end = nullptr;
  const long double real = std::strtold(digits.c_str(), &end);
  const bool is_number =
      !digits.empty() && digits.find_first_not_of("0123456789+-.eE") == std::string::npos && *end == '\0';
  return is_number && std::isfinite(real) ? std::optional(Value::make_real(real)) : std::nullopt;
}

const Member* find_member(const Type* type, const std::string& name) {
  if (type == nullptr) return nullptr;
  const auto found = std::ranges::find(type->members, name, &Member::name);
  return found == type->members.end() ? nullptr : &*found;
}

class JsonValueReader {
 public:
  explicit JsonValueReader(const HandleReader& read_handle) : read_handle_(read_handle) {}

  Value read_value(const Json& json, const Type* type) const {
    const TypeKind type_kind = type == nullptr ? TypeKind::Computed : type->kind;
    if (!read_handle_ && is_free_value(json, type_kind)) return read_tagged_value(json, type).value_or(Value());
    if (type_kind == TypeKind::Optional && !json.is_null() && type->members[0].type->kind != TypeKind::Optional)
      return read_value(json, type->members[0].type);
    if (type_kind == TypeKind::Handle && read_handle_ && !json.is_null()) return read_handle_(json, *type);
    if (json.is_array()) return read_list(json, type);
    if (json.is_object()) return read_object(json, type);
    return convert_if_possible(read_scalar(json, type), type);
  }

 private:
  static Value convert_if_possible(Value value, const Type* type) {
    std::optional<Value> typed_value = type == nullptr ? std::nullopt : convert_value(value, *type);
    return typed_value ? *std::move(typed_value) : std::move(value);
  }

  static Value read_string(std::string text, const Type* type) {
    const TypeKind type_kind = type == nullptr ? TypeKind::String : type->kind;
    if (type_kind == TypeKind::Char && text.size() == 1)
      return {.kind = Kind::Char, .number = static_cast<unsigned char>(text[0])};
    if (type_kind == TypeKind::Enum && find_member(type, text) != nullptr) return {.kind = Kind::Symbol, .text = text};
    if (const std::optional<Value> real = is_long_double(type) ? parse_long_double(text) : std::nullopt) return *real;
    const std::map<std::string, long double> special_reals{
        {"NaN", NAN}, {"PositiveInfinity", INFINITY}, {"NegativeInfinity", -INFINITY}};
    return type_kind == TypeKind::Real && special_reals.contains(text) ? Value::make_real(special_reals.at(text))
                                                                       : Value::make_string(std::move(text));
  }

  static Value read_scalar(const Json& json, const Type* type) {
    if (json.is_null()) return Value::make_null();
    if (json.is_boolean()) return Value::make_bool(json.get<bool>());
    if (json.is_string()) return read_string(json.get<std::string>(), type);
    // The shortest digits of the double are those that were written, so 0.1 becomes 0.1L.
    if (json.is_number_float() && is_long_double(type)) return read_string(fmt::to_string(json.get<double>()), type);
    Integer number = json.is_number_unsigned() ? Integer{json.get<std::uint64_t>()} : 0;
    if (json.is_number_float()) {
      // JSON has one kind of number, so 2.0 is accepted as an integer.
      const double real = json.get<double>();
      if (type == nullptr || type->kind != TypeKind::Integer || real != std::trunc(real) || std::abs(real) > 0x1p53)
        return Value::make_real(real);
    }
    if (!json.is_number_unsigned()) number = json.get<std::int64_t>();
    if (type != nullptr && type->kind == TypeKind::Enum) return {.kind = Kind::Enum, .type = type, .number = number};
    return Value::make_integer(number);
  }

  Value read_list(const Json& json, const Type* type) const {
    const TypeKind type_kind = type == nullptr ? TypeKind::Struct : type->kind;
    const bool is_tuple = type_kind == TypeKind::Tuple && json.size() == type->members.size();
    const bool is_list = type_kind == TypeKind::Array || type_kind == TypeKind::Sequence ||
                         type_kind == TypeKind::Set || type_kind == TypeKind::Map || type_kind == TypeKind::Optional;
    Row items;
    for (const Json& item : json)
      items.push_back(
          read_value(item, is_tuple || is_list ? type->members[is_tuple ? items.size() : 0].type : nullptr));
    return build_collection(std::move(items), is_tuple || is_list ? type : nullptr);
  }

  static Value build_collection(Row items, const Type* type) {
    const TypeKind type_kind = type == nullptr ? TypeKind::Sequence : type->kind;
    const bool are_pairs = std::ranges::all_of(items, [](const Value& item) { return item.is(Kind::Tuple); });
    if (type_kind == TypeKind::Set || (type_kind == TypeKind::Map && are_pairs)) {
      Value collection = Value::make_collection(type_kind == TypeKind::Set ? Kind::Set : Kind::Map, items, type);
      if (collection.items.size() == items.size()) return collection;
    }
    return Value::make_collection(type_kind == TypeKind::Tuple ? Kind::Tuple : Kind::Sequence, std::move(items), type);
  }

  /// Reads a map from an object, as other languages write one. Its keys are strings or quoted numbers.
  Value read_map(const Json& json, const Type& type) const {
    const Type& pair_type = *type.members[0].type;
    Row items;
    for (const auto& [key, item] : json.items()) {
      const Json number = Json::parse(key, nullptr, false);
      const bool is_number = pair_type.members[0].type->kind == TypeKind::Integer && number.is_number();
      items.push_back(read_value(Json::array({is_number ? number : Json(key), item}), &pair_type));
    }
    return build_collection(std::move(items), &type);
  }

  /// Reads the tagged objects that to_json writes for values that JSON has no type for.
  std::optional<Value> read_tagged_value(const Json& json, const Type* type) const {
    using JsonType = Json::value_t;
    if (has_member_of_type(json, "bytes", JsonType::array) &&
        std::ranges::all_of(json["bytes"], &Json::is_number_unsigned)) {
      const auto bytes = json["bytes"].get<std::vector<unsigned char>>();
      return convert_if_possible(read_string({bytes.begin(), bytes.end()}, type), type);
    }
    if (type != nullptr && type->kind == TypeKind::Variant &&
        has_member_of_type(json, "index", JsonType::number_unsigned) && json["index"] < type->members.size() &&
        json.contains("value")) {
      const auto index = json["index"].get<std::size_t>();
      return Value{.kind = Kind::Variant,
                   .type = type,
                   .number = index,
                   .items = {read_value(json["value"], type->members[index].type)}};
    }
    if (read_handle_) return {};  // Only a model has the other forms, never an adapter.
    if (has_member_of_type(json, "any", JsonType::boolean)) return Value();
    if (has_member_of_type(json, "throws", JsonType::string))
      return Value{.kind = Kind::Thrown, .text = json["throws"]};
    if (has_member_of_type(json, "handle", JsonType::string) &&
        has_member_of_type(json, "number", JsonType::number_unsigned))
      return convert_if_possible(
          {.kind = Kind::Handle, .number = json["number"].get<std::uint64_t>(), .text = json["handle"]}, type);
    if (!has_member_of_type(json, "computed", JsonType::string) || !has_member_of_type(json, "args", JsonType::array))
      return {};
    const Type* arguments_type = type != nullptr && type->kind == TypeKind::Computed ? type->members[1].type : nullptr;
    return Value{.kind = Kind::Computed,
                 .type = type,
                 .text = json["computed"],
                 .items = read_value(json["args"], arguments_type).items};
  }

  Value read_object(const Json& json, const Type* type) const {
    const bool is_struct = type != nullptr && type->kind == TypeKind::Struct;
    const auto is_present = [&](const Member& member) { return json.contains(member.name); };
    if (is_struct && std::ranges::all_of(type->members, is_present)) {
      Value value{.kind = Kind::Struct, .type = type, .text = get_unqualified_name(type->name)};
      for (const Member& member : type->members)
        value.add_field(member.name, read_value(json[member.name], member.type));
      return value;
    }
    if (type != nullptr && type->kind == TypeKind::Map) return read_map(json, *type);
    if (std::optional<Value> tagged_value = read_tagged_value(json, type)) return *std::move(tagged_value);
    Value value{.kind = Kind::Struct};
    for (const auto& [name, item] : json.items()) value.add_field(name, read_value(item, nullptr));
    return value;
  }

  const HandleReader& read_handle_;
};

}  // namespace

Value value_from_json(const Json& json, const Type* type, const HandleReader& read_handle) {
  return JsonValueReader(read_handle).read_value(json, type);
}

Json parse_json(std::string_view text, const std::string& source_name) {
  const auto check_depth = [&](int depth, Json::parse_event_t event, Json& /*part*/) {
    if (depth > max_nesting_depth)
      throw Error(fmt::format("{} nests more than {} deep", source_name, max_nesting_depth));
    return event != Json::parse_event_t::object_end && event != Json::parse_event_t::array_end;
  };
  try {
    // A parser with a callback takes time quadratic in the length of an array, so this pass discards all values.
    if (std::ranges::count_if(text, [](char c) { return c == '[' || c == '{'; }) > max_nesting_depth)
      std::ignore = Json::parse(text, check_depth);
    return Json::parse(text);
  } catch (const Json::exception& error) {
    // The library prefixes its message with an identifier in brackets.
    const std::string_view message = error.what();
    throw Error(fmt::format("{} is not JSON: {}", source_name,
                            truncate_text(escape_unprintable(message.substr(message.find(']') + 2)), 300)));
  }
}

}  // namespace cordon::inline value
