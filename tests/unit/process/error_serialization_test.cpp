#include "process/error_serialization.hpp"

#include <catch2/catch.hpp>

namespace cordon {
namespace {

TEST_CASE("an Error round-trips with every optional field present or absent") {
  const Error error(ExitCode::Violation,
                    {{Severity::Note, std::nullopt, std::string("\0\xff", 2)},
                     {Severity::Warning, ResolvedRange{"log", 3}, "whole line"},
                     {Severity::Error, ResolvedRange{"a.cord", 1, 2, {{"excerpt", 4, 5}}}, "message", "hint"}});
  const std::optional<Error> copy = deserialize_error(serialize_error(error));
  REQUIRE(copy);
  CHECK(copy->exit_code == error.exit_code);
  CHECK(copy->diagnostics == error.diagnostics);
}

TEST_CASE("a truncated serialized Error is rejected") {
  const std::string bytes = serialize_error(Error("message", "hint"));
  for (std::size_t size = 0; size < bytes.size(); ++size) CHECK_FALSE(deserialize_error(bytes.substr(0, size)));
}

}  // namespace
}  // namespace cordon
