#pragma once

#include "app/commands/test_session.hpp"
#include "app/sampling/path_source.hpp"

namespace cordon::app {

/// Selects the runs for `ensemble --criterion code`, and reports their coverage. Returns nothing if a test fails.
std::optional<std::vector<Path>> select_code_ensemble(CommandContext& command, const EnsembleOptions& options,
                                                      const Project& project, TestSession& session,
                                                      const PathSource& path_source, Json& summary);

}  // namespace cordon::app
