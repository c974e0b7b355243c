#pragma once

// This header converts between ISO 8601 text and milliseconds. In a duration, a month counts as 30 days, and a year as
// 365.

#include <cstdint>
#include <optional>
#include <string>

namespace cordon::bpmn {

/// The clock of every test case starts at 2025-01-01T00:00:00Z.
inline constexpr std::int64_t clock_start_ms = 1'735'689'600'000;
inline constexpr std::int64_t day_ms = 86'400'000;

/// Returns nothing for invalid `text`, or for a duration of more than 10,000 years.
std::optional<std::int64_t> parse_duration(std::string_view text);
/// Parses a date, or a date and a time, which is in UTC unless it has an offset. Returns nothing for invalid `text`.
std::optional<std::int64_t> parse_timestamp(std::string_view text);

/// A repeating interval such as "R3/PT1H".
struct TimerCycle {
  std::optional<int> repetition_count;  ///< It is empty for an unbounded cycle.
  std::string period;                   ///< It has not been validated as a duration.
};

/// Returns the two parts of `text`, or nothing for any other form of cycle, such as a cron expression.
std::optional<TimerCycle> split_cycle(std::string_view text);

std::string format_duration(std::int64_t duration_ms);
std::string format_timestamp(std::int64_t timestamp, bool is_date = false);

/// Adds calendar months to `timestamp`. A day that the target month lacks becomes its last day.
std::int64_t add_months(std::int64_t timestamp, int months);
/// Returns the "year", "month", "day", "weekday", "hour", "minute" or "second" of `timestamp` in UTC.
std::optional<std::int64_t> get_timestamp_component(std::int64_t timestamp, std::string_view name);
/// Returns the "days", "hours", "minutes" or "seconds" of `duration_ms`, each without the larger units.
std::optional<std::int64_t> get_duration_component(std::int64_t duration_ms, std::string_view name);

}  // namespace cordon::bpmn
