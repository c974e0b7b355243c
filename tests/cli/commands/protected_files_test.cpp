// Checks that no command replaces a file of the user's.

#include "harness/harness.hpp"

using namespace harness;

namespace {

/// A project without a model. `generate` writes its suite to Counter.cpp unless `switches` say otherwise.
class CounterProject : public TemporaryDirectory {
 public:
  explicit CounterProject(const std::string& switches = {}) {
    write_file("main.cord", "config Main { action void Adapter.Increment(); " + switches +
                                " }\nmachine Counter() : Main { construct test cases for Increment }");
    write_file("adapter.hpp", "#include \"counter.hpp\"\nstruct Adapter { void Increment() {} };");
    write_file("counter.hpp", "#include <table.json>\n");
    fs::create_directory(*this / "data");
    write_file("data/table.json", "// the user's table");
  }

  /// Checks that `command` exits with status 2, names `file`, and leaves its content as it was.
  void check_file_is_protected(const std::string& command, const std::string& file) const {
    const std::string content = read_file(*this / file);
    const CommandResult result = run_shell("cd " + path + " && cordon " + command);
    INFO(command << '\n' << result.output);
    CHECK(result.exit_status == 2);
    CHECK_THAT(result.output, Contains(file));
    CHECK(read_file(*this / file) == content);
  }
};

}  // namespace

TEST_CASE("a file that the build reads is not replaced, even if the command line names it") {
  const CounterProject project(
      R"(switch Sources = "*.cpp"; switch IncludePaths = "data"; switch Libraries = "data/libc.a";)");
  project.write_file("Counter.cpp", "int count;");
  project.write_file("data/libc.a", "!<arch>\n");
  fs::create_symlink("Counter.cpp", project / "link.cc");
  project.check_file_is_protected("generate .", "Counter.cpp");
  project.check_file_is_protected("generate . -o ./Counter.cpp", "Counter.cpp");
  project.check_file_is_protected("generate . -o link.cc", "link.cc");
  project.check_file_is_protected("sample . -o Counter.cpp", "Counter.cpp");
  project.check_file_is_protected("run . --save-failure Counter.cpp", "Counter.cpp");
  project.check_file_is_protected("run . --dry-run --names counter.hpp", "counter.hpp");
  project.check_file_is_protected("run . --dry-run --junit-xml data/libc.a", "data/libc.a");
  project.check_file_is_protected("explore . -o data/table.json", "data/table.json");
}

TEST_CASE("a report replaces neither an adapter's script nor a diagram's test cases") {
  const CounterProject project(R"(switch AdapterCommand = "python3 'adapter.py'";)");
  project.write_file("adapter.py", "# the user's adapter");
  project.check_file_is_protected("run . --dry-run --junit-xml adapter.py", "adapter.py");
  fs::copy_file(get_sample_path("order/order.bpmn"), project / "order.bpmn");
  project.write_file("order.test.json", R"({"testCases": []})");
  project.check_file_is_protected("check order.bpmn -o order.test.json", "order.test.json");
  project.write_file("other.json", R"({"testCases": []})");
  project.check_file_is_protected("run order.bpmn --report order.test.json", "order.test.json");
  project.check_file_is_protected("run order.bpmn --suite other.json --report order.test.json", "order.test.json");
}

TEST_CASE("an output whose path Cordon chose replaces only a file that Cordon wrote") {
  const std::string file = GENERATE("Counter.cpp", "Counter.json", "Counter.html", "Counter.csv");
  const CounterProject project("switch GeneratedTestFile = \"" + file + "\";");
  REQUIRE(run_cordon({"generate", project.path}).exit_status == 0);
  const std::string first_output = read_file(project / file);
  project.replace_in_file("main.cord", "for Increment", "for Increment{2}");
  REQUIRE(run_cordon({"generate", project.path}).exit_status == 0);
  CHECK(read_file(project / file) != first_output);

  project.write_file(file, "the user's notes");
  project.check_file_is_protected("generate .", file);
  CHECK(run_cordon({"generate", project.path, "-o", project / file}).exit_status == 0);
}

TEST_CASE("the output of a template is replaced until the user edits it") {
  const CounterProject project("switch GeneratedTestFile = \"tests.feature\";");
  const std::string command = "generate . --template " + get_sample_path("templates/gherkin.mustache");
  REQUIRE(run_shell("cd " + project.path + " && cordon " + command).exit_status == 0);
  project.replace_in_file("main.cord", "for Increment", "for Increment{2}");
  REQUIRE(run_shell("cd " + project.path + " && cordon " + command).exit_status == 0);
  project.replace_in_file("tests.feature", "When I call", "When the user calls");
  project.check_file_is_protected(command, "tests.feature");
}

TEST_CASE("the support header and the glue do not replace files of the same name") {
  const CounterProject project;
  fs::create_directory(project / "out");
  project.write_file("out/cordon_test.hpp", "// the user's header");
  project.check_file_is_protected("generate " + get_sample_path("chat") + " Tests -o out/tests.cpp",
                                  "out/cordon_test.hpp");
  CHECK_FALSE(fs::exists(project / "out/tests.cpp"));
  fs::remove(project / "out/cordon_test.hpp");

  for (int round = 0; round < 2; ++round)
    REQUIRE(run_cordon({"glue", project.path, "-o", project / "out"}).exit_status == 0);
  project.write_file("out/glue.cpp", "int users_glue;");
  project.check_file_is_protected("glue . -o out", "out/glue.cpp");
}
