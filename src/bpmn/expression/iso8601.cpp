#include "bpmn/expression/iso8601.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <chrono>
#include <cmath>

#include "support/text.hpp"

namespace cordon::bpmn {
namespace {

namespace chrono = std::chrono;

constexpr std::int64_t second_ms = 1000;
constexpr std::int64_t minute_ms = 60 * second_ms;
constexpr std::int64_t hour_ms = 60 * minute_ms;
constexpr double max_duration_ms = 10'000.0 * 365 * day_ms;

std::pair<chrono::year_month_day, std::int64_t> split_timestamp(std::int64_t timestamp) {
  const auto midnight =
      chrono::floor<chrono::days>(chrono::sys_time<chrono::milliseconds>(chrono::milliseconds(timestamp)));
  return {midnight, timestamp - (midnight.time_since_epoch().count() * day_ms)};
}

bool consume_character(std::string_view& text, char expected) {
  if (!text.starts_with(expected)) return false;
  text.remove_prefix(1);
  return true;
}

template <class Number>
bool consume_number(std::string_view& text, Number& number) {
  const std::size_t size = std::min(text.find_first_not_of("0123456789."), text.size());
  const auto [end, error] = std::from_chars(text.data(), text.data() + size, number);
  text.remove_prefix(end - text.data());
  return error == std::errc();
}

/// Consumes "hh:mm", and returns it in milliseconds.
std::optional<std::int64_t> consume_hours_and_minutes(std::string_view& text) {
  std::uint8_t hours = 0;
  std::uint8_t minutes = 0;
  if (!consume_number(text, hours) || !consume_character(text, ':') || !consume_number(text, minutes)) return {};
  return (hours * hour_ms) + (minutes * minute_ms);
}

}  // namespace

std::optional<std::int64_t> parse_duration(std::string_view text) {
  constexpr std::string_view units = "YMWDHMS";
  constexpr std::array unit_lengths{365 * day_ms, 30 * day_ms, 7 * day_ms, day_ms, hour_ms, minute_ms, second_ms};
  constexpr std::size_t first_time_unit = 4;
  const double sign = consume_character(text, '-') ? -1 : 1;
  if (!consume_character(text, 'P') || text.empty()) return {};
  double duration_ms = 0;
  for (std::size_t next_unit = 0; !text.empty();) {
    const bool is_time = next_unit > first_time_unit || consume_character(text, 'T');
    double count = 0;
    if (!consume_number(text, count) || text.empty()) return {};
    const std::size_t unit = units.find(text.front(), is_time ? std::max(next_unit, first_time_unit) : next_unit);
    if (unit == std::string_view::npos || (unit >= first_time_unit) != is_time) return {};
    text.remove_prefix(1);
    duration_ms += count * static_cast<double>(unit_lengths[unit]);
    next_unit = unit + 1;
  }
  return duration_ms > max_duration_ms ? std::nullopt : std::optional<std::int64_t>(std::llround(sign * duration_ms));
}

std::optional<std::int64_t> parse_timestamp(std::string_view text) {
  std::int16_t year = 0;
  std::uint8_t month = 0;
  std::uint8_t day = 0;
  if (!consume_number(text, year) || !consume_character(text, '-') || !consume_number(text, month) ||
      !consume_character(text, '-') || !consume_number(text, day))
    return {};
  const chrono::year_month_day date{chrono::year(year), chrono::month(month), chrono::day(day)};
  if (!date.ok()) return {};
  const std::int64_t midnight = chrono::sys_days(date).time_since_epoch().count() * day_ms;
  if (text.empty()) return midnight;
  if (!consume_character(text, 'T')) return {};
  const std::optional<std::int64_t> time_ms = consume_hours_and_minutes(text);
  double seconds = 0;
  if (!time_ms || (consume_character(text, ':') && !consume_number(text, seconds)) || seconds > 60) return {};
  const std::int64_t local = midnight + *time_ms + std::llround(seconds * second_ms);
  if (text.empty() || text.starts_with('Z')) return local;
  const bool is_behind_utc = consume_character(text, '-');
  if (!is_behind_utc && !consume_character(text, '+')) return {};
  const std::optional<std::int64_t> offset_ms = consume_hours_and_minutes(text);
  if (!offset_ms) return {};
  return is_behind_utc ? local + *offset_ms : local - *offset_ms;
}

std::optional<TimerCycle> split_cycle(std::string_view text) {
  const std::vector<std::string> parts = split_string(text, "/");
  if (parts.size() != 2 || !parts[0].starts_with('R')) return {};
  int count = 0;
  const bool is_bounded =
      std::from_chars(parts[0].data() + 1, parts[0].data() + parts[0].size(), count).ec == std::errc();
  return TimerCycle{is_bounded ? std::optional(count) : std::nullopt, parts[1]};
}

std::string format_duration(std::int64_t duration_ms) {
  if (duration_ms < 0) return '-' + format_duration(-duration_ms);
  const auto format_component = [](auto count, char unit) {
    return count == 0 ? "" : fmt::format("{}{}", count, unit);
  };
  const std::string time = format_component(duration_ms % day_ms / hour_ms, 'H') +
                           format_component(duration_ms % hour_ms / minute_ms, 'M') +
                           format_component(static_cast<double>(duration_ms % minute_ms) / second_ms, 'S');
  return duration_ms == 0 ? "PT0S"
                          : 'P' + format_component(duration_ms / day_ms, 'D') + (time.empty() ? "" : 'T' + time);
}

std::string format_timestamp(std::int64_t timestamp, bool is_date) {
  const auto get_component = [&](const char* name) { return *get_timestamp_component(timestamp, name); };
  const std::string date =
      fmt::format("{:04}-{:02}-{:02}", get_component("year"), get_component("month"), get_component("day"));
  return is_date ? date
                 : fmt::format("{}T{:02}:{:02}:{:02}Z", date, get_component("hour"), get_component("minute"),
                               get_component("second"));
}

std::int64_t add_months(std::int64_t timestamp, int months) {
  const auto [date, time] = split_timestamp(timestamp);
  chrono::year_month_day shifted_date = date + chrono::months(months);
  if (!shifted_date.ok()) shifted_date = shifted_date.year() / shifted_date.month() / chrono::last;
  return (chrono::sys_days(shifted_date).time_since_epoch().count() * day_ms) + time;
}

std::optional<std::int64_t> get_timestamp_component(std::int64_t timestamp, std::string_view name) {
  const auto [date, time] = split_timestamp(timestamp);
  if (name == "year") return static_cast<int>(date.year());
  if (name == "month") return static_cast<unsigned>(date.month());
  if (name == "day") return static_cast<unsigned>(date.day());
  if (name == "weekday") return chrono::weekday(chrono::sys_days(date)).iso_encoding();
  return get_duration_component(time, std::string(name) + 's');
}

std::optional<std::int64_t> get_duration_component(std::int64_t duration_ms, std::string_view name) {
  if (name == "days") return duration_ms / day_ms;
  if (name == "hours") return duration_ms % day_ms / hour_ms;
  if (name == "minutes") return duration_ms % hour_ms / minute_ms;
  return name == "seconds" ? std::optional(duration_ms % minute_ms / second_ms) : std::nullopt;
}

}  // namespace cordon::bpmn
