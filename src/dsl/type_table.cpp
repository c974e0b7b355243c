#include "dsl/type_table.hpp"

#include <algorithm>
#include <ranges>

#include "support/text.hpp"
#include "value/types.hpp"

namespace cordon::dsl {
namespace {

using TypeKind = Type::Kind;

struct BuiltInType {
  std::string_view keyword;
  std::string_view system_name;
  Type type;
};

constexpr Type make_integer_type(const char* name, std::size_t size, bool is_signed) {
  return {.kind = TypeKind::Integer, .name = name, .size = size, .is_signed = is_signed};
}

constexpr std::array built_in_types{
    BuiltInType{"bool", "Boolean", {.kind = TypeKind::Bool, .name = "bool", .size = 1}},
    BuiltInType{"char", "Char", {.kind = TypeKind::Char, .name = "char", .size = 1, .is_signed = true}},
    BuiltInType{"sbyte", "SByte", make_integer_type("signed char", 1, true)},
    BuiltInType{"byte", "Byte", make_integer_type("unsigned char", 1, false)},
    BuiltInType{"short", "Int16", make_integer_type("short", 2, true)},
    BuiltInType{"ushort", "UInt16", make_integer_type("unsigned short", 2, false)},
    BuiltInType{"int", "Int32", make_integer_type("int", 4, true)},
    BuiltInType{"uint", "UInt32", make_integer_type("unsigned", 4, false)},
    BuiltInType{"long", "Int64", make_integer_type("long", 8, true)},
    BuiltInType{"ulong", "UInt64", make_integer_type("unsigned long", 8, false)},
    BuiltInType{"float", "Single", {.kind = TypeKind::Real, .name = "float", .size = 4}},
    BuiltInType{"double", "Double", {.kind = TypeKind::Real, .name = "double", .size = 8}},
    BuiltInType{"string", "String", {.kind = TypeKind::String, .name = "std::string", .is_nullable = true}},
};

const Type* find_built_in_type(std::string_view name) {
  const auto* const found = std::ranges::find_if(
      built_in_types, [&](const BuiltInType& entry) { return entry.keyword == name || entry.system_name == name; });
  return found == built_in_types.end() ? nullptr : &found->type;
}

std::span<const SyntaxNode> get_type_arguments(const SyntaxNode& type_name) {
  const SyntaxNode* arguments = type_name.find(SyntaxNode::Kind::TypeArguments);
  return arguments == nullptr ? std::span<const SyntaxNode>() : arguments->children;
}

using TypesByName = std::multimap<std::string, const Type*>;

bool has_qualified_name(const Type& type, std::string_view qualified_name) {
  return ('.' + join_strings(split_string(type.name, ":"), ".")).ends_with('.' + std::string(qualified_name));
}

/// Returns the type that has `qualified_name`, or else the first that has its last part, or null.
const Type* find_by_name(const TypesByName& types, std::string_view qualified_name) {
  const auto [first, last] = types.equal_range(get_unqualified_name(qualified_name));
  if (first == last) return nullptr;
  const auto exact =
      std::find_if(first, last, [&](const auto& entry) { return has_qualified_name(*entry.second, qualified_name); });
  return (exact == last ? first : exact)->second;
}

bool contains_type(const TypesByName& types, const Type& type) {
  const auto [first, last] = types.equal_range(get_unqualified_name(type.name));
  return std::any_of(first, last, [&](const auto& entry) { return is_same_type(*entry.second, type); });
}

/// Matches `type_name` with only its first `suffix_count` suffixes, each of which is `?` or `[]`.
bool matches_type(const SyntaxNode& type_name, std::size_t suffix_count, const Type& type) {
  const TypeKind kind = type.kind == TypeKind::Array ? TypeKind::Sequence : type.kind;
  if (suffix_count > 0) {
    const bool is_optional = type_name.find_all(SyntaxNode::Kind::Token)[suffix_count - 1]->get_text() == "?";
    return kind == (is_optional ? TypeKind::Optional : TypeKind::Sequence) &&
           matches_type(type_name, suffix_count - 1, *type.members[0].type);
  }
  const std::string name = type_name[0].children.back().get_name();
  if (name == "object" || name == "var" || kind == TypeKind::Computed) return true;
  // In C#, strings, collections and objects are nullable without a `?`.
  const Type* built_in_type = find_built_in_type(name);
  if (kind == TypeKind::Optional && name != "Nullable" && (built_in_type == nullptr || built_in_type->is_nullable)) {
    return matches_type(type_name, 0, *type.members[0].type);
  }
  if (built_in_type != nullptr) return get_cord_type_name(*built_in_type) == get_cord_type_name(type);
  if (find_container_kind(name) != kind) return name == get_unqualified_name(type.name);
  const std::span<const Member> members = (kind == TypeKind::Map ? *type.members[0].type : type).members;
  return std::ranges::equal(
      get_type_arguments(type_name), members,
      [](const SyntaxNode& argument, const Member& member) { return matches_type(argument, *member.type); });
}

}  // namespace

std::optional<Type::Kind> find_container_kind(std::string_view name) {
  if (name.ends_with("Container")) name.remove_suffix(std::strlen("Container"));
  if (name == "Sequence" || name == "List" || name == "IList" || name == "IEnumerable") return TypeKind::Sequence;
  if (name == "Set" || name == "HashSet") return TypeKind::Set;
  if (name == "Map" || name == "Dictionary") return TypeKind::Map;
  if (name == "Tuple" || name == "Pair" || name == "KeyValuePair") return TypeKind::Tuple;
  if (name == "Nullable") return TypeKind::Optional;
  if (name == "Variant") return TypeKind::Variant;
  return {};
}

bool matches_type(const SyntaxNode& type_name, const Type& type) {
  return matches_type(type_name, type_name.find_all(SyntaxNode::Kind::Token).size(), type);
}

TypeTable::TypeTable(const Models& models) {
  for (const auto& model : models) {
    const ModelDescription& description = model->get_description();
    register_type(description.state_type);
    for (const ModelDescription::Property& property : description.properties) register_type(property.type);
    for (const ModelDescription::Rule& rule : description.rules) {
      register_type(rule.result_type);
      for (const ModelDescription::Parameter& parameter : rule.parameters) register_type(parameter.type);
    }
  }
  for (const auto& model : models) {
    for (const Type* type : model->get_description().enums) {
      if (*type->name != '\0' && !contains_type(types_by_name_, *type) && !contains_type(unused_enums_by_name_, *type))
        unused_enums_by_name_.emplace(get_unqualified_name(type->name), type);
    }
  }
}

void TypeTable::register_type(const Type* type) {
  if (type == nullptr || (type->kind == TypeKind::Enum && *type->name == '\0')) return;
  if (type->kind == TypeKind::Enum || type->kind == TypeKind::Struct || type->kind == TypeKind::Handle) {
    if (contains_type(types_by_name_, *type)) return;
    types_by_name_.emplace(get_unqualified_name(type->name), type);
  }
  for (const Member& member : type->members) register_type(member.type);
}

const Type* TypeTable::find_used_type(std::string_view qualified_name) const {
  const Type* type = find_by_name(types_by_name_, qualified_name);
  return type != nullptr ? type : find_built_in_type(get_unqualified_name(qualified_name));
}

const Type* TypeTable::find_type(std::string_view qualified_name) const {
  const Type* used_type = find_used_type(qualified_name);
  const Type* unused_enum = find_by_name(unused_enums_by_name_, qualified_name);
  if (used_type == nullptr || unused_enum == nullptr) return used_type == nullptr ? unused_enum : used_type;
  // Only a qualifier that fits the unused enum alone selects it.
  const bool is_selected = qualified_name.contains('.') && has_qualified_name(*unused_enum, qualified_name) &&
                           !has_qualified_name(*used_type, qualified_name);
  return is_selected ? unused_enum : used_type;
}

const Type* TypeTable::declare_handle(const std::string& name) {
  if (!types_by_name_.contains(name))
    register_type(&types_.emplace_back(TypeKind::Handle, names_.emplace_back(name).c_str()));
  return find_type(name);
}

const Type* TypeTable::intern_container(TypeKind kind, const char* name, const std::vector<const Type*>& elements) {
  if (elements.empty() || std::ranges::contains(elements, nullptr)) return nullptr;
  const Type*& cached = containers_[{kind, elements}];
  if (cached == nullptr) {
    std::vector<Member>& members = members_.emplace_back();
    for (const Type* element : elements) members.push_back({.type = element});
    cached = &types_.emplace_back(Type{.kind = kind, .name = name, .members = members});
  }
  return cached;
}

const Type* TypeTable::resolve_type(const SyntaxNode& type_name) {
  std::vector<const Type*> elements;
  for (const SyntaxNode& argument : get_type_arguments(type_name)) elements.push_back(resolve_type(argument));
  const std::optional<TypeKind> kind = find_container_kind(type_name[0].children.back().get_name());
  const Type* type = elements.empty() ? find_type(type_name[0].get_name()) : nullptr;
  if (kind == TypeKind::Tuple && type == nullptr) type = intern_container(*kind, "std::tuple", elements);
  if (kind == TypeKind::Variant && type == nullptr) type = intern_container(*kind, "std::variant", elements);
  if (kind == TypeKind::Map && elements.size() == 2) {
    type = intern_container(*kind, "std::map", {intern_container(TypeKind::Tuple, "std::tuple", elements)});
  }
  if (kind == TypeKind::Sequence && elements.size() == 1) type = intern_container(*kind, "std::vector", elements);
  if (kind == TypeKind::Set && elements.size() == 1) type = intern_container(*kind, "std::set", elements);
  if (kind == TypeKind::Optional && elements.size() == 1) type = intern_container(*kind, "std::optional", elements);
  for (const SyntaxNode* suffix : type_name.find_all(SyntaxNode::Kind::Token)) {
    type = suffix->get_text() == "?" ? intern_container(TypeKind::Optional, "std::optional", {type})
                                     : intern_container(TypeKind::Sequence, "std::vector", {type});
  }
  return type;
}

std::vector<const Type*> TypeTable::list_unused_enums() const {
  return unused_enums_by_name_ | std::views::values | std::ranges::to<std::vector>();
}

std::vector<const Type*> TypeTable::list_used_enums() const {
  std::vector<const Type*> found;
  for (const auto& [name, type] : types_by_name_) {
    if (type->kind == TypeKind::Enum) found.push_back(type);
  }
  return found;
}

std::vector<std::string> TypeTable::list_type_names() const {
  std::vector<std::string> names;
  names.reserve(built_in_types.size() + types_by_name_.size());
  for (const BuiltInType& entry : built_in_types) names.emplace_back(entry.keyword);
  for (const auto& [name, type] : types_by_name_) names.push_back(name);
  names.append_range(unused_enums_by_name_ | std::views::keys);
  return names;
}

}  // namespace cordon::dsl
