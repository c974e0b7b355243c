#include <fmt/format.h>

#include "formats/report/report_formats.hpp"
#include "support/text.hpp"

namespace cordon::formats {
namespace {

std::string format_teamcity_message(std::string_view event,
                                    std::initializer_list<std::pair<const char*, std::string>> attributes) {
  std::string message = fmt::format("##teamcity[{}", event);
  for (const auto& [name, value] : attributes) {
    message += fmt::format(" {}='", name);
    for (const char c : value) {
      if (std::string_view("|'[]\n").contains(c)) message += '|';
      message += c == '\n' ? 'n' : c;
    }
    message += '\'';
  }
  return message + "]\n";
}

}  // namespace

std::string format_teamcity_suite(std::string_view event, const std::string& machine_name) {
  return format_teamcity_message(event, {{"name", escape_unprintable(machine_name)}});
}

std::string format_teamcity_test(const conformance::TestResult& result) {
  const std::pair<const char*, std::string> name{"name", escape_unprintable(result.name)};
  std::string messages = format_teamcity_message("testStarted", {name});
  if (!result.steps.empty())
    messages += format_teamcity_message(
        "testStdOut", {name, {"out", escape_unprintable_lines(format_step_table(result, max_steps_for_ci))}});
  if (!result.output.empty())
    messages += format_teamcity_message("testStdErr", {name, {"out", escape_unprintable_lines(result.output)}});
  if (result.verdict != conformance::TestResult::Verdict::Passed)
    messages += format_teamcity_message(result.has_failed() ? "testFailed" : "testIgnored",
                                        {name, {"message", escape_unprintable(format_headline(result))}});
  return messages +
         format_teamcity_message("testFinished", {name, {"duration", fmt::format("{:.0f}", 1000 * result.seconds)}});
}

}  // namespace cordon::formats
