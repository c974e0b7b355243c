#pragma once

namespace cordon::inline process {

/// Moves the large, mostly resident heap mappings of this process to huge pages. `fork` copies one page table entry for
/// each page, so its cost then hardly depends on the size of the heap. It has no effect before Linux 6.1, or if the
/// kernel has no huge pages available.
void collapse_heap_to_huge_pages();

}  // namespace cordon::inline process
