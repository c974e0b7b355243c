#pragma once

#include "graph/models.hpp"
#include "model/build_cache.hpp"
#include "support/files.hpp"

namespace cordon::model {

/// Returns the directory that contains `cordon/model.hpp`.
fs::path get_header_directory();

/// Returns the compiler and the flags for a model's `sources`, without reflection. `flags` are the user's `-D` and `-I`
/// options.
CompileCommand make_model_command(const std::vector<fs::path>& sources, const std::vector<std::string>& flags);

/// Compiles `sources` to one shared module, or finds it in the cache. `flags` are the user's `-D` and `-I` options.
/// Throws Error if they do not compile.
fs::path build_module(const std::vector<fs::path>& sources, const std::vector<std::string>& flags);

struct Module {
  Models models;  ///< They are sorted by name. Their instances convert every crash to a ModelFailure.
  std::vector<Ranking> rankings;
};

/// Throws Error if `module_path` cannot be loaded, registers nothing for this version, or fails while it initialises.
Module load_module(const fs::path& module_path);

}  // namespace cordon::model
