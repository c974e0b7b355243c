#include "harness/harness.hpp"

using namespace harness;

TEST_CASE("the code criterion ignores system headers, wherever they are installed") {
  const TemporaryDirectory project(get_sample_path("bst"));
  fs::create_directory(project / "vendor");
  project.write_file("vendor/sign.hpp", "inline int get_sign(int x) {\n  if (x < 100) return 1;\n  return 0;\n}\n");
  project.replace_in_file("bst.hpp", "#pragma once",
                          "#pragma once\n#include <sign.hpp>\ninline const int sign = get_sign(1);");
  const auto find_uncovered_lines = [&](const std::string& flag) {
    const CommandResult result = run_shell("CXXFLAGS='" + flag + project / "vendor' cordon ensemble " + project.path +
                                           " Keys0To3 --criterion code --json");
    INFO(result.output);
    REQUIRE(result.exit_status == 0);
    return Json::parse(result.output)["uncovered"];
  };
  CHECK(find_uncovered_lines("-isystem ").empty());
  CHECK_THAT(find_uncovered_lines("-I").dump(), Contains("sign.hpp:3"));
}

TEST_CASE("the code criterion counts the branches of the source, and not the cleanups of new-expressions") {
  const TemporaryDirectory project;
  project.write_file("main.cord",
                     "config Main { action void Adapter.Put(int x); } machine M() : Main { Put(0) | Put(1) }");
  project.write_file("adapter.hpp", R"(#include <string>
    int identity(int x) { return x; }
    struct Adapter {
      void* last;
      void Put(int x) {
        last = new int(x);
        last = new std::string(x,
                               'a');
        if (identity(x) == 1) last = new int(x);
        if (identity(x) == 2) last = new int(x);
        if (identity(x) == 3) identity(x);  // a new branch
        delete[] new int[x + 1];
        static const std::string name = "name";
        try {
          throw x;
        } catch (int) {
        }
      }
    };)");
  const CommandResult result = run_cordon({"ensemble", project.path, "M", "--criterion", "code"});
  CHECK_THAT(result.output, Contains("4 of 6 branches") && Contains("adapter.hpp:10: a branch is never taken") &&
                                Contains("adapter.hpp:11: a branch is never taken"));
}
