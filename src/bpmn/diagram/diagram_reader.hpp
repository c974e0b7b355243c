#pragma once

#include "bpmn/diagram/diagram.hpp"

namespace cordon::bpmn {

/// Adds the executable processes of `file` to `diagram`, or all of them if none is marked executable. Throws Error if
/// the file is not a valid diagram.
void read_processes(const fs::path& file, Diagram& diagram);
/// Returns the ids of those processes, or an empty list if `file` cannot be read.
std::vector<std::string> read_process_ids(const fs::path& file);

}  // namespace cordon::bpmn
