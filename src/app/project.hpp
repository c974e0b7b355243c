#pragma once

#include "app/project_files.hpp"
#include "dsl/script.hpp"
#include "model/module.hpp"
#include "support/files.hpp"

namespace cordon::bpmn {
class DiagramModel;
}

namespace cordon::app {

/// The command-line options that select a project and say how to build it.
struct ProjectOptions {
  fs::path path;                       ///< This is a directory, or one script, model or diagram in it.
  std::vector<fs::path> scripts = {};  ///< These are read in addition to the scripts of the directory.
  std::vector<std::string> defines = {};
  std::vector<fs::path> include_paths = {};
  fs::path module_path = {};               ///< If it is set, this module is loaded and no model is compiled.
  std::vector<std::string> settings = {};  ///< Each has the form "Switch=value".
  /// If it is not set, an error in the scripts of subdirectories is a warning where the other scripts have machines.
  bool requires_nested_scripts = false;
};

/// The scripts of a directory and its subdirectories, resolved against its compiled models or its diagram.
class Project {
 public:
  Project(const ProjectOptions& options, Warnings& warnings);

  /// Returns the machine that `text` names or defines. If `text` is empty, it returns the default machine, and throws
  /// an Error if that is ambiguous.
  const dsl::MachineDefinition& resolve_machine(const std::string& text);
  /// Returns the switches of `machine`, overridden by those of the command line.
  dsl::Settings get_switches(const dsl::MachineDefinition& machine) const;
  /// Returns the value that the command line gives the switch `name`, and each value that a config or machine gives it.
  std::vector<dsl::Setting> find_all_settings(std::string_view name) const;
  /// Returns the `construct test cases` machines that `generate` writes when none is named.
  std::vector<const dsl::MachineDefinition*> get_enabled_suites() const;

  const fs::path directory;
  std::vector<fs::path> input_files;       ///< These are the scripts, and the models or the diagram.
  std::vector<std::string> compile_flags;  ///< These are the `-I` and `-D` flags.
  std::unique_ptr<dsl::Script> script;
  std::vector<Ranking> rankings;
  std::shared_ptr<const bpmn::DiagramModel> diagram;  ///< It is null unless the model is a BPMN diagram.

 private:
  /// Adds the switch `text`, which has the form "Name=value", to those that override the script.
  void add_override(const std::string& text, Warnings& warnings);
  dsl::ParsedScript parse_scripts(const std::vector<fs::path>& files) const;
  /// Loads and checks the models, and sets `rankings`.
  Models open_models(const ProjectOptions& options, bool has_scripts);
  std::vector<std::string> collect_compile_flags(const ProjectOptions& options, const dsl::ParsedScript& syntax) const;
  model::Module load_models(const ProjectOptions& options) const;

  std::vector<fs::path> nested_scripts_;  ///< These are the scripts in subdirectories.
  std::deque<Source> setting_sources_;
  dsl::Settings overrides_;
};

/// Resolves `text`, a path in the value of `setting`, relative to the script that has the setting.
fs::path resolve_setting_path(const dsl::Setting& setting, const std::string& text);

/// Returns the diagrams that `options` name. The result is empty for a project of C++ models.
std::vector<fs::path> find_diagrams(const ProjectOptions& options);

/// Returns the outermost construct of `machine` if it is `test cases`, and otherwise null.
const dsl::Construct* find_test_cases_construct(const dsl::MachineDefinition& machine);

}  // namespace cordon::app
