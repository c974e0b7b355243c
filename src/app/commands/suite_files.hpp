#pragma once

// The steps that the commands that write or run suites share.

#include "app/commands/command_context.hpp"

namespace cordon::app {

using FileWriter = std::function<void(std::ostream&)>;
using OutputFiles = std::vector<std::pair<fs::path, FileWriter>>;

/// Returns the extension of `file`. Throws an Error if it names no format of a suite and there is no template.
std::string detect_suite_format(const SuiteFormatOptions& options, const fs::path& file);
/// Throws an Error unless each of `files` names a format of a suite and can be written.
void require_suite_files(const SuiteFormatOptions& options, const std::vector<fs::path>& files);

/// Returns a writer for each of `outputs`, and for the support header if they need it. The writers refer to `options`
/// and `suite`. If `will_write`, it throws an Error where the header would replace a file of the user's.
OutputFiles list_suite_files(const SuiteFormatOptions& options, const MachineContext& context,
                             const conformance::Suite& suite, const std::vector<fs::path>& outputs,
                             bool will_write = true);

/// Throws an Error if `suite` has no test. With `should_warn`, it warns if the tests check nothing.
void require_tests(CommandContext& command, const MachineContext& context, const conformance::Suite& suite,
                   bool should_warn = true);

}  // namespace cordon::app
