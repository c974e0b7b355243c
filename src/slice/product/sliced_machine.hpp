#pragma once

#include "slice/slicer.hpp"

namespace cordon::slice {

/// Returns the machine that starts `term` from each element of `data`. `slicer` must outlive it.
std::shared_ptr<Machine> make_sliced_machine(Slicer& slicer, TermRef term, std::vector<std::string> data);

}  // namespace cordon::slice
