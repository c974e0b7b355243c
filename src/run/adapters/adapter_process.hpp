#pragma once

#include <chrono>

#include "support/files.hpp"
#include "value/json.hpp"

namespace cordon::run {

/// Exchanges lines with an adapter over its standard input and output. Reading and writing throw a ConformanceFailure
/// if the adapter has exited or a line is too long, and an Error if its command cannot be started. It must be used in a
/// supervised worker, since it never kills the adapter.
class AdapterProcess {
 public:
  using Clock = std::chrono::steady_clock;

  AdapterProcess(const std::string& command, const fs::path& directory);
  AdapterProcess(const AdapterProcess&) = delete;
  AdapterProcess& operator=(const AdapterProcess&) = delete;
  ~AdapterProcess();

  /// `line` must include its newline.
  void write_line(std::string_view line);
  /// Returns the next line, which is valid until the next call, or nothing if none is complete by `deadline`.
  std::optional<std::string_view> read_line(Clock::time_point deadline);
  bool has_buffered_input() const { return read_offset_ < input_buffer_.size(); }

  bool is_synchronized = true;  ///< Every request has had exactly one valid response, so the adapter can be reused.
  bool has_responded = false;   ///< The command has started, so a later exit status is the adapter's own.

 private:
  struct Process;

  bool wait_for_input(Clock::time_point deadline) const;
  std::optional<int> wait_for_exit() const;
  [[noreturn]] void throw_termination_failure() const;

  std::string command_;
  std::unique_ptr<Process> process_;
  std::string input_buffer_;
  std::size_t read_offset_ = 0;
  std::vector<char> read_buffer_ = std::vector<char>(std::size_t{64} << 10);
};

/// Parses `line`, and throws a ConformanceFailure unless it is a JSON object.
Json parse_message(std::string_view line);

}  // namespace cordon::run
