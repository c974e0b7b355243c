#pragma once

#include <deque>
#include <map>
#include <optional>

#include "dsl/syntax.hpp"
#include "graph/models.hpp"

namespace cordon::dsl {

/// Holds the types that a script can name: those of C#, and those that its models describe.
class TypeTable {
 public:
  explicit TypeTable(const Models& models);

  /// Returns the type of a TypeName node, or null if it is unknown. Values of an unknown type are not checked.
  const Type* resolve_type(const SyntaxNode& type_name);
  /// Returns the built-in type, enum, struct or handle called `qualified_name`, or null.
  const Type* find_type(std::string_view qualified_name) const;
  /// Does the same, but ignores the enums that no field or parameter uses.
  const Type* find_used_type(std::string_view qualified_name) const;
  const Type* declare_handle(const std::string& name);
  std::vector<const Type*> list_used_enums() const;
  std::vector<const Type*> list_unused_enums() const;
  std::vector<std::string> list_type_names() const;

 private:
  void register_type(const Type* type);
  const Type* intern_container(Type::Kind kind, const char* name, const std::vector<const Type*>& elements);

  std::multimap<std::string, const Type*> types_by_name_;         ///< The key is the unqualified name.
  std::multimap<std::string, const Type*> unused_enums_by_name_;  ///< No field or parameter has these types.
  std::deque<Type> types_;
  std::deque<std::vector<Member>> members_;
  std::deque<std::string> names_;
  std::map<std::pair<Type::Kind, std::vector<const Type*>>, const Type*> containers_;
};

/// Returns the kind of container for a name such as `Sequence` or `SetContainer`.
std::optional<Type::Kind> find_container_kind(std::string_view name);

/// Returns whether the TypeName node `type_name` is a valid spelling of the model's `type`.
bool matches_type(const SyntaxNode& type_name, const Type& type);

}  // namespace cordon::dsl
