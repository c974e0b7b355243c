#pragma once

// This header finds, reads and extends Camunda Process Test files.

#include "bpmn/diagram/diagram.hpp"
#include "value/json.hpp"

namespace cordon::bpmn {

/// Returns the array of test cases in `file`. Throws Error if it has none.
Json read_test_cases(const fs::path& file);

/// Returns the case files of `diagram`: those named after it, and those that start one of its processes.
std::vector<fs::path> find_case_files(const Diagram& diagram);
/// Returns the file to which new test cases are added. It may not exist yet.
fs::path get_default_case_file(const Diagram& diagram);

struct CaseFileUpdate {
  std::string text;                            ///< This is the new content of the whole file.
  std::vector<std::string> conflicting_names;  ///< Cases with these names already existed, with other instructions.
  std::size_t added_count = 0;
};

/// Returns the content of `file` with those of `cases` appended whose names and instructions are new. The existing
/// bytes are preserved, and nothing is written.
CaseFileUpdate append_test_cases(const fs::path& file, const std::vector<Json>& cases);

}  // namespace cordon::bpmn
