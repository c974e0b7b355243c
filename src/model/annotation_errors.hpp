#pragma once

#include "model/build_cache.hpp"

namespace cordon::model {

/// Throws an Error with one diagnostic if the first error in `compiler_output` is a mistake in an annotated model, or
/// if an annotation in the source of `command` has had no effect.
void reject_annotation_mistakes(const CompileCommand& command, std::string_view compiler_output);

}  // namespace cordon::model
