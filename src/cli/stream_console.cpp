#include "cli/stream_console.hpp"

#include <poll.h>
#include <unistd.h>

#include <iostream>

#include "support/interrupt.hpp"
#include "support/text.hpp"

namespace cordon::cli {
namespace {

constexpr auto progress_interval = std::chrono::milliseconds(500);

}  // namespace

StreamConsole::StreamConsole(ConsoleOptions options, std::ostream& out, std::ostream& errors)
    : options_(options),
      out_(out),
      errors_(errors),
      next_progress_time_(std::chrono::steady_clock::now() + progress_interval) {}

void StreamConsole::print_violation(const std::string& text) {
  if (options_.is_json) {
    print_error(text);
  } else {
    print_raw(text + '\n');
  }
}

void StreamConsole::print_diagnostics(std::span<const Diagnostic> diagnostics) {
  print_error(render_diagnostics(diagnostics));
}

void StreamConsole::print_warning(const Diagnostic& warning) {
  if (!options_.is_quiet) print_diagnostics({&warning, 1});
}

void StreamConsole::print_info(const std::string& text) {
  clear_progress();
  if (!options_.is_quiet && !options_.is_json) out_ << text << '\n' << std::flush;
}

void StreamConsole::print_error(const std::string& text) {
  clear_progress();
  errors_ << text << '\n';
}

void StreamConsole::print_raw(const std::string& text) {
  clear_progress();
  out_ << text << std::flush;
}

void StreamConsole::print_summary(const Json& summary) {
  clear_progress();
  if (options_.is_json) out_ << serialize_json(summary) << '\n';
  has_printed_summary_ = true;
}

void StreamConsole::show_progress(const std::string& text) {
  if (std::chrono::steady_clock::now() < next_progress_time_) return;
  next_progress_time_ = std::chrono::steady_clock::now() + progress_interval;
  if (options_.is_quiet || &errors_ != &std::cerr || isatty(STDERR_FILENO) == 0) return;
  errors_ << '\r' << escape_unprintable(text) << "\x1b[K" << std::flush;
  is_progress_visible_ = true;
}

std::optional<std::string> StreamConsole::prompt_user(const std::string& prompt) {
  clear_progress();
  (options_.is_json ? errors_ : out_) << prompt << std::flush;
  // Unlike `read`, `poll` returns on Ctrl-C. Bytes are read one at a time, since `poll` cannot see into a buffer.
  std::string line;
  char character = 0;
  for (pollfd input{STDIN_FILENO, POLLIN, 0};
       poll(&input, 1, -1) > 0 && read(STDIN_FILENO, &character, 1) == 1 && character != '\n';)
    line += character;
  if (isatty(STDIN_FILENO) == 0 || character != '\n')
    (options_.is_json ? errors_ : out_) << escape_unprintable(line) << '\n';
  return character == '\n' || (!line.empty() && !is_interrupted()) ? std::optional(line) : std::nullopt;
}

void StreamConsole::clear_progress() {
  if (std::exchange(is_progress_visible_, false)) errors_ << "\r\x1b[K" << std::flush;
}

}  // namespace cordon::cli
