#include "support/regex.hpp"

#include <catch2/catch.hpp>

using cordon::Regex;

TEST_CASE("a regular expression finds each match, with its first group if that matched") {
  const std::string_view text = "a=1, b, c=23";
  const std::vector<Regex::Match> matches = Regex("[a-z](?:=(\\d+))?").find_all(text);
  REQUIRE(matches.size() == 3);
  CHECK(matches[0].first_group == "1");
  CHECK(matches[1].first_group.empty());
  CHECK(matches[2].text == "c=23");
  CHECK(matches[2].text.data() - text.data() == 8);
}

TEST_CASE("a regular expression searches and replaces only within the given view") {
  const std::string_view text = std::string_view("ab12").substr(0, 3);
  CHECK_FALSE(Regex("12").is_found_in(text));
  CHECK(Regex("([a-z])").replace_all(text, "<$1>") == "<a><b>1");
  CHECK_THROWS_AS(Regex("("), std::runtime_error);
}

TEST_CASE("a regular expression matches characters, not bytes") {
  CHECK(Regex("^.$").is_found_in("é"));
  CHECK(Regex("(?i)é").is_found_in("É"));
  CHECK(Regex(".").replace_all("héé", "x") == "xxx");
  const std::vector<Regex::Match> matches = Regex("<(.*?)>").find_all("\xE9<é\xFF>");
  REQUIRE(matches.size() == 1);
  CHECK(matches[0].first_group == "é\xFF");
}
