#include "app/sampling/code_coverage.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <fstream>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/set_algorithm.hpp>

#include "app/adapter_builder.hpp"
#include "app/sampling/gcov_branches.hpp"
#include "model/build_cache.hpp"
#include "model/module.hpp"
#include "process/subprocess.hpp"
#include "run/adapters/adapter_factory.hpp"
#include "run/suite_runner.hpp"
#include "support/content_hash.hpp"
#include "support/interrupt.hpp"
#include "support/text.hpp"

namespace cordon::app {
namespace {

std::vector<fs::path> list_files_with_extension(const fs::path& directory, std::string_view extension) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
    if (entry.path().extension() == extension) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

/// Returns the gcov of the compiler's own version, such as `gcov-16` for `g++-16`.
fs::path find_gcov() {
  const std::string compiler = model::get_compiler_command("any.cpp").back();
  const std::size_t name_offset = compiler.rfind("g++");
  const std::string gcov_name = get_environment_variable(
      "GCOV", name_offset == std::string::npos ? "gcov" : std::string(compiler).replace(name_offset, 3, "gcov"));
  const std::optional<fs::path> program = find_program(gcov_name);
  if (!program || compiler.contains("clang"))
    throw Error("--criterion code needs GCC and its gcov", "set $CXX to g++, and $GCOV if its gcov has another name");
  return *program;
}

/// Returns whether `file` belongs to the compiler, to an installed library or to Cordon. A library under /usr is
/// excluded even where a plain -I names its directory, as pkg-config does.
bool is_external_file(const std::string& file, const std::set<fs::path>& system_headers) {
  const std::array<fs::path, 4> directories{"/usr/include", "/usr/lib", model::get_cache_directory(),
                                            model::get_header_directory() / "cordon"};
  return system_headers.contains(file) || std::ranges::any_of(directories, [&](const fs::path& directory) {
           return file.starts_with((fs::weakly_canonical(directory) / "").string());
         });
}

}  // namespace

CodeCoverage::CodeCoverage(const Project& project, const MachineContext& context, run::ExecutionConfig& config)
    : config_(config),
      directory_(model::get_cache_directory()),
      adapter_header_(
          fs::weakly_canonical(fs::absolute(project.directory / config.adapter_interface.adapter_config.header))),
      gcov_path_(find_gcov()) {
  fs::create_directory(directory_.get_path());
  CoverageBuild build{directory_.get_path()};
  module_path_ = build_adapter(project, context, config.adapter_interface, &build);
  system_headers_ = std::move(build.system_headers);
  config.create_system = [this] { return run::make_native_adapter(config_.adapter_interface, module_path_); };
  config.on_step = [this](const run::TestProgress& progress) { save_counters(progress); };
}

CodeCoverage::~CodeCoverage() {
  std::error_code ignored;
  fs::remove_all(directory_.get_path(), ignored);
}

void CodeCoverage::save_counters(const run::TestProgress& progress) const {
  if (void* const library = dlopen(module_path_.c_str(), RTLD_NOW | RTLD_NOLOAD)) {
    reinterpret_cast<void (*)()>(dlsym(library, dump_counters_symbol))();
    dlclose(library);
  }
  const std::vector<fs::path> counter_files = list_files_with_extension(directory_.get_path(), ".gcda");
  const std::string snapshot_name = compute_hash(
      join_strings(counter_files, "", [](const fs::path& file) { return file.string() + read_file(file); }));
  const bool is_new = fs::create_directory(directory_.get_path() / snapshot_name);
  for (const fs::path& file : counter_files) {
    if (is_new) {
      fs::rename(file, directory_.get_path() / snapshot_name / file.filename());
    } else {
      fs::remove(file);
    }
  }
  std::ofstream(directory_.get_path() / "log", std::ios::app)
      << progress.test_index << ' ' << progress.step_count + (progress.is_end ? 1 : 0) << ' ' << snapshot_name << '\n';
}

std::vector<CodeCoverage::FileReport> CodeCoverage::run_gcov(const std::string& snapshot) const {
  std::vector<std::string> arguments{"--json-format", "--stdout", "--branch-probabilities"};
  for (const fs::path& notes_file : list_files_with_extension(directory_.get_path(), ".gcno"))
    fs::create_symlink(notes_file, arguments.emplace_back(directory_.get_path() / snapshot / notes_file.filename()));
  const ProcessResult gcov_result = run_program(gcov_path_, arguments);
  if (gcov_result.exit_status != 0)
    throw Error("gcov failed: " + escape_unprintable(truncate_text(gcov_result.error_output, 500)),
                "set $GCOV to the one that belongs to $CXX");
  std::vector<FileReport> files;
  for (const std::string& line : split_string(gcov_result.output, "\n")) {
    Json report = parse_json(line, "the output of gcov");
    for (Json& file : report["files"])
      files.emplace_back(fs::weakly_canonical(fs::absolute(file["file"].get<std::string>())), std::move(file["lines"]));
  }
  std::erase_if(files, [&](const FileReport& file) { return is_external_file(file.path, system_headers_); });
  const auto is_adapter = [&](const FileReport& file) {
    return fs::path(file.path).replace_extension() == fs::path(adapter_header_).replace_extension();
  };
  if (!std::ranges::all_of(files, is_adapter)) std::erase_if(files, is_adapter);
  return files;
}

const std::vector<std::string>& CodeCoverage::read_source_lines(const std::string& path) {
  const auto [entry, is_new] = source_lines_.try_emplace(path);
  if (is_new) {
    // A #line directive can name a file that does not exist, which then has no lines.
    std::ifstream source(path);
    for (std::string line; std::getline(source, line);) entry->second.push_back(line);
  }
  return entry->second;
}

const CodeCoverage::PointIds& CodeCoverage::read_snapshot_points(const std::string& snapshot) {
  const auto [cached, is_new] = snapshots_.try_emplace(snapshot);
  if (!is_new) return cached->second;
  throw_if_interrupted();
  std::set<std::uint32_t> covered_points;
  const auto add_point = [&](const CoveragePoint& point, const Json& count) {
    const auto [entry, is_new_point] = point_ids_.try_emplace(point, points.size());
    if (is_new_point) points.push_back(point);
    if (count != 0) covered_points.insert(entry->second);
  };
  for (const auto& [path, lines] : run_gcov(snapshot)) {
    for (const Json& line : lines) {
      CoveragePoint point{path, line["line_number"], CoveragePoint::whole_line, line.value("function_name", "")};
      add_point(point, line["count"]);
      for (const std::size_t index : find_source_branches(line, read_source_lines(path))) {
        point.branch = static_cast<int>(index);
        add_point(point, line["branches"][index]["count"]);
      }
    }
  }
  return cached->second = PointIds(std::from_range, covered_points);
}

std::vector<CodeCoverage::Measurement> CodeCoverage::measure_suite(const conformance::Suite& suite) {
  write_file(directory_.get_path() / "log", "");
  run::SuiteRunOptions options{{}, 1, [](const conformance::TestResult& /*unused*/) {}};
  for (const conformance::TestCase& test : suite.tests) options.tests.push_back(&test);
  conformance::Report report;
  run::run_tests(config_, suite, options, report);
  throw_if_interrupted();
  std::vector<Measurement> measurements;
  measurements.reserve(report.results.size());
  for (conformance::TestResult& result : report.results) measurements.push_back({std::move(result), {}, {}});
  std::ifstream log(directory_.get_path() / "log");
  std::string snapshot;
  for (std::size_t test = 0, step = 0; log >> test >> step >> snapshot;) {
    Measurement& measurement = measurements.at(test);
    measurement.points_by_step.resize(step + 1);
    measurement.points_by_step[step] = read_snapshot_points(snapshot);
    measurement.all_points =
        ranges::views::set_union(measurement.all_points, measurement.points_by_step[step]) | ranges::to<PointIds>();
  }
  return measurements;
}

}  // namespace cordon::app
