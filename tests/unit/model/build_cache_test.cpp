#include "model/build_cache.hpp"

#include <catch2/catch.hpp>

#include "process/subprocess.hpp"
#include "scratch_directory.hpp"
#include "support/error.hpp"

namespace cordon::model {
namespace {

using Strings = std::vector<std::string>;

/// A C project with its own cache. Its compiler is a script that counts the compiles and calls `cc`.
class CachedProject {
 public:
  CachedProject() {
    setenv("XDG_CACHE_HOME", (directory / "cache").c_str(), 1);
    for (const char* name : {"first", "include/nested", "source"}) fs::create_directories(directory / name);
    write_file(directory / "main.c", "#include \"source/system.h\"\nconst char* text = TEXT;\n");
    write_file(directory / "source/system.h", "#include \"nested/text.h\"\n");
    write_header("include/nested/text.h", "original");
    write_file(directory / "count", "");
    write_file(directory / "flags", "");
    write_file(directory / "compiler.sh", R"(case "$*" in
        *--fail*) { seq 100; echo "error: bad token"; seq 100; } >&2; exit 1;;
        *-MF*) printf x >> "${0%/*}/count";;
      esac
      exec cc $(cat "${0%/*}/flags") "$@")");
  }
  CachedProject(const CachedProject&) = delete;
  CachedProject& operator=(const CachedProject&) = delete;
  ~CachedProject() { setenv("XDG_CACHE_HOME", previous_cache_.c_str(), 1); }

  void write_header(const std::string& name, const std::string& text) const {
    fs::create_directories((directory / name).parent_path());
    write_file(directory / name, "#define TEXT \"" + text + "\"\n");
  }
  fs::path build_artifact(const std::string& flag = "-O2") const {
    return build_cached(
        {.description = "the project",
         .compiler = {"sh", directory / "compiler.sh"},
         .flags = {flag, "-I", directory / "absent", "-I", directory / "first", "-I", directory / "include"},
         .inputs = {directory / "main.c"},
         .trailing_flags = {"-c"},
         .output_extension = ".o"});
  }
  bool builds_text(const std::string& text) const { return read_file(build_artifact()).contains(text); }
  std::size_t get_compile_count() const { return read_file(directory / "count").size(); }

  const ScratchDirectory directory;

 private:
  std::string previous_cache_ = get_environment_variable("XDG_CACHE_HOME");
};

TEST_CASE("the prerequisites of a Make rule are split and unescaped") {
  CHECK(parse_make_prerequisites("out: a.cpp  b.hpp \\\n /usr/c.h\n") == Strings{"a.cpp", "b.hpp", "/usr/c.h"});
  CHECK(parse_make_prerequisites("out: my\\ file.hpp no\\#1.h cost$$.h") ==
        Strings{"my file.hpp", "no#1.h", "cost$.h"});
  CHECK(parse_make_prerequisites("out:\n").empty());
  CHECK(parse_make_prerequisites("").empty());
}

TEST_CASE("the cache is keyed by the contents of the dependencies and by the flags") {
  const CachedProject project;
  const fs::path artifact = project.build_artifact();

  project.write_header("include/nested/text.h", "original");
  project.write_header("include/unrelated.h", "unrelated");
  CHECK(project.build_artifact() == artifact);
  CHECK(project.get_compile_count() == 1);

  CHECK(project.build_artifact("-O3") != artifact);
  CHECK(project.get_compile_count() == 2);

  project.write_header("include/nested/text.h", "edited");
  CHECK(project.builds_text("edited"));
}

TEST_CASE("a new header that shadows a dependency invalidates the cache") {
  const CachedProject project;
  write_file(project.directory / "source/system.h",
             GENERATE("#include \"nested/text.h\"\n", "  #  inc\\\nlude \\\n \"nested/text.h\"\n",
                      "/* a */ # /* b */ include /* c */ \"nested/text.h\"\n",
                      "#define QUOTE(x) #x\n#include QUOTE(nested/text.h)\n"));
  CHECK(project.builds_text("original"));
  CHECK(project.builds_text("original"));
  CHECK(project.get_compile_count() == 1);
  for (const std::string directory : {"first", "absent", "source"}) {
    project.write_header(directory + "/nested/text.h", "from " + directory);
    CHECK(project.builds_text("from " + directory));
  }
}

TEST_CASE("a header that __has_include tests invalidates the cache when it is created or removed") {
  const CachedProject project;
  const std::string operand = GENERATE("<feature.h>", "\"../first/feature.h\"", "QUOTE(feature.h)");
  write_file(project.directory / "source/system.h",
             "#define QUOTE(x) #x\n#if __has_include(" + operand +
                 ")\n#define TEXT \"enabled\"\n#else\n#define TEXT \"disabled\"\n#endif\n");
  CHECK(project.builds_text("disabled"));
  write_file(project.directory / "first/feature.h", "");
  CHECK(project.builds_text("enabled"));
  fs::remove(project.directory / "first/feature.h");
  CHECK(project.builds_text("disabled"));
}

TEST_CASE("flags and search paths that are not on the command line invalidate the cache") {
  const CachedProject project;
  write_file(project.directory / "source/system.h", "#ifndef TEXT\n#include <text.h>\n#endif\n");
  for (const std::string directory : {"one", "two"}) {
    project.write_header(directory + "/text.h", "from " + directory);
    setenv("CPATH", (project.directory / directory).c_str(), 1);
    CHECK(project.builds_text("from " + directory));
  }
  write_file(project.directory / "flags", "-DTEXT=\"wrapper\"");
  CHECK(project.builds_text("wrapper"));
  unsetenv("CPATH");
}

TEST_CASE("a file that the assembler reads is never stale") {
  const CachedProject project;
  write_file(project.directory / "main.c", R"(asm(".incbin \")" + (project.directory / "data").string() + R"(\"");)");
  for (const std::string text : {"old data", "new data"}) {
    write_file(project.directory / "data", text);
    CHECK(project.builds_text(text));
  }
}

TEST_CASE("a corrupt artifact is rebuilt") {
  const CachedProject project;
  write_file(project.build_artifact(), "truncated");
  CHECK(project.builds_text("original"));
}

TEST_CASE("a compile error has a note with the compiler's output around its first error") {
  const CachedProject project;
  try {
    project.build_artifact("--fail");
    FAIL("build_cached did not throw");
  } catch (const Error& error) {
    REQUIRE(error.diagnostics.size() == 2);
    const Diagnostic& note = error.diagnostics[0];
    CHECK(note.severity == Severity::Note);
    CHECK_THAT(note.message,
               Catch::StartsWith("...\n") && Catch::Contains("100\nerror: bad token\n1\n") && Catch::EndsWith("\n..."));
    CHECK(std::ranges::count(note.message, '\n') == 40);
    CHECK(error.diagnostics[1].severity == Severity::Error);
  }
}

}  // namespace
}  // namespace cordon::model
