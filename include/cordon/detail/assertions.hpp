#pragma once

// Lets `cordon run` see the GoogleTest and Catch2 assertions that fail anywhere in the glue's module. The references to
// both frameworks are weak, so they are null unless the module links that framework, and no header of theirs is needed.

#include <cstring>
#include <sstream>
#include <string>

/// This is defined in catch2_session.hpp.
extern "C" [[gnu::weak, gnu::visibility("hidden")]] const char* cordon_find_catch2_failure();

namespace cordon::glue::google_test {

// These are public functions of GoogleTest. The first parameter of a member function is `this`.
[[gnu::weakref("_ZN7testing8UnitTest11GetInstanceEv")]] static const void* get_unit_test();
[[gnu::weakref("_ZNK7testing8UnitTest18ad_hoc_test_resultEv")]] static const void* get_ad_hoc_result(const void* test);
[[gnu::weakref("_ZNK7testing10TestResult6FailedEv")]] static bool has_failed(const void* result);
[[gnu::weakref("_ZNK7testing10TestResult17GetTestPartResultEi")]] static const void* get_part(const void* result,
                                                                                              int index);
[[gnu::weakref("_ZN7testinglsERSoRKNS_14TestPartResultE")]] static std::ostream& print_part(std::ostream& out,
                                                                                            const void* part);

/// This mirrors testing::TestPartResult::Type, which is the first member of a part.
enum class PartType : int { Success, NonFatalFailure, FatalFailure, Skip };  // NOLINT(performance-enum-size)

/// Returns the first failure in the "ad hoc" result, where GoogleTest records the assertions made outside a test.
static const char* find_failure() {
  if (&get_unit_test == nullptr) return nullptr;
  const void* const result = get_ad_hoc_result(get_unit_test());
  if (!has_failed(result)) return nullptr;
  for (int index = 0;; ++index) {
    const void* const part = get_part(result, index);
    PartType type{};
    std::memcpy(&type, part, sizeof type);
    if (type != PartType::NonFatalFailure && type != PartType::FatalFailure) continue;
    std::ostringstream out;
    print_part(out, part);
    static std::string text;
    text = out.str();
    return text.c_str();
  }
}

}  // namespace cordon::glue::google_test

/// See cordon::assertion_entry_symbol. Only the glue includes this definition.
// NOLINTNEXTLINE(misc-definitions-in-headers)
extern "C" [[gnu::visibility("default")]] const char* cordon_find_failed_assertion() {
  const char* const failure = &cordon_find_catch2_failure == nullptr ? nullptr : cordon_find_catch2_failure();
  return failure == nullptr ? cordon::glue::google_test::find_failure() : failure;
}
