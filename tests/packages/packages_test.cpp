#include "harness/harness.hpp"

using namespace harness;

namespace {

std::string run_successfully(const std::string& command) {
  const CommandResult result = run_shell(command);
  INFO(command << '\n' << result.output);
  REQUIRE(result.exit_status == 0);
  return result.output;
}

/// Checks the installation at `prefix`, which must read nothing from the checkout, as the manifests in its cache show.
void require_working_installation(const TemporaryDirectory& directory, const std::string& prefix) {
  const std::string cordon = "XDG_CACHE_HOME=" + directory / "cache" + " '" + prefix + "/bin/cordon' ";
  run_successfully(cordon + "new " + directory / "queue");
  CHECK_THAT(run_successfully(cordon + "run " + directory / "queue" + " 'Push; Push; Pop || Program'"),
             Contains("4 passed, 0 failed"));
  CHECK(run_shell("grep -l " SOURCE_DIRECTORY "/ " + directory / "cache/cordon/*.manifest").output.empty());
}

/// Builds the project in consumer/, and runs its tests before and after a change of a script, and of the system. The
/// names of the tests contain the characters that are special to CMake's lists and to Catch2's command line.
void require_consumable(const std::string& options, const std::string& extra_commands = {}) {
  const TemporaryDirectory project(SOURCE_DIRECTORY "/tests/packages/consumer");
  fs::copy(get_sample_path("wiper"), project / "wiper");
  project.replace_in_file("wiper/wiper.cord", "action all Wiper;",
                          R"(action all Wiper; switch TestCaseName = "-~a; b, [c\\ * $MachineName$";)");
  project.write_file("wiper/slice.cord", "machine Slice() : Main { Wash; Elapse || Program }");
  project.write_file("CMakeLists.txt", read_file(project / "CMakeLists.txt") + extra_commands);
  // The build directory is on the PATH, and find_package would take the Catch2 sources in it for an installation.
  run_successfully("cd " + project.path + " && cmake -B build -DCMAKE_IGNORE_PREFIX_PATH=" BUILD_DIRECTORY " " +
                   options);
  const auto build_and_test = [&](const std::string& filter) {
    return run_shell("cd " + project.path + " && cmake --build build && ctest --test-dir build -C Debug " + filter)
        .output;
  };
  CHECK_THAT(build_and_test("-E asserting"),
             Contains("100% tests passed out of 6") && Contains(R"(slice.-~a; b, [c\ * Slice 2)"));
  if (!extra_commands.empty())
    CHECK_THAT(build_and_test("-V -R asserting"), Contains("an assertion failed at") && Contains("assertion.cpp:3"));
  project.replace_in_file("wiper/slice.cord", "Wash; Elapse", "Set");
  CHECK_THAT(build_and_test("-E asserting"), Contains("100% tests passed out of 8"));
  project.replace_in_file("wiper/wiper.c", "SPRAY_MS 800", "SPRAY_MS 801");
  CHECK_THAT(build_and_test("-E asserting"), Contains("2 tests failed out of 8") && Contains("Scenario 1 (Failed)"));
}

/// These commands add a runner whose system has a Catch2 assertion that passes, and on line 3 one that fails.
constexpr const char* asserting_runner = R"cmake(
file(WRITE ${CMAKE_BINARY_DIR}/assertion.cpp [[#include <catch2/catch.hpp>
extern "C" void __wrap_wiper_wash() { REQUIRE(1 + 1 == 2);
  CHECK(1 + 1 == 3); }]])
add_library(assertion STATIC ${CMAKE_BINARY_DIR}/assertion.cpp)
target_link_libraries(assertion PUBLIC Catch2::Catch2)
target_link_options(assertion INTERFACE LINKER:--wrap=wiper_wash)
cordon_add_runner(asserting MODEL wiper_model MACHINE Program LINK assertion controller OPTIONS --on-the-fly --no-shrink)
)cmake";

}  // namespace

TEST_CASE("the Debian package installs, and brings a manual and completion") {
  const TemporaryDirectory directory;
  run_successfully(
      "cd " + directory.path +
      " && cpack --config " BUILD_DIRECTORY
      "/CPackConfig.cmake -G DEB && apt-get --simulate install ./cordon_*.deb && "
      "mkdir -p root/var/lib/dpkg && dpkg --root=root --log=log --force-depends --force-not-root --force-bad-path -i "
      "cordon_*.deb");
  CHECK_THAT(run_successfully("dpkg-deb -f " + directory / "cordon_*.deb Depends"),
             Contains("g++") && Contains("libboost1.81-dev") && Contains("libpugixml"));
  require_working_installation(directory, directory / "root/usr");
  CHECK_THAT(read_file(directory / "root/usr/share/man/man1/cordon.1"),
             Contains(".SS ensemble") && Contains("\\-\\-on\\-the\\-fly"));
  const auto get_completions = [&](const std::string& arguments, int index) {
    return run_successfully(". " +
                            directory / "root/usr/share/bash-completion/completions/cordon; COMP_WORDS=(cordon " +
                            arguments + "); COMP_CWORD=" + std::to_string(index) + "; _cordon; echo ${COMPREPLY[*]}");
  };
  CHECK(get_completions("ens", 1) == "ensemble\n");
  CHECK(get_completions("run --on", 2) == "--on-the-fly\n");
  CHECK(get_completions("run " + get_sample_path("stack") + " Tw", 3) == "TwoDeep\n");
  CHECK(Json::parse(read_file(directory / "root/usr/share/cordon/cord.tmLanguage.json"))["scopeName"] == "source.cord");
}

TEST_CASE(
    "the tarball works after a move to a path with a space, also through find_package with a multi-config generator") {
  const TemporaryDirectory directory;
  run_successfully("cd " + directory.path +
                   " && cpack --config " BUILD_DIRECTORY
                   "/CPackConfig.cmake -G TGZ && tar xf cordon-*.tar.gz && mv cordon-*/ 'my tools'");
  require_working_installation(directory, directory / "my tools");
  require_consumable("-G 'Ninja Multi-Config' '-DCMAKE_PREFIX_PATH=" + directory / "my tools'", asserting_runner);
}

TEST_CASE("a CMake project fetches Cordon from a git repository") {
  const TemporaryDirectory repository;
  run_successfully(
      "cd " SOURCE_DIRECTORY " && cp -r CMakeLists.txt cmake include src " + repository.path + " && cd " +
      repository.path +
      " && git init -q -b main && git add . && git -c user.name=test -c user.email=test@localhost commit -q -m Cordon");
  require_consumable("-G Ninja -DCORDON_REPOSITORY=file://" + repository.path);
}
