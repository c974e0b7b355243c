#include "dsl/symbol_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/error.hpp"
#include "support/text.hpp"
#include "value/types.hpp"

namespace cordon::dsl {
namespace {

std::vector<Member> list_fields_and_probes(const ModelDescription& model) {
  std::vector<Member> members(model.state_type->members.begin(), model.state_type->members.end());
  for (const ModelDescription::Property& property : model.properties) {
    if (property.role == ModelDescription::Role::Probe) members.push_back({property.name, property.type});
  }
  return members;
}

std::vector<Value> find_enumerators(const std::vector<const Type*>& enums, const std::string& name) {
  std::vector<Value> found;
  for (const Type* type : enums) {
    if (auto constant = convert_value({.kind = Value::Kind::Symbol, .text = name}, *type)) found.push_back(*constant);
  }
  return found;
}

}  // namespace

const Variable& SymbolTable::create_variable(std::string name, const Type* type, SourceRange span) {
  return variables_.emplace_back(static_cast<std::uint32_t>(variables_.size()), std::move(name), type, span);
}

std::optional<Expr> SymbolTable::find_state_field(const std::string& qualifier, const std::string& name,
                                                  SourceRange location) const {
  std::vector<Expr> found;
  std::vector<std::string> owners;
  for (std::size_t model = 0; model < module_model_count; ++model) {
    for (const Member& member : list_fields_and_probes(models[model]->get_description())) {
      if (member.name != name) continue;
      found.push_back(
          {.op = Expr::Op::State, .span = location, .name = name, .type = member.type, .model_index = model});
      owners.push_back(get_unqualified_name(models[model]->get_description().name));
      if (owners.back() == qualifier) return found.back();
      break;
    }
  }
  if (const auto own = std::ranges::find(found, enclosing_model.value_or(SIZE_MAX), &Expr::model_index);
      own != found.end())
    return *own;
  if (found.size() > 1) {
    throw Error(location, fmt::format("several models have '{}': {}", name, join_strings(owners)),
                fmt::format("name one, as in '{}.{}'", owners.front(), name));
  }
  return found.empty() ? std::nullopt : std::optional(found.front());
}

std::vector<Value> SymbolTable::find_enum_constants(const std::string& name) const {
  const std::vector<Value> found = find_enumerators(types.list_used_enums(), name);
  return found.empty() ? find_enumerators(types.list_unused_enums(), name) : found;
}

std::vector<std::string> SymbolTable::list_state_field_names() const {
  std::vector<std::string> names;
  for (const auto& model : models) {
    for (const Member& member : list_fields_and_probes(model->get_description())) names.emplace_back(member.name);
  }
  return names;
}

}  // namespace cordon::dsl
