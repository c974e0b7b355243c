#pragma once

#include <iosfwd>

#include "conformance/suite.hpp"
#include "support/source.hpp"

namespace cordon::formats {

enum class TestFramework : std::uint8_t { Catch2, GoogleTest };
enum class TableFormat : std::uint8_t { Html, Csv };

void write_suite_json(const conformance::Suite& suite, std::ostream& out);
void write_cpp_tests(const conformance::Suite& suite, TestFramework framework, std::ostream& out);
/// Writes the steps and their expected responses, for a person to execute.
void write_manual_test_plan(const conformance::Suite& suite, TableFormat format, std::ostream& out);
/// Writes a table of the tests that capture each requirement.
void write_requirements_matrix(const conformance::Suite& suite, TableFormat format, std::ostream& out);
/// Renders a Mustache template. With `should_escape_html`, `{{name}}` escapes markup. Throws an Error if the template
/// is invalid, or ignores a feature that `suite` uses.
void write_from_template(const conformance::Suite& suite, const Source& template_source, bool should_escape_html,
                         std::ostream& out);

/// Generated tests that have events or handles need this header beside them.
inline constexpr const char* support_header_name = "cordon_test.hpp";
bool needs_support_header(const conformance::Suite& suite);
std::string_view get_support_header();

/// Returns whether some test compares a result, an output, an event or an observer.
bool has_checks(const conformance::Suite& suite);

}  // namespace cordon::formats
