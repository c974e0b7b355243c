#include "process/subprocess.hpp"

#include <sys/wait.h>

#include <catch2/catch.hpp>
#include <csignal>

#include "support/error.hpp"

namespace cordon {
namespace {

TEST_CASE("a command line is split and unquoted, and nothing is expanded") {
  CHECK(split_command_line(R"( g++  "-DA=b c" '$HOME' a\ b)") ==
        std::vector<std::string>{"g++", "-DA=b c", "$HOME", "a b"});
  CHECK_THROWS_AS(split_command_line(R"(a\q)"), Error);
}

TEST_CASE("only an executable file is found as a program") {
  CHECK(find_program("sh"));
  CHECK(find_program("/bin/sh") == fs::path("/bin/sh"));
  CHECK_FALSE(find_program("no-such-program"));
  CHECK_FALSE(find_program("/bin"));
}

TEST_CASE("an empty environment variable counts as unset") {
  setenv("CORDON_UNIT_VARIABLE", "", 1);
  CHECK(get_environment_variable("CORDON_UNIT_VARIABLE", "fallback") == "fallback");
  setenv("CORDON_UNIT_VARIABLE", "value", 1);
  CHECK(get_environment_variable("CORDON_UNIT_VARIABLE", "fallback") == "value");
}

TEST_CASE("a signal is described as a crash, also when a shell passes it on") {
  CHECK(describe_exit_status(W_EXITCODE(3, 0)) == "exited with status 3");
  CHECK(describe_exit_status(W_EXITCODE(255, 0)) == "exited with status 255");
  CHECK(describe_exit_status(W_EXITCODE(0, SIGABRT)) == "crashed (aborted)");
  CHECK(describe_exit_status(W_EXITCODE(128 + SIGABRT, 0)) == "crashed (aborted)");
}

TEST_CASE("a program gets its input, and its two outputs and its status are returned") {
  const ProcessResult result = run_program("/bin/sh", {"-c", "cat; echo problem >&2; exit 4"}, "input");
  CHECK(result.exit_status == 4);
  CHECK(result.output == "input");
  CHECK(result.error_output == "problem\n");
}

}  // namespace
}  // namespace cordon
