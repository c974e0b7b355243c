#pragma once

// A compiler reports the headers that it read, but not the paths at which it looked for one in vain. A new file at such
// a path changes the output too, so the build cache derives those paths from the text of the sources.

#include <set>
#include <vector>

#include "support/files.hpp"

namespace cordon::model {

/// A superset of the lookups that the preprocessor makes for some files, whatever conditions surround them.
struct HeaderLookups {
  /// Adds the lookups of `#include`, `#embed`, `__has_include` and their variants in `text`, the content of `file`.
  void add_source(const fs::path& file, std::string_view text);
  /// Returns each path at which a lookup would now find a file.
  std::vector<std::string> find_existing_paths(const std::vector<std::string>& search_directories) const;

  /// Each is looked up in every search directory. An absolute one stands for itself.
  std::set<std::string> names;
  bool has_computed_name = false;    ///< A macro gives the name of a header, so `names` is incomplete.
  bool has_assembler_input = false;  ///< The assembler reads a file for `.incbin`, which the compiler does not report.
};

}  // namespace cordon::model
