#pragma once

// Keeps commands from replacing the user's files.

#include "app/project.hpp"

namespace cordon::app {

/// Throws an Error if one of `outputs` is named twice, or is one of `inputs`. Empty paths are ignored.
void require_distinct_files(const std::vector<fs::path>& inputs, const std::vector<fs::path>& outputs);

/// Throws as `require_distinct_files` does, and also if one of `outputs` is a file that the build of `project` reads: a
/// script, a model, the adapter, a source, a library, or a header that any of them includes.
void require_safe_outputs(const Project& project, const std::vector<fs::path>& inputs,
                          const std::vector<fs::path>& outputs);

/// Throws an Error with `hint` if `file` has content that Cordon did not write. Call it for each output whose path the
/// command line does not give.
void require_replaceable(const fs::path& file, std::string_view hint);

/// Records in the user's cache that Cordon wrote the current content of `file`. The output of a template needs this,
/// since it has no signature.
void record_generated_file(const fs::path& file);

}  // namespace cordon::app
