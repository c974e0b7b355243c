#include "support/diagnostic.hpp"

#include <catch2/catch.hpp>

#include "support/assert.hpp"
#include "support/error.hpp"

using namespace cordon;

TEST_CASE("a diagnostic keeps its range, message and hint after its source is destroyed") {
  const Error error = [] {
    const Source source{"bst.cord", "config Main {}\n  Add(-1); Ad(-2)\n"};
    return Error({&source, 26, 28}, "no action is named 'Ad'", "did you mean 'Add'?");
  }();
  REQUIRE(error.diagnostics.size() == 1);
  const auto& [severity, range, message, hint] = error.diagnostics.front();
  CHECK(severity == Severity::Error);
  CHECK(range == ResolvedRange{"bst.cord", 2, 12, ResolvedRange::Excerpt{"  Add(-1); Ad(-2)", 11, 2}});
  CHECK(message == "no action is named 'Ad'");
  CHECK(hint == "did you mean 'Add'?");
  CHECK(render_error(error) ==
        "bst.cord:2:12: error: no action is named 'Ad'\n"
        "    2 |   Add(-1); Ad(-2)\n"
        "      |            ^~ did you mean 'Add'?");
}

TEST_CASE("lines end at LF, CRLF or CR, and columns count code points") {
  const std::string line_break = GENERATE("\n", "\r\n", "\r");
  const Source source{"a.cord", "one" + line_break + "two" + line_break + "\xC3\xA9\xC3\xA9x" + line_break};
  const auto begin = static_cast<std::uint32_t>(source.text.find('x'));
  CHECK(SourceRange{&source, begin, begin + 1}.format_location() == "a.cord:3:3");
}

TEST_CASE("the excerpt of a long line is cut between characters") {
  std::string line;
  for (int count = 0; count < 500; ++count) line += "\xE2\x82\xAC";
  const Source source{"a.cord", line + 'x' + line};
  const ResolvedRange range = SourceRange{&source, 1500, 1501}.resolve();
  CHECK(range.column == 501);
  CHECK(range.excerpt->range_offset == 33);
  CHECK(range.excerpt->text == line.substr(0, 99) + 'x' + line.substr(0, 99));
}

TEST_CASE("a diagnostic is rendered with the parts that it has") {
  const ResolvedRange whole_line{"run.log", 7};
  CHECK(render_diagnostic({Severity::Warning, {}, "unused", "remove it"}) == "cordon: warning: unused\n  remove it");
  CHECK(render_diagnostic({Severity::Error, whole_line, "bad step"}) == "run.log:7: error: bad step");
  CHECK(render_diagnostic({Severity::Note, whole_line, "see here"}) == "run.log:7: see here");
  CHECK(render_error(Error(ExitCode::BadInput, {make_note("output"), {.message = "failed"}})) ==
        "output\ncordon: error: failed");
  CHECK(render_error(std::runtime_error("other")) == "cordon: error: other");
}

TEST_CASE("each distinct warning reaches the sink once") {
  const Source source{"a.cord", "A; A"};
  std::vector<std::size_t> columns;
  Warnings warnings([&](const Diagnostic& warning) { columns.push_back(*warning.range->column); });
  for (const std::uint32_t begin : {0, 3, 0}) warnings.add({&source, begin, begin + 1}, "never fires");
  CHECK(columns == std::vector<std::size_t>{1, 4});
  CHECK(warnings.get_count() == 2);
}

TEST_CASE("a name is suggested only if it is near") {
  const std::vector<std::string> names{"Add", "Remove", "Contains"};
  CHECK(suggest_name("remvoe", names) == "did you mean 'Remove'?");
  CHECK(suggest_name("Insert", names, "see the list") == "see the list");
}

TEST_CASE("a failed assertion names its condition and its file") {
  const int count = 1;
  CHECK_NOTHROW(CORDON_ASSERT(count == 1));
  CHECK_THROWS_WITH(CORDON_ASSERT(count == 2), Catch::Contains("count == 2") && Catch::Contains("diagnostic_test.cpp"));
}
