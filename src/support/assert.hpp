#pragma once

#include <source_location>

namespace cordon::inline support {

/// Throws a std::logic_error that names `condition` and `location`.
[[noreturn, gnu::cold]] void throw_assertion_failure(const char* condition,
                                                     std::source_location location = std::source_location::current());

}  // namespace cordon::inline support

// These macros check Cordon's own invariants, never its input. The standard `assert` is not used, since the command
// intercepts it and reports it as a failure of the model.

/// Checks an invariant in every build.
#define CORDON_ASSERT(...) ((__VA_ARGS__) ? void() : ::cordon::throw_assertion_failure(#__VA_ARGS__))

/// Checks an invariant of a hot loop, or one that is costly, in the builds that also check the standard library.
#ifdef _GLIBCXX_ASSERTIONS
#define CORDON_DEBUG_ASSERT(...) CORDON_ASSERT(__VA_ARGS__)
#else
#define CORDON_DEBUG_ASSERT(...) (false ? CORDON_ASSERT(__VA_ARGS__) : void())
#endif
