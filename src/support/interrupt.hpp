#pragma once

namespace cordon::inline support {

/// Makes the first Ctrl-C only set the flag that is_interrupted reads. A second one terminates the process.
void install_interrupt_handler();

bool is_interrupted();

/// Throws an Error after Ctrl-C. It is for work that has no partial result to report.
void throw_if_interrupted();

}  // namespace cordon::inline support
