#include "bpmn/expression/iso8601.hpp"

#include <fmt/format.h>

#include <catch2/catch.hpp>
#include <chrono>
#include <random>

namespace cordon::bpmn {
namespace {

constexpr std::int64_t one_hour_ms = 3'600'000;

TEST_CASE("timestamps agree with std::chrono and survive a round trip") {
  std::mt19937 random(1);
  for (int i = 0; i < 500; ++i) {
    const int year = 1800 + static_cast<int>(random() % 600);
    const unsigned month = 1 + (random() % 12);
    const unsigned day = 1 + (random() % 31);
    const std::int64_t seconds = static_cast<std::int64_t>(random() % 86'400);
    const std::string text = fmt::format("{}-{:02}-{:02}T{:02}:{:02}:{:02}Z", year, month, day, seconds / 3600,
                                         seconds / 60 % 60, seconds % 60);
    CAPTURE(text);
    const std::chrono::year_month_day date{std::chrono::year(year), std::chrono::month(month), std::chrono::day(day)};
    REQUIRE(parse_timestamp(text).has_value() == date.ok());
    if (!date.ok()) continue;
    const std::chrono::sys_time<std::chrono::milliseconds> time =
        std::chrono::sys_days(date) + std::chrono::seconds(seconds);
    const std::int64_t expected = time.time_since_epoch().count();
    CHECK(parse_timestamp(text) == expected);
    CHECK(format_timestamp(expected) == text);
    CHECK(format_timestamp(expected, true) == text.substr(0, 10));
  }
}

TEST_CASE("a timestamp may omit its time or seconds, and may have an offset") {
  CHECK(parse_timestamp("2025-01-01") == clock_start_ms);
  CHECK(parse_timestamp("2025-01-01T02:00") == clock_start_ms + (2 * one_hour_ms));
  CHECK(parse_timestamp("2025-01-01T00:00:01.5Z") == clock_start_ms + 1500);
  CHECK(parse_timestamp("2025-01-01T02:00:00+02:00") == clock_start_ms);
  CHECK(parse_timestamp("2024-12-31T20:30:00-03:30") == clock_start_ms);
  for (const char* text : {"", "2025", "2025-13-01", "2025-02-29", "2025-01-01 00:00", "2025-01-01T00",
                           "2025-01-01T00:00:61", "2025-01-01T00:00+1"}) {
    CAPTURE(text);
    CHECK(!parse_timestamp(text));
  }
}

TEST_CASE("a duration distinguishes months from minutes, and requires its units in order") {
  CHECK(parse_duration("P1M") == 30 * day_ms);
  CHECK(parse_duration("PT1M") == 60'000);
  CHECK(parse_duration("P1Y2W3DT4H") == ((365 + 14 + 3) * day_ms) + (4 * one_hour_ms));
  CHECK(parse_duration("-PT0.25S") == -250);
  for (const char* text : {"", "P", "PT", "1D", "P1", "P1H", "PT1D", "P1D1Y", "P1D1D", "P1DT", "P10001Y"}) {
    CAPTURE(text);
    CHECK(!parse_duration(text));
  }
}

TEST_CASE("durations survive a round trip") {
  CHECK(format_duration(0) == "PT0S");
  CHECK(format_duration(day_ms + 1500) == "P1DT1.5S");
  std::mt19937 random(2);
  for (const std::int64_t unit_ms : {std::int64_t{1}, std::int64_t{1000}, one_hour_ms, day_ms}) {
    for (int i = 0; i < 100; ++i) {
      const std::int64_t duration_ms = (static_cast<std::int64_t>(random() % 200'000) - 100'000) * unit_ms;
      CHECK(parse_duration(format_duration(duration_ms)) == duration_ms);
    }
  }
}

TEST_CASE("a cycle has a period and an optional repetition count") {
  const TimerCycle bounded = split_cycle("R3/PT1H").value_or(TimerCycle());
  CHECK(bounded.repetition_count == 3);
  CHECK(bounded.period == "PT1H");
  const TimerCycle unbounded = split_cycle("R/P1D").value_or(TimerCycle());
  CHECK(!unbounded.repetition_count);
  CHECK(unbounded.period == "P1D");
  for (const char* text : {"PT1H", "R3", "0 0/5 * * * ?", "R3/2025-01-01/P1D"}) CHECK(!split_cycle(text));
}

TEST_CASE("adding months clamps the day and keeps the time") {
  const std::int64_t start = parse_timestamp("2024-01-31T12:00:00Z").value_or(0);
  CHECK(format_timestamp(add_months(start, 1)) == "2024-02-29T12:00:00Z");
  CHECK(format_timestamp(add_months(start, 13)) == "2025-02-28T12:00:00Z");
  CHECK(format_timestamp(add_months(start, -1)) == "2023-12-31T12:00:00Z");
}

TEST_CASE("components exclude the larger units") {
  CHECK(get_timestamp_component(clock_start_ms, "weekday") == 3);
  CHECK(get_timestamp_component(-1000, "hour") == 23);
  CHECK(get_duration_component(50 * one_hour_ms, "days") == 2);
  CHECK(get_duration_component(50 * one_hour_ms, "hours") == 2);
  CHECK(!get_timestamp_component(clock_start_ms, "century"));
}

}  // namespace
}  // namespace cordon::bpmn
