#pragma once

#include "bpmn/engine/process_engine.hpp"
#include "value/json.hpp"

namespace cordon::bpmn {

/// Sends a request of the adapter protocol, and returns the response. Throws ConformanceFailure if the adapter fails.
using AdapterExchange = std::function<Json(const Json& request)>;

/// Resets the engine behind an adapter, and returns a proxy for it. docs/bpmn-engines.md defines the protocol. The
/// proxy throws ConformanceFailure for an error or a malformed response.
std::unique_ptr<ProcessEngine> create_remote_engine(const Diagram& diagram, const std::string& test_name,
                                                    AdapterExchange exchange);

}  // namespace cordon::bpmn
