#pragma once

#include "support/files.hpp"

namespace cordon::run {

/// Returns whether the shared object at `module_path`, which is loaded as `handle`, imports only functions and data
/// that cannot change the state of the process: its working directory, environment, signal handlers, locale, standard
/// streams, random seed and so on. Returns false if its imports cannot be read.
bool has_only_stateless_imports(const fs::path& module_path, void* handle);

}  // namespace cordon::run
