#include "app/adapter_builder.hpp"

#include <fmt/format.h>

#include <cordon/abi/driver.hpp>

#include "formats/cpp/glue_writer.hpp"
#include "formats/suite/suite_formats.hpp"
#include "model/build_cache.hpp"
#include "model/module.hpp"
#include "model/precompiled_header.hpp"
#include "process/subprocess.hpp"
#include "run/adapters/adapter_factory.hpp"
#include "support/content_hash.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace cordon::app {

using conformance::AdapterInterface;
using dsl::Setting;

namespace {

using ValueKind = Value::Kind;
using TypeKind = Type::Kind;

/// Returns the type of `value` as a C++ literal, or null if it has no literal. It serves parameters that neither a
/// model nor a script declares.
const Type* infer_literal_type(const Value& value) {
  static const std::map<ValueKind, Type> types{
      {ValueKind::Bool, {.kind = TypeKind::Bool, .name = "bool", .size = 1}},
      {ValueKind::Char, {.kind = TypeKind::Char, .name = "char", .size = 1}},
      {ValueKind::Int, {.kind = TypeKind::Integer, .name = "std::int64_t", .size = 8, .is_signed = true}},
      {ValueKind::Real, {.kind = TypeKind::Real, .name = "double", .size = sizeof(double)}},
      {ValueKind::String, {.kind = TypeKind::String, .name = "std::string"}}};
  return types.contains(value.kind) ? &types.at(value.kind) : nullptr;
}

bool needs_type_inference(const Action& action) {
  const bool has_unknown_result =
      action.has_result && (action.result_type == nullptr || action.result_type->kind == TypeKind::Computed);
  return has_unknown_result || std::ranges::contains(action.parameters, nullptr, &Parameter::type);
}

void infer_types_from_label(const Label& label, AdapterInterface& adapter_interface) {
  Action& method = adapter_interface.methods[label.action->id];
  adapter_interface.is_used[method.id] = true;
  for (std::size_t i = 0; i < method.parameters.size(); ++i) {
    const Type*& type = method.parameters[i].type;
    if (type == nullptr) type = infer_literal_type(label.slots[method.get_event_slot(i)]);
  }
  if (method.has_result && method.result_type == nullptr) method.result_type = infer_literal_type(label.get_result());
  const Value& result = label.get_result();
  if (!result.is(ValueKind::Computed) ||
      std::ranges::contains(adapter_interface.get_functions(), result.text, &Action::name))
    return;
  Action function{.id = static_cast<std::uint32_t>(adapter_interface.methods.size()),
                  .name = result.text,
                  .has_result = true,
                  .result_type = &AdapterInterface::computed_type};
  for (const Member& argument : label.action->result_type->members[1].type->members)
    function.parameters.push_back({"", argument.type});
  adapter_interface.methods.push_back(std::move(function));
}

std::vector<fs::path> expand_file_pattern(const Setting& setting, const std::string& pattern) {
  const fs::path path = resolve_setting_path(setting, pattern);
  std::vector<fs::path> files = expand_glob(path);
  if (files.empty())
    throw Error(setting.span, fmt::format("there is no file '{}'", path.string()),
                "paths are relative to the script, with commas between them");
  return files;
}

/// Returns the path of a file in the cache that is named `name` and contains `text`.
fs::path write_cached_file(const std::string& name, std::string_view text) {
  fs::path file = model::get_cache_directory() / compute_hash(text) / name;
  fs::create_directories(file.parent_path());
  if (compute_file_hash(file) != compute_hash(text)) write_file(file, text);
  return file;
}

/// Returns a linker script that exports only the entry points of the glue. The names of the system under test then
/// cannot clash with those of Cordon, and the module can be unloaded.
std::string make_version_script(bool has_coverage) {
  std::vector<std::string> symbols{driver_entry_symbol, assertion_entry_symbol};
  if (has_coverage) symbols.emplace_back(dump_counters_symbol);
  return fmt::format("{{ global: {}; local: *; }};\n", join_strings(symbols, "; "));
}

void add_libraries(const Setting& setting, model::CompileCommand& link_command) {
  for (const std::string& library : split_string(setting.value.text, ",;")) {
    const bool is_file = library.contains('/') || library.ends_with(".a") || library.contains(".so");
    if (library.starts_with('-') || !is_file) {
      link_command.trailing_flags.append_range(split_command_line(library.starts_with('-') ? library : "-l" + library));
      continue;
    }
    for (const fs::path& file : expand_file_pattern(setting, library)) {
      link_command.inputs.push_back(file);
      link_command.trailing_flags.insert(link_command.trailing_flags.end(),
                                         {"-Xlinker", "-rpath", "-Xlinker", fs::absolute(file).parent_path()});
    }
  }
}

/// Returns adapter.cpp, if `directory` has one, and the files that the switch Sources names.
std::vector<fs::path> list_system_sources(const fs::path& directory, const dsl::Settings& switches) {
  std::vector<fs::path> sources;
  if (fs::exists(directory / "adapter.cpp")) sources.push_back(directory / "adapter.cpp");
  if (const Setting* setting = switches.find("Sources")) {
    for (const std::string& pattern : split_string(setting->value.text, ",;"))
      sources.append_range(expand_file_pattern(*setting, pattern));
  }
  return sources;
}

std::vector<std::string> make_compile_flags(const Project& project, const fs::path& directory, const fs::path& source) {
  const bool is_c = source.extension() == ".c";
  std::vector<std::string> flags{"-O2", "-pipe", "-fPIC", "-Wfatal-errors", "-I" + directory.string()};
  if (!is_c) {
    const fs::path support_header = write_cached_file(formats::support_header_name, formats::get_support_header());
    flags.insert(flags.end(), {"-std=c++20", "-I", model::get_header_directory(), "-I", support_header.parent_path()});
  }
  flags.append_range(split_command_line(get_environment_variable(is_c ? "CFLAGS" : "CXXFLAGS")));
  flags.append_range(project.compile_flags);
  return flags;
}

/// Returns whether the object or library `file` has the symbol of the class that every assertion of Catch2 uses.
bool uses_catch2(const fs::path& file) { return read_file(file).contains("_ZN5Catch16AssertionHandler"); }

void add_catch2_session(const Project& project, const fs::path& directory, model::CompileCommand& link_command) {
  const fs::path source = write_cached_file("catch2_session.cpp", "#include <cordon/detail/catch2_session.hpp>\n");
  // Catch2 2 takes four times as long to compile with optimisation.
  const fs::path object = model::build_cached({"the Catch2 session of the adapter",
                                               model::get_compiler_command(source),
                                               make_compile_flags(project, directory, source),
                                               {source},
                                               {"-O0", "-c"},
                                               ".o"});
  link_command.inputs.insert(link_command.inputs.begin(), object);
  // A source of the system may hold the implementation of Catch2 2 as well.
  link_command.trailing_flags.insert(link_command.trailing_flags.end(), {"-Xlinker", "--allow-multiple-definition"});
}

}  // namespace

std::map<std::string, std::string> generate_glue_files(const AdapterInterface& adapter_interface) {
  return {{"glue.cpp", formats::generate_glue(adapter_interface)},
          {formats::support_header_name, std::string(formats::get_support_header())},
          {"exports", make_version_script(false)}};
}

fs::path build_adapter(const Project& project, const MachineContext& context, const AdapterInterface& adapter_interface,
                       CoverageBuild* coverage) {
  const fs::path directory = normalize_path(fs::absolute(project.directory));
  if (context.switches.find("AdapterHeader") == nullptr &&
      !fs::exists(directory / adapter_interface.adapter_config.header)) {
    throw Error(
        fmt::format("'{}' has no {}", project.directory.string(), adapter_interface.adapter_config.header),
        "write one with a class that has a method for each action, or pass --adapter COMMAND; --dry-run needs neither");
  }
  const auto build_artifact = [&](model::CompileCommand compile_command, const std::string& name) {
    if (coverage == nullptr) return model::build_cached(compile_command);
    compile_command.flags.insert(compile_command.flags.end(), {"-O0", "--coverage", "-fprofile-abs-path"});
    if (!compile_command.is_link_only) coverage->system_headers.merge(model::find_system_headers(compile_command));
    return model::build_uncached(compile_command, coverage->directory / (name + compile_command.output_extension));
  };
  std::string glue = formats::generate_glue(adapter_interface);
  if (coverage != nullptr)
    glue += fmt::format(
        R"(extern "C" {{ void __gcov_dump(); void __gcov_reset(); void {}() {{ __gcov_dump(); __gcov_reset(); }} }})",
        dump_counters_symbol);
  std::vector<fs::path> sources{write_cached_file("glue.cpp", glue)};
  sources.append_range(list_system_sources(directory, context.switches));
  model::CompileCommand link_command{.description = "the adapter",
                                     .compiler = model::get_compiler_command(sources.front()),
                                     .flags = split_command_line(get_environment_variable("CXXFLAGS")),
                                     .inputs = {},
                                     .output_extension = ".so",
                                     .is_link_only = true};
  std::set<fs::path> seen_sources;
  for (const fs::path& source : sources) {
    if (!seen_sources.insert(fs::canonical(source)).second) continue;

    const bool is_glue = source == sources.front();
    link_command.inputs.push_back(
        build_artifact({.description = is_glue ? "the adapter" : source.string(),
                        .compiler = model::get_compiler_command(source),
                        .flags = make_compile_flags(project, directory, source),
                        .inputs = {source},
                        .trailing_flags = {"-c"},
                        .output_extension = ".o",
                        .prepare_acceleration = is_glue ? model::prepare_glue_header : nullptr},
                       std::to_string(seen_sources.size())));
  }
  const fs::path exports = write_cached_file("exports", make_version_script(coverage != nullptr));
  link_command.trailing_flags = {"-shared", "-pthread", "-Xlinker", "--version-script=" + exports.string()};
  if (const Setting* setting = context.switches.find("Libraries")) add_libraries(*setting, link_command);
  if (std::ranges::any_of(link_command.inputs, uses_catch2)) add_catch2_session(project, directory, link_command);
  return build_artifact(link_command, "adapter");
}

AdapterInterface build_adapter_interface(MachineContext& context, const std::vector<const LabelTable::Entry*>* labels) {
  AdapterInterface adapter_interface;
  adapter_interface.adapter_config = context.get_adapter_config();
  for (const dsl::ActionTable::Entry& entry : context.slicer.script.get_action_table().get_entries()) {
    const bool has_rule = std::ranges::any_of(entry.rules, [&](const dsl::ActionTable::RuleReference& rule) {
      return ((context.slicer.running_models >> rule.model_index) & 1U) != 0;
    });
    if (has_rule) adapter_interface.modelled_actions.add(entry.action.id);
    adapter_interface.methods.push_back(entry.action);
    adapter_interface.is_used.push_back(labels == nullptr &&
                                        context.definition.behaviour->offered_actions.contains(entry.action.id));
    adapter_interface.has_events =
        adapter_interface.has_events || (entry.action.is_event && (has_rule || adapter_interface.is_used.back()));
  }
  adapter_interface.action_count = adapter_interface.methods.size();
  for (const conformance::Observer& observer : context.get_observers())
    adapter_interface.methods.push_back({.id = static_cast<std::uint32_t>(adapter_interface.methods.size()),
                                         .name = observer.name,
                                         .has_result = true,
                                         .result_type = observer.type});
  adapter_interface.observer_count = adapter_interface.methods.size() - adapter_interface.action_count;

  std::vector<const LabelTable::Entry*> explored_labels;
  const auto has_unknown_types = [&](const Action& method) {
    return method.id < adapter_interface.action_count && adapter_interface.is_used[method.id] &&
           needs_type_inference(method);
  };
  if (labels == nullptr && std::ranges::any_of(adapter_interface.methods, has_unknown_types))
    explored_labels = get_used_labels(context.explore_machine(false));
  for (const LabelTable::Entry* label : labels == nullptr ? explored_labels : *labels) {
    infer_types_from_label(*label, adapter_interface);
    adapter_interface.has_events = adapter_interface.has_events || label->action->is_event;
  }
  for (Action& method : adapter_interface.methods) {
    if (method.result_type != nullptr && method.result_type->kind == TypeKind::Computed)
      method.result_type = &AdapterInterface::computed_type;
  }
  return adapter_interface;
}

std::function<std::unique_ptr<conformance::SystemUnderTest>()> create_adapter_factory(
    const Project& project, const MachineContext& context, const AdapterInterface& adapter_interface,
    const std::string& command) {
  if (!command.empty())
    return [&adapter_interface, command] {
      return run::make_protocol_adapter(adapter_interface, command, fs::current_path());
    };
  if (const Setting* setting = context.switches.find("AdapterCommand"))
    return [&adapter_interface, command_text = setting->value.text,
            directory = fs::absolute(resolve_setting_path(*setting, "."))] {
      return run::make_protocol_adapter(adapter_interface, command_text, directory);
    };
  return [&adapter_interface, module_path = build_adapter(project, context, adapter_interface)] {
    return run::make_native_adapter(adapter_interface, module_path);
  };
}

}  // namespace cordon::app
