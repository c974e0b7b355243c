#pragma once

#include "app/machine_context.hpp"
#include "conformance/system_under_test.hpp"

namespace cordon::app {

/// Returns the methods that tests with `labels` call. If `labels` is null, it returns those that any walk may call.
conformance::AdapterInterface build_adapter_interface(MachineContext& context,
                                                      const std::vector<const LabelTable::Entry*>* labels);

/// Returns the glue source, its support header and a linker version script, keyed by file name.
std::map<std::string, std::string> generate_glue_files(const conformance::AdapterInterface& adapter_interface);

/// The input and the output of a build that is instrumented for gcov.
struct CoverageBuild {
  fs::path directory;                      ///< It receives the objects, the notes and the counters.
  std::set<fs::path> system_headers = {};  ///< The build adds each system header that a source reads.
};

/// Builds the project's C++ adapter and the system under test into a module. With `coverage`, the module is
/// instrumented for gcov, and exports `dump_counters_symbol`, a function that writes and resets the counters.
fs::path build_adapter(const Project& project, const MachineContext& context,
                       const conformance::AdapterInterface& adapter_interface, CoverageBuild* coverage = nullptr);
inline constexpr const char* dump_counters_symbol = "cordon_dump_counters";

/// Returns a function that starts the adapter: `command` if it is not empty, or else the switch AdapterCommand, or else
/// the project's C++ adapter, which this call builds.
std::function<std::unique_ptr<conformance::SystemUnderTest>()> create_adapter_factory(
    const Project& project, const MachineContext& context, const conformance::AdapterInterface& adapter_interface,
    const std::string& command);

}  // namespace cordon::app
