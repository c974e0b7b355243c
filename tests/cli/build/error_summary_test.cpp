#include "harness/harness.hpp"

using namespace harness;

TEST_CASE("with --json, an error is also printed as a summary") {
  const TemporaryDirectory project;
  project.write_file("main.cord", "config Main {}\n// caf\xE9\n");
  for (const std::string command : {"lint", "list", "explore", "check", "generate", "run"}) {
    const Json summary = run_and_read_summary({command, project.path}, 2);
    CHECK(summary["errors"] == 1);
    const Json& diagnostic = summary["diagnostics"][0];
    CHECK(diagnostic["file"] == project / "main.cord");
    CHECK(diagnostic["line"] == 2);
    CHECK(diagnostic["column"] == 7);
    CHECK_THAT(diagnostic["message"], Contains("not UTF-8"));
  }
  CHECK(run_and_read_summary({"lint", project.path, "--unknown"}, 2)["errors"] == 1);
}
