#pragma once

#include "conformance/system_under_test.hpp"
#include "support/files.hpp"

namespace cordon::run {

/// Returns a system that calls a C++ adapter in this process. The module with its glue is loaded again for each test.
std::unique_ptr<conformance::SystemUnderTest> make_native_adapter(
    const conformance::AdapterInterface& adapter_interface, fs::path module_path);

/// Returns a system that runs the shell command `command` in `directory`, and uses the protocol of docs/protocol.md.
std::unique_ptr<conformance::SystemUnderTest> make_protocol_adapter(
    const conformance::AdapterInterface& adapter_interface, std::string command, fs::path directory);

}  // namespace cordon::run
