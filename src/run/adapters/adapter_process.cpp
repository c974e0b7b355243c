#include "run/adapters/adapter_process.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>
#include <utility>
// Boost.Process 1.81 relies on the headers above.
#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/io.hpp>
#include <boost/process/start_dir.hpp>

#include "process/subprocess.hpp"
#include "run/adapters/protocol_codec.hpp"
#include "support/error.hpp"

namespace cordon::run {
namespace {

using conformance::ConformanceFailure;
namespace bp = boost::process;

constexpr std::size_t max_line_length = std::size_t{16} << 20;
constexpr auto adapter_exit_timeout = std::chrono::seconds(2);
// A shell exits with one of these if it cannot start a command.
constexpr int not_executable_status = 126;
constexpr int not_found_status = 127;

}  // namespace

struct AdapterProcess::Process {
  bp::pipe stdin_pipe;
  bp::pipe stdout_pipe;
  bp::child child;
};

AdapterProcess::AdapterProcess(const std::string& command, const fs::path& directory)
    : command_(command), process_(std::make_unique<Process>()) {
  process_->child =
      bp::child("/bin/sh", bp::args = std::vector<std::string>{"-c", command}, bp::start_dir = directory.string(),
                (bp::std_in < process_->stdin_pipe), (bp::std_out > process_->stdout_pipe));
  process_->child.detach();  // The supervisor kills any process that remains.
  std::signal(SIGPIPE, SIG_IGN);
}

AdapterProcess::~AdapterProcess() {
  process_->stdin_pipe.close();
  if (is_synchronized) wait_for_exit();
}

void AdapterProcess::write_line(std::string_view line) {
  while (!line.empty()) {
    const ssize_t written_count = ::write(process_->stdin_pipe.native_sink(), line.data(), line.size());
    if (written_count < 0) throw_termination_failure();
    line.remove_prefix(written_count);
  }
}

std::optional<std::string_view> AdapterProcess::read_line(Clock::time_point deadline) {
  std::size_t search_offset = read_offset_;
  while (true) {
    if (const std::size_t end = input_buffer_.find('\n', search_offset); end != std::string::npos) {
      const std::size_t begin = std::exchange(read_offset_, end + 1);
      return std::string_view(input_buffer_).substr(begin, end - begin);
    }
    input_buffer_.erase(0, std::exchange(read_offset_, 0));
    search_offset = input_buffer_.size();
    if (search_offset > max_line_length)
      throw ConformanceFailure(
          fmt::format("the adapter floods its output: it wrote {} MB without ending a line", max_line_length >> 20U));
    if (!wait_for_input(deadline)) return {};
    const ssize_t count = ::read(process_->stdout_pipe.native_source(), read_buffer_.data(), read_buffer_.size());
    if (count <= 0) throw_termination_failure();
    input_buffer_.append(read_buffer_.data(), count);
  }
}

bool AdapterProcess::wait_for_input(Clock::time_point deadline) const {
  if (deadline == Clock::time_point::max()) return true;
  const auto remaining_ms = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
  pollfd input{process_->stdout_pipe.native_source(), POLLIN, 0};
  return poll(&input, 1, static_cast<int>(std::clamp<std::int64_t>(remaining_ms, 0, INT32_MAX))) > 0;
}

std::optional<int> AdapterProcess::wait_for_exit() const {
  int status = 0;
  const auto deadline = Clock::now() + adapter_exit_timeout;
  while (waitpid(process_->child.id(), &status, WNOHANG) == 0) {
    if (Clock::now() > deadline) return {};
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return status;
}

void AdapterProcess::throw_termination_failure() const {
  const std::optional<int> status = wait_for_exit();
  if (!status) throw ConformanceFailure("the adapter closed its standard input or output");
  if (!has_responded && WIFEXITED(*status) &&
      (WEXITSTATUS(*status) == not_found_status || WEXITSTATUS(*status) == not_executable_status))
    throw Error(fmt::format("cannot start the adapter '{}'", command_), "give a shell command that starts it");
  throw ConformanceFailure("the adapter " + describe_exit_status(*status));
}

Json parse_message(std::string_view line) {
  try {
    if (Json message = parse_json(line, "it"); message.is_object()) return message;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the message below says more
  }
  throw ConformanceFailure(
      fmt::format("the adapter wrote {}, which is not a JSON object; it must print all else to standard error",
                  quote_message(line)));
}

}  // namespace cordon::run
