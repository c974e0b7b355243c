#include "dsl/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "dsl/literals.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cordon::dsl {
namespace {

using enum SettingSpec::ValueType;

constexpr auto switch_specs = std::to_array<SettingSpec>({
    {"StateBound", Count},
    {"StepBound", Count},
    {"PathDepthBound", Count},
    {"StepsPerStateBound", Count},
    {"ExplorationErrorBound", Count},
    {"ExplorationTimeout", Count},
    {"MemoryBound", Count},
    {"StopAtError", Boolean},
    {"StepCounting", Text, "Actions, CallsAndReturns"},
    {"DefaultParameterExpansion", Text, "Product, Pairwise, Coverage"},
    {"DefaultParameterExpansionLimit", Count},
    {"RandomSeed", Count},
    {"ForExploration", Boolean},
    {"TestEnabled", Boolean},
    {"Description", Text},
    {"Group", Text},
    {"GeneratedTestFile", Text},
    {"GeneratedTestPath", Text},
    {"GeneratedTestNamespace", Text},
    {"TestCaseName", Text},
    {"ProceedControlTimeout", Count},
    {"QuiescenceTimeout", Count},
    {"PictureBound", Count},
    {"MaxTestLength", Count},
    {"TestGoal", Text, "Transitions, States, Actions, Requirements, Pairs"},
    {"TestFramework", Text, "Catch2, GoogleTest"},
    {"FlowSolver", Text, "NetworkSimplex, CostScaling"},
    {"LoopBound", Count},
    {"Tolerance", Number},
    {"Adapter", Text},
    {"AdapterHeader", Text},
    {"AdapterCommand", Text},
    {"StepTimeout", Number},
    {"RuleTimeout", Number},
    {"ShrinkTimeout", Count},
    {"WalkLength", Count},
    {"CoverageMemory", Count},
    {"Sources", Text},
    {"IncludePaths", Text},
    {"Libraries", Text},
    {"Defines", Text},
    // Spec Explorer's switches for .NET and for its solver are accepted and
    // ignored.
    {"CodeGenerationTimeout"},
    {"ConstraintSolverTimeout"},
    {"DepthFirst"},
    {"DisableAcceptingStateCheck"},
    {"DomainCheckComplexityBound"},
    {"DynamicTestStrategy"},
    {"DynamicTraversal"},
    {"EnableExplorationCleanup"},
    {"EnableUserTaskTrace"},
    {"ExperimentsBound"},
    {"GeneratedTestClass"},
    {"GenerateDynamicTest"},
    {"GenerateEventHandlers"},
    {"GenerateStaticTestMethods"},
    {"GenerateStaticTests"},
    {"KeepOutputParametersUnexpanded"},
    {"LogProbes"},
    {"ObservationBound"},
    {"RecommendedViews"},
    {"ReRuns"},
    {"StackDepth"},
    {"SuppressGeneratedTestLogging"},
    {"TestClassBase"},
    {"TestFailedExceptionType"},
    {"TestMethodReturnType"},
});

/// A switch of Spec Explorer that has no effect here, although it would change the graph or the tests.
struct UnsupportedSwitch {
  std::string_view name_prefix;  ///< It is in lower case, as is `value`.
  std::string_view value;        ///< Only this value makes a difference. It is empty if any value does.
  std::string_view hint;
};

constexpr auto unsupported_switches = std::to_array<UnsupportedSwitch>({
    {"defaultparameterexpansion", "none", "arguments are never symbolic, so their product is taken"},
    {"disableacceptingstatecheck", "true", "tests end only where the machine accepts"},
    {"experimentsbound", "", "limit 'cordon run --on-the-fly' with its options"},
    {"generatedynamictest", "true", "the tests are static; 'cordon run --on-the-fly' chooses steps as it runs"},
    {"onthefly", "", "configure 'cordon run --on-the-fly' with its options"},
    {"reruns", "", "each test runs once"},
});

/// Returns whether `name`, in lower case, is in one of Spec Explorer's families of switches: those for .NET attributes,
/// and those for on-the-fly tests.
bool is_in_switch_family(const std::string& name) {
  return name.starts_with("onthefly") ||
         (name.ends_with("attribute") && (name.starts_with("test") || name.starts_with("class")));
}

const SettingSpec* find_spec(std::span<const SettingSpec> specs, std::string_view name) {
  const auto spec = std::ranges::find(specs, to_lowercase(name),
                                      [](const SettingSpec& candidate) { return to_lowercase(candidate.name); });
  return spec == specs.end() ? nullptr : &*spec;
}

template <class T>
std::optional<T> parse_setting_number(std::string_view text) {
  T number{};
  const auto [parsed_end, error_code] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error_code == std::errc() && parsed_end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

/// Converts `raw_setting` to the type that `spec` gives, or throws an Error.
Value validate_setting(const SettingSpec& spec, const Setting& raw_setting) {
  const std::string text =
      raw_setting.value.is(Value::Kind::String) ? raw_setting.value.text : to_text(raw_setting.value);
  const std::string lowercase_text = to_lowercase(text);
  const auto make_error = [&](std::string_view expected, const std::string& hint = {}) {
    return Error(raw_setting.span, fmt::format("{} takes {}", spec.name, expected), hint);
  };
  if (spec.value_type == Boolean) {
    if (lowercase_text != "true" && lowercase_text != "false") throw make_error("true or false");
    return Value::make_bool(lowercase_text == "true");
  }
  if (lowercase_text == "none" || lowercase_text == "null") return Value::make_null();
  if (spec.value_type == Count) {
    const auto count = parse_setting_number<std::uint64_t>(text);
    if (!count) throw make_error("a whole number, 0 or more, or none");
    return Value::make_integer(*count);
  }
  if (spec.value_type == Number) {
    const auto number = parse_setting_number<double>(text);
    const bool is_in_range = number && *number >= 0 && *number < 1e300;
    if (!is_in_range) throw make_error("a number, 0 or more");
    return Value::make_real(*number);
  }
  const std::vector<std::string> choices = split_string(spec.choices, ",");
  const auto match = std::ranges::find(choices, lowercase_text, to_lowercase);
  if (!choices.empty() && match == choices.end())
    throw make_error(fmt::format("one of {}", spec.choices), suggest_name(text, choices));
  return Value::make_string(choices.empty() ? text : *match);
}

/// Returns false if `specs` has no setting named `name`.
bool try_add_setting(Settings& settings, std::span<const SettingSpec> specs, SourceRange name,
                     const Setting& raw_setting) {
  const SettingSpec* spec = find_spec(specs, name.get_text());
  if (spec == nullptr) return false;
  if (spec->value_type != Ignored)
    settings.entries.insert_or_assign(std::string(spec->name),
                                      Setting{validate_setting(*spec, raw_setting), raw_setting.span});
  return true;
}

std::vector<std::string> list_setting_names(std::span<const SettingSpec> specs) {
  std::vector<std::string> names;
  for (const SettingSpec& spec : specs) names.emplace_back(spec.name);
  return names;
}

/// Returns the value of a literal, or else the text of `value_node`, so that quotes are optional.
Setting read_raw_setting(const SyntaxNode& value_node) {
  const bool is_literal = value_node.is(SyntaxNode::Kind::Number) || value_node.is(SyntaxNode::Kind::String) ||
                          value_node.is(SyntaxNode::Kind::VerbatimString);
  return {is_literal ? parse_literal(value_node) : Value::make_string(std::string(value_node.get_text())),
          value_node.span};
}

}  // namespace

const Setting* Settings::find(std::string_view name) const {
  const auto found = entries.find(name);
  return found == entries.end() ? nullptr : &found->second;
}

std::uint64_t Settings::get_count(std::string_view name, std::uint64_t default_value) const {
  const Setting* setting = find(name);
  if (setting == nullptr) return default_value;
  return setting->value.is(Value::Kind::Null) ? unlimited : static_cast<std::uint64_t>(setting->value.number);
}

bool Settings::get_bool(std::string_view name, bool default_value) const {
  const Setting* setting = find(name);
  return setting == nullptr ? default_value : setting->value.number != 0;
}

std::string Settings::get_text(std::string_view name, std::string default_value) const {
  const Setting* setting = find(name);
  if (setting == nullptr || setting->value.text.empty()) return default_value;
  return setting->value.text;
}

double Settings::get_number(std::string_view name, double default_value) const {
  const Setting* setting = find(name);
  return setting == nullptr ? default_value : static_cast<double>(setting->value.real);
}

void Settings::override_with(const Settings& other) {
  for (const auto& [name, setting] : other.entries) entries.insert_or_assign(name, setting);
}

void add_switch(Settings& settings, SourceRange name, const Setting& raw_setting) {
  if (is_in_switch_family(to_lowercase(name.get_text())) || try_add_setting(settings, switch_specs, name, raw_setting))
    return;
  throw Error(name, fmt::format("no switch is named '{}'", name.get_text()),
              suggest_name(name.get_text(), list_setting_names(switch_specs)));
}

bool is_spec_explorer_switch(std::string_view name) {
  const SettingSpec* spec = find_spec(switch_specs, name);
  return spec == nullptr ? is_in_switch_family(to_lowercase(name)) : spec->value_type == Ignored;
}

void warn_about_unsupported_switch(SourceRange name, const Setting& raw_setting, Warnings& warnings) {
  const std::string lowercase_name = to_lowercase(name.get_text());
  for (const auto& [name_prefix, value, hint] : unsupported_switches) {
    const bool is_match = value.empty()
                              ? lowercase_name.starts_with(name_prefix)
                              : lowercase_name == name_prefix && to_lowercase(raw_setting.value.text) == value;
    if (is_match)
      warnings.add(name, fmt::format("{} = {} has no effect", name.get_text(), raw_setting.span.get_text()), hint);
  }
}

void warn_about_unsupported_switches(const SyntaxNode& file, Warnings& warnings) {
  for (const SyntaxNode& definition : file.children) {
    for (const SyntaxNode* setting : definition.find_all(SyntaxNode::Kind::Setting))
      warn_about_unsupported_switch((*setting)[0].span, read_raw_setting((*setting)[1]), warnings);
  }
}

Settings read_switches(const SyntaxNode& parent) {
  Settings switches;
  for (const SyntaxNode* setting : parent.find_all(SyntaxNode::Kind::Setting))
    add_switch(switches, (*setting)[0].span, read_raw_setting((*setting)[1]));
  return switches;
}

Settings read_construct_options(const SyntaxNode& construct, std::span<const SettingSpec> specs) {
  Settings options;
  for (const SyntaxNode* setting : construct.find_all(SyntaxNode::Kind::Setting)) {
    const SourceRange name = (*setting)[0].span;
    if (try_add_setting(options, specs, name, read_raw_setting((*setting)[1]))) continue;
    const std::vector<std::string> names = list_setting_names(specs);
    throw Error(
        name, fmt::format("no option is named '{}'", name.get_text()),
        suggest_name(name.get_text(), names, "this construct has " + (names.empty() ? "none" : join_strings(names))));
  }
  return options;
}

}  // namespace cordon::dsl
