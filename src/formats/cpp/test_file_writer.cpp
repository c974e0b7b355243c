#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <sstream>

#include "formats/cpp/test_helpers.hpp"
#include "formats/cpp/test_layouts.hpp"
#include "support/text.hpp"

namespace cordon::formats {

using conformance::Suite;
using conformance::TestCase;

namespace {

// A compiler needs time for each macro of an inline test, and more than linear time for one long function. So a test or
// a suite with more lines or bytes than these is a table.
constexpr std::size_t max_inline_test_lines = 150;
constexpr std::size_t max_inline_suite_lines = 600;
constexpr std::size_t max_inline_suite_bytes = 60'000;

/// An optimising compiler takes time quadratic in the number of tests that macros register.
constexpr std::size_t max_tests_by_macro = 100;

constexpr const char* catch2_registration = R"(#if __has_include(<catch2/catch_test_macros.hpp>)
#define CORDON_NEW_TEST(index) Catch::Detail::make_unique<CordonTest>(index)
#else
#define CORDON_NEW_TEST(index) new CordonTest(index)
#endif

struct CordonTest : Catch::ITestInvoker {
  explicit CordonTest(long long index) : test_index(index) {}
  void invoke() const override { cordon_run_test(test_index); }
  long long test_index;
};

const bool cordon_is_registered = [] {
  for (long long index = 0; index < cordon_table::get_header().test_count; ++index) {
    const auto test = cordon_table::read_record<cordon_table::Test>(cordon_table::find_test(index));
    const Catch::NameAndTags names{cordon_table::get_text(test.name), cordon_table::get_text(test.tags)};
    const Catch::AutoReg registration(CORDON_NEW_TEST(index), CATCH_INTERNAL_LINEINFO, Catch::StringRef(), names);
  }
  return true;
}();
)";

constexpr const char* google_test_registration = R"(struct CordonTest : testing::Test {
  CordonTest(long long index, const std::string& tags) : test_index(index), requirements(tags) {}
  void TestBody() override {
    if (!requirements.empty()) RecordProperty("requirements", requirements);
    cordon_run_test(test_index);
  }
  long long test_index;
  const std::string& requirements;
};

const bool cordon_is_registered = [] {
  for (long long index = 0; index < cordon_table::get_header().test_count; ++index) {
    const auto test = cordon_table::read_record<cordon_table::Test>(cordon_table::find_test(index));
    testing::RegisterTest(cordon_group, cordon_table::get_text(test.name).c_str(), nullptr, nullptr, __FILE__, __LINE__,
                          [index, test] { return new CordonTest(index, cordon_table::get_text(test.tags)); });
  }
  return true;
}();
)";

constexpr FrameworkSyntax catch2_syntax{
    .includes =
        "#define CATCH_CONFIG_ENABLE_ALL_STRINGMAKERS\n#if __has_include(<catch2/catch_test_macros.hpp>)\n"
        "#include <catch2/catch_test_macros.hpp>\n#else\n#include <catch2/catch.hpp>\n#endif\n",
    .require = "REQUIRE({});",
    .require_equal = "REQUIRE({} == {});",
    .require_throws = "REQUIRE_THROWS_AS({}, {});",
    .log_message = "INFO({});",
    .fail = "FAIL({});",
    .inconclusive = "WARN({});",
    .stringify_function = "Catch::Detail::stringify"};

constexpr FrameworkSyntax google_test_syntax{.includes = "#include <gtest/gtest.h>\n",
                                             .require = "ASSERT_TRUE({});",
                                             .require_equal = "ASSERT_EQ({}, {});",
                                             .require_throws = "ASSERT_THROW(static_cast<void>({}), {});",
                                             .log_message = "SCOPED_TRACE({});",
                                             .fail = "FAIL() << {};",
                                             .inconclusive = "GTEST_SKIP() << {};",
                                             .stringify_function = "testing::PrintToString"};

/// Returns `text` as a tag. Catch2 reserves brackets, and tags that do not start with a letter or a digit.
std::string format_catch2_tag(const std::string& text) {
  std::string name = escape_unprintable(text);
  std::ranges::replace(name, '[', '(');
  std::ranges::replace(name, ']', ')');
  return fmt::format("[{}{}]",
                     !name.empty() && std::isalnum(static_cast<unsigned char>(name[0])) != 0 ? "" : "req:", name);
}

std::string get_test_group(const Suite& suite) {
  return suite.machine_name == to_cpp_identifier(suite.machine_name) ? suite.machine_name : "Scenario";
}

/// Returns the name of `test`, and its tags for Catch2 or its requirements for GoogleTest.
std::pair<std::string, std::string> get_name_and_tags(const Suite& suite, const TestCase& test,
                                                      TestFramework framework) {
  const std::vector<std::string> requirements = suite.collect_requirements(test);
  if (framework == TestFramework::Catch2)
    return {escape_unprintable(test.name),
            format_catch2_tag(get_test_group(suite)) + join_strings(requirements, "", format_catch2_tag)};
  return {to_cpp_identifier(test.name), escape_unprintable(join_strings(requirements))};
}

std::string generate_test_header(const Suite& suite, const TestCase& test, TestFramework framework) {
  const auto [name, tags] = get_name_and_tags(suite, test, framework);
  if (framework == TestFramework::Catch2)
    return fmt::format("TEST_CASE({}, {}) {{\n", to_cpp_string(name), to_cpp_string(tags));
  const std::string property =
      tags.empty() ? "" : fmt::format("  RecordProperty(\"requirements\", {});\n", to_cpp_string(tags));
  return fmt::format("TEST({}, {}) {{\n{}", get_test_group(suite), name, property);
}

/// Returns the statements of each test, or an empty string for a test that must be a table.
std::vector<std::string> format_inline_tests(const StepCodeGenerator& steps, const FrameworkSyntax& syntax) {
  const Suite& suite = steps.suite;
  std::vector<std::string> bodies(suite.tests.size());
  if (suite.tests.size() > max_tests_by_macro || !list_unmodelled_events(suite).empty()) return bodies;
  std::size_t line_count = 0;
  std::size_t byte_count = 0;
  for (auto [test, body] : std::views::zip(suite.tests, bodies)) {
    if (test.planned_step_count > max_inline_test_lines || !can_inline_test(suite, test)) continue;
    body = format_inline_test(steps, syntax, test);
    const std::size_t test_line_count = std::ranges::count(body, '\n');
    if (test_line_count > max_inline_test_lines) body.clear();
    line_count += body.empty() ? 0 : test_line_count;
    byte_count += body.size();
    if (line_count > max_inline_suite_lines || byte_count > max_inline_suite_bytes)
      return std::vector<std::string>(suite.tests.size());
  }
  return bodies;
}

}  // namespace

bool needs_support_header(const Suite& suite) { return suite.has_events || StepCodeGenerator(suite).has_handles(); }

std::string_view get_support_header() {
  static constexpr char text[] = {
#embed "cordon_test.hpp"
  };
  return {text, sizeof text};
}

void write_cpp_tests(const Suite& suite, TestFramework framework, std::ostream& out) {
  const FrameworkSyntax& syntax = framework == TestFramework::Catch2 ? catch2_syntax : google_test_syntax;
  const StepCodeGenerator steps(suite);
  const std::vector<std::string> inline_bodies = format_inline_tests(steps, syntax);
  std::vector<TableTest> table_tests;
  std::string test_code;
  for (const auto [test, body] : std::views::zip(suite.tests, inline_bodies)) {
    if (suite.tests.size() <= max_tests_by_macro) {
      test_code += generate_test_header(suite, test, framework) +
                   (body.empty() ? fmt::format("  cordon_run_test({});\n", table_tests.size()) : body) + "}\n\n";
    }
    auto [name, tags] = get_name_and_tags(suite, test, framework);
    if (body.empty()) table_tests.emplace_back(&test, std::move(name), std::move(tags));
  }
  if (suite.tests.size() > max_tests_by_macro) {
    test_code = framework == TestFramework::Catch2
                    ? catch2_registration
                    : fmt::format("const char* const cordon_group = {};\n\n{}", to_cpp_string(get_test_group(suite)),
                                  google_test_registration);
  }
  const TableCode table = table_tests.empty() ? TableCode() : generate_test_tables(steps, syntax, table_tests);
  std::string code = table.code + test_code;
  code.insert(0, generate_helpers(code, syntax.stringify_function));

  const std::string namespace_name =
      suite.adapter_config.namespace_name.empty() ? "" : to_cpp_qualified_name(suite.adapter_config.namespace_name);
  out << fmt::format("// Generated by Cordon from {}: {}, {}. Do not edit.\n\n", escape_unprintable(suite.machine_name),
                     format_count(suite.tests.size(), "test"), format_count(suite.count_planned_steps(), "step"))
      << syntax.includes << '\n'
      << generate_standard_includes(code) << '\n'
      << (needs_support_header(suite) ? fmt::format("#include \"{}\"\n", support_header_name) : "") << "#include "
      << to_cpp_string(suite.adapter_config.header) << "\n\n"
      << (namespace_name.empty() ? "" : "namespace " + namespace_name + " {\n") << "namespace {\n\n"
      << table.data << code << "}  // namespace\n"
      << (namespace_name.empty() ? "" : "}  // namespace " + namespace_name + '\n');
}

}  // namespace cordon::formats
