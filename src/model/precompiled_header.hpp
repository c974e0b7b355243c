#pragma once

// Most of the time to compile a small model or adapter would go to Cordon's headers, so the cache holds them
// precompiled.

#include "model/build_cache.hpp"

namespace cordon::model {

/// Returns whether including <cordon/model.hpp> before `source_text` leaves its meaning unchanged: only comments and
/// standard headers precede its own include of a Cordon header.
bool can_use_precompiled_header(std::string_view source_text);

/// These return the flags with which `command` reads a precompiled header, which is built if necessary, or no flags if
/// it cannot use one. Only GCC can. The first is for a model, and the second for the glue of an adapter.
std::vector<std::string> prepare_model_header(const CompileCommand& command);
std::vector<std::string> prepare_glue_header(const CompileCommand& command);

}  // namespace cordon::model
