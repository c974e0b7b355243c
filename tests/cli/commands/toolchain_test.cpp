#include "harness/harness.hpp"

using namespace harness;

TEST_CASE("the scripts reject an old compiler, CMake or Node.js before they build anything") {
  const auto [script, program, version, requirement] =
      GENERATE(table<std::string, std::string, std::string, std::string>({
          {"demo", "c++", "12", "GCC 16"},
          {"test", "c++", "9.4.0", "GCC 16"},
          {"demo", "cmake", "cmake version 3.25.1", "CMake 4.4"},
          {"test", "cmake", "cmake version 4.3.9", "CMake 4.4"},
          {"test", "node", "v20.19.0", "Node.js 26"},
      }));
  const TemporaryDirectory directory;
  fs::copy(SOURCE_DIRECTORY "/scripts", directory / "scripts");
  directory.write_file(program, "#!/bin/sh\necho " + version + '\n');
  fs::permissions(directory / program, fs::perms::owner_all);
  const CommandResult result =
      run_shell("unset CXX; PATH=" + directory.path + ":$PATH " + directory / ("scripts/" + script));
  CHECK(result.exit_status == 2);
  CHECK_THAT(result.output, Contains("needs " + requirement) && Contains('\'' + program + '\''));
}
