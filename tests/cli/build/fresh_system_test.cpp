#include "cli/build/counter_project.hpp"

using namespace harness;

namespace {

void run_in_directory(const TemporaryDirectory& directory, const std::string& command) {
  const CommandResult result = run_shell("cd " + directory.path + " && " + command);
  INFO(result.output);
  REQUIRE(result.exit_status == 0);
}

void check_libraries_are_relinked(const CounterProject& project) {
  run_in_directory(project, "mkdir first 'my lib'");
  const auto build_library = [&](const std::string& source, const std::string& archive_command) {
    run_in_directory(project, "cc -fPIC -c " + source + " -o system.o && " + archive_command + " system.o");
  };
  build_library("correct.c", "ar csrDT libthin.a");
  project.run_tests({"--set", "Libraries=" + project / "libthin.a"}, 0);
  build_library("faulty.c", "ar csrDT libthin.a");
  project.run_tests({"--set", "Libraries=" + project / "libthin.a"}, 1);

  const Arguments by_name{"--set", "Libraries=-L" + project / "first, -L'" + project / "my lib', system"};
  build_library("faulty.c", "ar csrD 'my lib/libsystem.a'");
  project.run_tests(by_name, 1);
  build_library("correct.c", "ar csrD 'my lib/libsystem.a'");
  project.run_tests(by_name, 0);
  build_library("faulty.c", "ar csrD first/libsystem.a");
  project.run_tests(by_name, 1);
}

void check_parent_of_link_is_resolved(const CounterProject& project) {
  run_in_directory(
      project, "mkdir -p real/inner && ln -s real/inner link && cp faulty.c real/system.c && cp correct.c system.c");
  project.run_tests({"--set", "Sources=" + project / "link/../system.c"}, 1);
}

/// Each system fails unless `condition` holds when a walk starts. `change` then makes it false.
void check_walks_start_fresh(const CounterProject& project) {
  const std::vector<std::pair<std::string, std::string>> conditions_and_changes{
      {"access(\"self\", F_OK) != 0", "chdir(\"/proc\")"},
      {"getenv(\"CORDON_VISITED\") == 0", "setenv(\"CORDON_VISITED\", \"1\", 1)"},
      {"umask(0123) != 0123", ""},
      {"signal(SIGUSR1, SIG_IGN) == SIG_DFL", ""},
      {"(first = rand(), srand(1), first == rand())", ""},
      {"strcmp(setlocale(LC_CTYPE, 0), \"C\") == 0", "setlocale(LC_CTYPE, \"C.UTF-8\")"}};
  for (const auto& [condition, change] : conditions_and_changes) {
    INFO(condition);
    std::string source;
    for (const std::string header : {"locale", "signal", "stdlib", "string", "sys/stat", "unistd"})
      source += "#include <" + header + ".h>\n";
    source
        .append(R"(int next(int count) { return (count + 1) % 3; }
        int first;
        void visit(const char* phase) { if (strcmp(phase, "constructor") == 0) { if (!()")
        .append(condition)
        .append(")) abort();")
        .append(change)
        .append("; } }");
    project.write_file("stateful.c", source);
    const Json summary = project.run_tests(
        {"--set", "Sources=" + project / "stateful.c", "--on-the-fly", "--steps", "12", "--walk-length", "4"}, 0);
    CHECK(summary["walks"] >= 3);
  }
}

void check_stateless_walks_share_a_process(const CounterProject& project) {
  project.run_tests({"--set", "Sources=" + project / "correct.c", "--on-the-fly", "--steps", "12", "--walk-length", "4",
                     "--before", "echo $PPID >> " + project / "workers"},
                    0);
  CHECK(run_shell("sort -u " + project / "workers" + " | wc -l").output == "1\n");
}

}  // namespace

TEST_CASE("a run tests the code that is on disk, in a fresh process state") {
  const CounterProject project;
  project.write_file("correct.c", "void visit(const char* phase) {} int next(int count) { return (count + 1) % 3; }");
  project.write_file("faulty.c", "void visit(const char* phase) {} int next(int count) { return (count + 2) % 3; }");
  check_libraries_are_relinked(project);
  check_parent_of_link_is_resolved(project);
  check_walks_start_fresh(project);
  check_stateless_walks_share_a_process(project);
}
