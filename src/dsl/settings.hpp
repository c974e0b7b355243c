#pragma once

#include <map>
#include <optional>

#include "dsl/syntax.hpp"
#include "support/diagnostic.hpp"
#include "value/value.hpp"

namespace cordon::dsl {

/// Describes a switch, or an option of a construct.
struct SettingSpec {
  enum class ValueType : std::uint8_t { Count, Boolean, Text, Number, Ignored };

  std::string_view name;
  ValueType value_type = ValueType::Ignored;
  std::string_view choices = {};  ///< If this comma-separated list is not empty, a Text must be in it.
};

struct Setting {
  Value value;  ///< It is Null for `none`.
  SourceRange span;
};

/// Holds switches, or the options of a construct, by their canonical names.
struct Settings {
  static constexpr std::uint64_t unlimited = UINT64_MAX;

  const Setting* find(std::string_view name) const;
  /// Returns `unlimited` for `none`.
  std::uint64_t get_count(std::string_view name, std::uint64_t default_value = unlimited) const;
  bool get_bool(std::string_view name, bool default_value) const;
  /// Returns `default_value` also for `none` and for an empty string.
  std::string get_text(std::string_view name, std::string default_value = {}) const;
  double get_number(std::string_view name, double default_value) const;
  /// Adds the settings of `other`, which replace those with the same names.
  void override_with(const Settings& other);

  std::map<std::string, Setting, std::less<>> entries;
};

/// Validates the switch `name`, ignoring case, and adds it to `settings` unless it has no effect. Throws an Error if
/// there is no such switch, or if `raw_setting` is not a value for it.
void add_switch(Settings& settings, SourceRange name, const Setting& raw_setting);

/// Returns whether `name` is a switch that only Spec Explorer uses.
bool is_spec_explorer_switch(std::string_view name);

/// Warns if the switch `name` has no effect, although it would change Spec Explorer's graph or tests.
void warn_about_unsupported_switch(SourceRange name, const Setting& raw_setting, Warnings& warnings);
/// Does the same for each switch of the configs and machines in the Script node `file`.
void warn_about_unsupported_switches(const SyntaxNode& file, Warnings& warnings);

/// Reads the Setting children of a Config or Machine node. Throws as `add_switch` does.
Settings read_switches(const SyntaxNode& parent);

/// Reads the Setting children of a Construct node. Throws an Error for an option that `specs` does not allow.
Settings read_construct_options(const SyntaxNode& construct, std::span<const SettingSpec> specs);

}  // namespace cordon::dsl
