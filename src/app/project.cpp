#include "app/project.hpp"

#include <fmt/format.h>

#include <range/v3/range/conversion.hpp>
#include <range/v3/view/addressof.hpp>
#include <range/v3/view/filter.hpp>

#include "app/test_names.hpp"
#include "bpmn/analysis/diagram_model.hpp"
#include "model/conditional_await_check.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace cordon::app {

using dsl::MachineDefinition;
using dsl::Setting;

namespace {

using MachineList = std::vector<const MachineDefinition*>;

constexpr const char* command_line_source_name = "<--set>";

fs::path get_project_directory(const fs::path& path) {
  if (fs::is_directory(path)) return path;
  if (!fs::exists(path))
    throw Error(fmt::format("there is no file or directory '{}'", path.string()),
                "give a project's directory, a .cord file in it, or a .bpmn file");
  if (!is_script_file(path) && !is_model_file(path) && bpmn::find_diagram_files(path).empty())
    throw Error(fmt::format("'{}' is not a script", path.string()),
                "give a project's directory, a .cord or .machine file in it, or a .bpmn file");
  return path.has_parent_path() ? path.parent_path() : ".";
}

/// Returns the scripts in the directory of `diagram`, except those that have the name of another diagram.
std::vector<fs::path> list_diagram_scripts(const fs::path& diagram) {
  const std::vector<fs::path> sibling_diagrams = list_files(get_project_directory(diagram), is_diagram_file);
  std::vector<fs::path> scripts = list_scripts(get_project_directory(diagram));
  std::erase_if(scripts, [&](const fs::path& script) {
    return script.stem() != diagram.stem() && std::ranges::contains(sibling_diagrams, script.stem(), &fs::path::stem);
  });
  return scripts;
}

/// Returns those of `machines` that no other of them refers to.
MachineList select_root_machines(MachineList machines) {
  std::set<const dsl::Behaviour*> inner;
  for (const MachineDefinition* machine : machines) {
    const std::vector<const dsl::Behaviour*> parts = dsl::collect_reachable_behaviours(*machine->behaviour);
    inner.insert(parts.begin() + 1, parts.end());
  }
  std::erase_if(machines, [&](const MachineDefinition* machine) { return inner.contains(machine->behaviour); });
  return machines;
}

/// Returns the diagram that `options` name, if any. Throws an Error if they name several.
std::optional<fs::path> find_only_diagram(const ProjectOptions& options) {
  const std::vector<fs::path> diagrams = find_diagrams(options);
  if (diagrams.size() > 1) {
    const std::string names = join_strings(diagrams, ", ", [](const fs::path& file) { return file.string(); });
    throw Error(fmt::format("'{}' has several diagrams, so name one", get_project_directory(options.path).string()),
                truncate_text("they are " + names, 1000));
  }
  return diagrams.empty() ? std::nullopt : std::optional(diagrams.front());
}

/// Returns `files` with those of `options.scripts` that are not among them yet.
std::vector<fs::path> append_extra_scripts(std::vector<fs::path> files, const ProjectOptions& options) {
  for (const fs::path& extra_script : options.scripts) {
    std::error_code error;
    if (std::ranges::none_of(files, [&](const fs::path& file) { return fs::equivalent(file, extra_script, error); }))
      files.push_back(extra_script);
  }
  return files;
}

using DefinitionNames = std::map<std::pair<dsl::SyntaxNode::Kind, std::string>, SourceRange>;

/// Returns the names of the configs and machines of `syntax`.
DefinitionNames collect_definition_names(const dsl::ParsedScript& syntax) {
  DefinitionNames names;
  for (const dsl::SyntaxNode& file : syntax.files) {
    for (const dsl::SyntaxNode& node : file.children) names.try_emplace({node.kind, node[0].get_name()}, node[0].span);
  }
  return names;
}

/// Adds `files` to `syntax`. It warns of and skips one that defines a name of `syntax` again, as a copy of a script
/// does.
void add_nested_scripts(const std::vector<fs::path>& files, dsl::ParsedScript& syntax, Warnings& warnings) {
  const DefinitionNames outer_names = collect_definition_names(syntax);
  for (const fs::path& file : files) {
    syntax.add_source(read_source(file));
    for (const dsl::SyntaxNode& node : syntax.files.back().children) {
      const auto first = outer_names.find({node.kind, node[0].get_name()});
      if (first == outer_names.end()) continue;
      warnings.add(node[0].span,
                   fmt::format("this script is skipped, since {} defines '{}' too", first->second.format_location(),
                               node[0].get_name()),
                   "rename one of them, or move the script to a hidden directory");
      syntax.files.pop_back();
      break;
    }
  }
}

bool has_bthreads(const Models::value_type& model) {
  return dynamic_cast<const FeatureSelectable*>(model.get()) != nullptr;
}

}  // namespace

std::vector<fs::path> find_diagrams(const ProjectOptions& options) {
  const fs::path directory = get_project_directory(options.path);
  if (is_diagram_file(options.path)) return {options.path};
  if (!options.module_path.empty() || !list_files(directory, is_model_file).empty()) return {};
  std::vector<fs::path> sibling_diagrams = list_files(directory, is_diagram_file);
  if (fs::is_directory(options.path))
    return sibling_diagrams.empty() && !list_scripts(directory).empty() ? sibling_diagrams
                                                                        : bpmn::find_diagram_files(directory);
  const auto matching = std::ranges::find(sibling_diagrams, options.path.stem(), &fs::path::stem);
  return matching == sibling_diagrams.end() ? sibling_diagrams : std::vector{*matching};
}

const dsl::Construct* find_test_cases_construct(const MachineDefinition& machine) {
  const dsl::Construct* construct = machine.behaviour->construct.get();
  return construct != nullptr && construct->kind == dsl::Construct::Kind::TestCases ? construct : nullptr;
}

Project::Project(const ProjectOptions& options, Warnings& warnings) : directory(get_project_directory(options.path)) {
  for (const std::string& text : options.settings) add_override(text, warnings);
  const std::optional<fs::path> diagram_file = find_only_diagram(options);
  if (diagram_file) diagram = std::make_shared<const bpmn::DiagramModel>(*diagram_file, warnings);
  const std::vector<fs::path> script_files =
      append_extra_scripts(diagram_file ? list_diagram_scripts(*diagram_file) : list_scripts(directory), options);
  input_files = diagram_file ? std::vector{*diagram_file} : list_files(directory, is_model_file);
  input_files.append_range(script_files);
  if (!diagram) nested_scripts_ = list_nested_scripts(directory);
  std::erase_if(nested_scripts_, [&](const fs::path& nested_script) {
    return std::ranges::any_of(options.scripts, [&](const fs::path& extra_script) {
      std::error_code error;
      return fs::equivalent(nested_script, extra_script, error);
    });
  });
  input_files.append_range(nested_scripts_);

  // A script in a subdirectory must not make the machines of the project's own directory unusable.
  bool can_skip_nested_scripts = false;
  try {
    dsl::ParsedScript syntax = parse_scripts(script_files);
    const bool has_fallback =
        !nested_scripts_.empty() && !options.requires_nested_scripts &&
        std::ranges::any_of(syntax.files, [](const auto& file) { return file.find(dsl::SyntaxNode::Kind::Machine); });
    can_skip_nested_scripts = has_fallback;
    add_nested_scripts(nested_scripts_, syntax, warnings);
    compile_flags = collect_compile_flags(options, syntax);
    can_skip_nested_scripts = false;
    Models models = open_models(options, !syntax.files.empty());
    can_skip_nested_scripts = has_fallback;
    script = std::make_unique<dsl::Script>(std::move(syntax), std::move(models), warnings);
  } catch (const Error& error) {
    if (!can_skip_nested_scripts) throw;
    dsl::ParsedScript syntax = parse_scripts(script_files);
    compile_flags = collect_compile_flags(options, syntax);
    script = std::make_unique<dsl::Script>(std::move(syntax), open_models(options, true), warnings);
    const Diagnostic& cause = error.diagnostics.back();
    warnings.add({},
                 fmt::format("the scripts in subdirectories are skipped: {}{}",
                             cause.range ? cause.range->format_location() + ": " : "", cause.message),
                 "'cordon lint' shows the error");
  }
}

dsl::ParsedScript Project::parse_scripts(const std::vector<fs::path>& files) const {
  dsl::ParsedScript syntax;
  for (const fs::path& file : files) syntax.add_source(read_source(file));
  if (diagram) syntax.add_model_program_machine("<diagram>", bpmn::DiagramModel::name);
  return syntax;
}

Models Project::open_models(const ProjectOptions& options, bool has_scripts) {
  auto [models, module_rankings] = load_models(options);
  if (std::ranges::any_of(models, has_bthreads))
    for (const fs::path& file : list_files(directory, is_model_file))
      model::reject_conditional_awaits(file, compile_flags);
  rankings = std::move(module_rankings);
  if (!has_scripts && models.empty()) {
    throw Error(fmt::format("'{}' has no model and no script", directory.string()),
                "a project has a model.cpp with a struct [[=cordon::model()]] or a .bpmn file, .cord files, or both");
  }
  return std::move(models);
}

void Project::add_override(const std::string& text, Warnings& warnings) {
  const Source& source = setting_sources_.emplace_back(command_line_source_name, text);
  const auto size = static_cast<std::uint32_t>(text.size());
  const auto equals_index = static_cast<std::uint32_t>(std::min(text.find('='), text.size()));
  if (equals_index == size)
    throw Error(SourceRange{&source, 0, size}, "expected a switch and a value", "write it as StateBound=1000");
  const std::string value = join_strings(split_string(text.substr(equals_index + 1), "\""), "");
  const auto name_end = static_cast<std::uint32_t>(text.find_last_not_of("= ", equals_index) + 1);
  const Setting setting{Value::make_string(value), {&source, equals_index + 1, size}};
  dsl::add_switch(overrides_, {&source, 0, name_end}, setting);
  dsl::warn_about_unsupported_switch({&source, 0, name_end}, setting, warnings);
}

fs::path resolve_setting_path(const Setting& setting, const std::string& text) {
  std::string portable_path = text;
  std::ranges::replace(portable_path, '\\', '/');
  const bool is_from_command_line = setting.span.source->name == command_line_source_name;
  const fs::path base_directory = is_from_command_line ? fs::path() : fs::path(setting.span.source->name).parent_path();
  return normalize_path(base_directory / portable_path);
}

model::Module Project::load_models(const ProjectOptions& options) const {
  if (diagram) return {{diagram}, {}};
  if (!options.module_path.empty()) return model::load_module(options.module_path);
  const std::vector<fs::path> sources = list_files(directory, is_model_file);
  return sources.empty() ? model::Module() : model::load_module(model::build_module(sources, compile_flags));
}

std::vector<std::string> Project::collect_compile_flags(const ProjectOptions& options,
                                                        const dsl::ParsedScript& syntax) const {
  const auto get_settings = [&](std::string_view name) {
    return overrides_.find(name) == nullptr ? syntax.collect_switch_values(name) : std::vector{*overrides_.find(name)};
  };
  std::vector<std::string> flags;
  const auto add_flag = [&](std::string flag) {
    if (!std::ranges::contains(flags, flag)) flags.push_back(std::move(flag));
  };
  for (const fs::path& path : options.include_paths) add_flag("-I" + fs::absolute(path).string());
  for (const Setting& setting : get_settings("IncludePaths")) {
    for (const std::string& path : split_string(setting.value.text, ",;"))
      add_flag("-I" + fs::absolute(resolve_setting_path(setting, path)).string());
  }
  std::map<std::string, std::string> defines;
  for (const Setting& setting : get_settings("Defines")) {
    for (const std::string& define : split_string(setting.value.text, ",;")) {
      const auto entry = defines.try_emplace(define.substr(0, define.find('=')), define).first;
      if (entry->second != define)
        throw Error(setting.span, fmt::format("another config defines {}", entry->second),
                    "the project's model is built once, so its Defines must agree");
    }
  }
  for (const std::string& define : options.defines) defines[define.substr(0, define.find('='))] = define;
  for (const auto& [name, define] : defines) add_flag("-D" + define);
  return flags;
}

dsl::Settings Project::get_switches(const MachineDefinition& machine) const {
  dsl::Settings switches = machine.context.get_settings();
  switches.override_with(overrides_);
  substitute_switch_variables(switches, get_display_name(machine));
  return switches;
}

std::vector<Setting> Project::find_all_settings(std::string_view name) const {
  std::vector<Setting> settings = script->get_syntax().collect_switch_values(name);
  if (const Setting* setting = overrides_.find(name)) settings.push_back(*setting);
  return settings;
}

std::vector<const MachineDefinition*> Project::get_enabled_suites() const {
  const auto is_enabled = [&](const MachineDefinition& machine) {
    return find_test_cases_construct(machine) != nullptr && get_switches(machine).get_bool("TestEnabled", true);
  };
  return script->get_machines() | ranges::views::filter(is_enabled) | ranges::views::addressof |
         ranges::to<MachineList>();
}

const MachineDefinition& Project::resolve_machine(const std::string& text) {
  if (!text.empty()) return script->get_machine(text);
  if (diagram) return script->get_machine(bpmn::DiagramModel::name);
  if (script->get_machines().empty()) return script->make_model_program_machine();
  const auto is_explored = [&](const MachineDefinition& machine) {
    return script->get_machines().size() == 1 ||
           (!machine.has_parameters() && get_switches(machine).get_bool("ForExploration", true));
  };
  MachineList candidates = script->get_machines() | ranges::views::filter(is_explored) | ranges::views::addressof |
                           ranges::to<MachineList>();
  const auto is_suite = [](const MachineDefinition* machine) { return find_test_cases_construct(*machine) != nullptr; };
  if (!std::ranges::all_of(candidates, is_suite)) std::erase_if(candidates, is_suite);
  if (const MachineList roots = select_root_machines(candidates); roots.size() == 1) return *roots.front();
  std::erase_if(candidates, [&](const MachineDefinition* machine) {
    return std::ranges::contains(nested_scripts_, fs::path(machine->node->span.source->name));
  });
  if (const MachineList roots = select_root_machines(candidates); roots.size() == 1) return *roots.front();
  const std::string names =
      join_strings(script->get_machines(), ", ", [](const MachineDefinition& machine) { return machine.name; });
  throw Error("the script has several machines, so name one", truncate_text("they are " + names, 1000));
}

}  // namespace cordon::app
