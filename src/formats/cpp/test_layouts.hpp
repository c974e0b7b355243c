#pragma once

// A small test is written as straight-line code, and any other as a table of steps.

#include "formats/cpp/step_code.hpp"
#include "formats/suite/suite_formats.hpp"

namespace cordon::formats {

/// The macros of a test framework. Each is a format string with one or two arguments.
struct FrameworkSyntax {
  const char* includes;
  const char* require;
  const char* require_equal;
  const char* require_throws;
  const char* log_message;
  const char* fail;
  const char* inconclusive;
  const char* stringify_function;  ///< This function converts any value to text.
};

/// Returns whether `test` is a small tree, each of whose nodes either makes a call or waits for an event, and whose
/// states are certain.
bool can_inline_test(const conformance::Suite& suite, const conformance::TestCase& test);
/// Returns the indented statements of `test`.
std::string format_inline_test(const StepCodeGenerator& steps, const FrameworkSyntax& syntax,
                               const conformance::TestCase& test);

struct TableTest {
  const conformance::TestCase* test;
  std::string name;
  std::string tags;
};
struct TableCode {
  std::string data;
  std::string code;  ///< It follows `data`, and defines `cordon_run_test(index)`.
};
TableCode generate_test_tables(const StepCodeGenerator& steps, const FrameworkSyntax& syntax,
                               std::span<const TableTest> tests);

}  // namespace cordon::formats
