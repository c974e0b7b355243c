#pragma once

namespace cordon::model {

/// Redirects `malloc`, `calloc`, `realloc` and `free` in all loaded objects to a new heap, so that a failure can be
/// reported although the C library's heap is corrupt. Once the new heap is full, they use the C library's again.
void switch_to_emergency_heap();

}  // namespace cordon::model
