#include "app/project_files.hpp"

#include <algorithm>
#include <array>

#include "bpmn/diagram/diagram.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace cordon::app {
namespace {

bool is_skipped_directory(const fs::directory_entry& entry) {
  constexpr std::array<std::string_view, 4> output_names{"bin", "obj", "build", "node_modules"};
  const std::string name = entry.path().filename().string();
  return entry.is_symlink() || name.starts_with('.') || name.starts_with("build-") ||
         std::ranges::contains(output_names, name);
}

/// Returns whether `file` shows that its directory is a build directory or another project.
bool is_boundary_file(const fs::path& file) {
  return file.filename() == "CMakeCache.txt" || file.filename() == "CACHEDIR.TAG" || is_model_file(file) ||
         is_diagram_file(file);
}

void collect_nested_scripts(const fs::path& directory, std::vector<fs::path>& scripts) {
  for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
    try {
      if (!entry.is_directory() || is_skipped_directory(entry) || !list_files(entry, is_boundary_file).empty())
        continue;
      scripts.append_range(list_scripts(entry));
      collect_nested_scripts(entry, scripts);
    } catch (const fs::filesystem_error&) {  // NOLINT(bugprone-empty-catch): an unreadable directory is skipped
    }
  }
}

}  // namespace

bool is_diagram_file(const fs::path& file) {
  return !fs::is_directory(file) && !bpmn::find_diagram_files(file).empty();
}

bool is_script_file(const fs::path& file) {
  const std::string extension = to_lowercase(file.extension().string());
  return extension == ".cord" || extension == ".machine";
}

bool is_model_file(const fs::path& file) {
  return file.filename() == "model.cpp" || file.string().ends_with(".model.cpp");
}

std::vector<fs::path> list_files(const fs::path& directory, bool (*is_selected)(const fs::path&)) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
    const bool is_hidden = entry.path().filename().string().starts_with('.');
    if (!is_hidden && is_selected(entry.path()) && !entry.is_directory()) files.push_back(normalize_path(entry.path()));
  }
  std::ranges::sort(files);
  return files;
}

std::vector<fs::path> list_scripts(const fs::path& directory) { return list_files(directory, is_script_file); }

std::vector<fs::path> list_nested_scripts(const fs::path& directory) {
  std::vector<fs::path> scripts;
  collect_nested_scripts(directory, scripts);
  std::ranges::sort(scripts);
  return scripts;
}

Source read_source(const fs::path& file) { return {file.string(), read_text_file(file)}; }

}  // namespace cordon::app
