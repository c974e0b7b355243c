#pragma once

// These functions decide which files of a directory belong to a project.

#include "support/files.hpp"
#include "support/source.hpp"

namespace cordon::app {

bool is_script_file(const fs::path& file);
bool is_model_file(const fs::path& file);
bool is_diagram_file(const fs::path& file);

/// Returns the selected files of `directory` in sorted order. It skips hidden files, which editors and file systems
/// create.
std::vector<fs::path> list_files(const fs::path& directory, bool (*is_selected)(const fs::path&));

/// Returns the .cord and .machine files of `directory`, sorted by name.
std::vector<fs::path> list_scripts(const fs::path& directory);

/// Returns the scripts in the subdirectories of `directory`, at any depth, sorted by path. It skips hidden and
/// unreadable directories, symbolic links to directories, build directories, and those with a model or a diagram.
std::vector<fs::path> list_nested_scripts(const fs::path& directory);

Source read_source(const fs::path& file);

}  // namespace cordon::app
