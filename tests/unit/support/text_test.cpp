#include "support/text.hpp"

#include <catch2/catch.hpp>

using namespace cordon;

TEST_CASE("splitting trims the parts and drops the empty ones") {
  CHECK(split_string(" a.cpp, b c.cpp ;; ", ",;") == std::vector<std::string>{"a.cpp", "b c.cpp"});
}

TEST_CASE("control characters and invalid UTF-8 are escaped, and valid UTF-8 is kept") {
  CHECK(escape_unprintable("a\n\x1b\xFF\xC3\xA9") == "a\\n\\x1b\\xff\xC3\xA9");
  CHECK(escape_unprintable_lines("a\tb\nc") == "a\\tb\nc\n");
  CHECK(quote_string(R"(say "\")") == R"("say \"\\\"")");
}

TEST_CASE("truncation never splits a character") {
  CHECK(truncate_text("a\xC3\xA9z", 2) == "a...");
  CHECK(truncate_text("a\xC3\xA9z", 3) == "a\xC3\xA9...");
  CHECK(truncate_text("a\xC3\xA9z", 4) == "a\xC3\xA9z");
}
