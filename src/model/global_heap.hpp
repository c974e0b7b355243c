#pragma once

// The command replaces `operator new`, so that the memory which a model's globals own is on pages of its own.

#include "model/bump_allocator.hpp"

namespace cordon::model {

inline constinit BumpAllocator global_heap;

/// This many initialisers of a model's globals are running on this thread. While it is positive, `operator new`
/// allocates from `global_heap`, until that is full.
inline thread_local constinit int initialiser_depth = 0;

/// Returns whether a sanitizer's allocator has replaced that of the C library.
bool has_sanitizer_allocator();

}  // namespace cordon::model
