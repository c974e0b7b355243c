#include "bpmn/test_cases/case_files.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "support/paths.hpp"
#include "support/text.hpp"

namespace cordon::bpmn {
namespace {

constexpr const char* empty_case_file = R"({
  "$schema": "https://camunda.com/json-schema/cpt-test-cases/8.10/schema.json",
  "testCases": []
}
)";

/// Returns "order" for "order.test.json".
std::string get_base_name(const fs::path& file) {
  const fs::path stem = file.stem();
  return (stem.extension() == ".test" || stem.extension() == ".bpmn20" ? stem.stem() : stem).string();
}

/// Returns the `src/test/resources` of the Maven or Gradle module whose `src` contains `diagram`, or an empty path.
fs::path find_module_resources(const fs::path& diagram) {
  for (fs::path directory = normalize_path(fs::absolute(diagram)); directory != directory.root_path();
       directory = directory.parent_path()) {
    for (const char* build_file : {"pom.xml", "build.gradle", "build.gradle.kts"}) {
      if (directory.filename() == "src" && fs::exists(directory.parent_path() / build_file))
        return (diagram.is_absolute() ? directory : fs::proximate(directory)) / "test/resources";
    }
  }
  return {};
}

/// Returns the process id of the first selector in each test case of `file`.
std::set<std::string> read_selected_process_ids(const fs::path& file) try {
  std::set<std::string> ids;
  for (const Json& test_case : read_test_cases(file)) {
    const Json flattened = test_case.flatten();
    for (const auto& [pointer, value] : flattened.items()) {
      if (!pointer.ends_with("Selector/processDefinitionId") || !value.is_string()) continue;
      ids.insert(value.get<std::string>());
      break;
    }
  }
  return ids;
} catch (const Error&) {
  return {};
}

/// Returns the offset of the bracket that closes "testCases" in `text`, which must be a valid case file.
std::size_t find_end_of_cases(std::string_view text) {
  std::size_t end = 0;
  std::string_view key;
  int depth = 0;
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    if (text[offset] == '"') {
      const std::size_t begin = offset++;
      while (text[offset] != '"') offset += text[offset] == '\\' ? 2 : 1;
      if (depth == 1) key = text.substr(begin, offset + 1 - begin);
    } else if (text[offset] == '{' || text[offset] == '[') {
      ++depth;
    } else if ((text[offset] == '}' || text[offset] == ']') && --depth == 1 &&
               parse_json(key, "a key") == "testCases") {
      end = offset;
    }
  }
  return end;
}

}  // namespace

Json read_test_cases(const fs::path& file) {
  Json json = parse_json(read_text_file(file), '\'' + file.string() + '\'');
  if (!json.is_object() || !json["testCases"].is_array())
    throw Error(fmt::format("'{}' lacks the list 'testCases'", file.string()),
                "give a Camunda Process Test file; 'cordon generate' writes one");
  return std::move(json["testCases"]);
}

std::vector<fs::path> find_case_files(const Diagram& diagram) {
  const fs::path directory = diagram.file.parent_path() / ".";
  std::set<fs::path> candidates;
  std::set<std::string> diagram_names;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
    if (entry.path().string().ends_with(".test.json")) candidates.insert(normalize_path(entry.path()));
    if (!entry.is_directory() && !find_diagram_files(entry).empty()) diagram_names.insert(get_base_name(entry));
  }
  for (const fs::path& search_directory :
       {directory / "test-cases", directory / "test/src/test/resources", find_module_resources(diagram.file)}) {
    if (!fs::is_directory(search_directory)) continue;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(search_directory)) {
      if (entry.path().extension() == ".json" && !entry.path().filename().string().starts_with('.'))
        candidates.insert(normalize_path(entry.path()));
    }
  }
  const auto is_main_process = [&](const std::string& id) {
    return diagram.find_process(id) != nullptr && diagram.find_process(id)->is_in_main_file;
  };
  const auto belongs_to_diagram = [&](const fs::path& file) {
    if (get_base_name(file) == get_base_name(diagram.file) &&
        (file.parent_path().filename() == "test-cases" || file.stem().extension() == ".test"))
      return true;
    return (get_base_name(file) == get_base_name(diagram.file) || !diagram_names.contains(get_base_name(file))) &&
           std::ranges::any_of(read_selected_process_ids(file), is_main_process);
  };
  std::vector<fs::path> files(candidates.begin(), candidates.end());
  std::erase_if(files, std::not_fn(belongs_to_diagram));
  return files;
}

fs::path get_default_case_file(const Diagram& diagram) {
  const fs::path resources = find_module_resources(diagram.file);
  const fs::path default_path = normalize_path((resources.empty() ? diagram.file.parent_path() : resources) /
                                               "test-cases" / (get_base_name(diagram.file) + ".json"));
  const std::vector<fs::path> files = find_case_files(diagram);
  return files.empty() || fs::exists(default_path) ? default_path : files.front();
}

CaseFileUpdate append_test_cases(const fs::path& file, const std::vector<Json>& cases) {
  const bool is_new = !fs::is_regular_file(file) || fs::file_size(file) == 0;
  const Json existing_cases = is_new ? Json::array() : read_test_cases(file);
  CaseFileUpdate update{is_new ? empty_case_file : read_file(file), {}};
  std::string appended_text;
  for (const Json& test_case : cases) {
    const auto has_case_with_same = [&](std::initializer_list<const char*> keys) {
      return std::ranges::any_of(existing_cases, [&](const Json& other) {
        return other.is_object() && std::ranges::all_of(keys, [&](const char* key) {
                 return VariableValue(other.value(key, Json())) == VariableValue(test_case.value(key, Json()));
               });
      });
    };
    if (has_case_with_same({"instructions", "x-penstock"})) continue;
    if (has_case_with_same({"name"})) {
      update.conflicting_names.push_back(test_case["name"]);
      continue;
    }
    appended_text += (update.added_count++ == 0 && existing_cases.empty() ? "\n" : ",\n") +
                     test_case.dump(2, ' ', false, Json::error_handler_t::replace);
  }
  if (appended_text.empty()) return update;
  boost::replace_all(appended_text, "\n", "\n    ");
  if (existing_cases.empty()) appended_text += "\n  ";
  if (update.text.contains("\r\n")) boost::replace_all(appended_text, "\n", "\r\n");
  update.text.insert(update.text.find_last_not_of(" \t\r\n", find_end_of_cases(update.text) - 1) + 1, appended_text);
  return update;
}

}  // namespace cordon::bpmn
