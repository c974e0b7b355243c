#pragma once

#include "app/machine_context.hpp"
#include "conformance/report.hpp"
#include "run/execution_config.hpp"
#include "value/json.hpp"

namespace cordon::app {

/// Builds the system under test with gcov's counters, and measures which lines and branches each step executes.
class CodeCoverage {
 public:
  using PointIds = std::vector<std::uint32_t>;
  /// A line, or one of its branches.
  struct CoveragePoint {
    static constexpr int whole_line = -1;

    std::string file;
    int line = 0;
    int branch = whole_line;
    std::string function;

    auto operator<=>(const CoveragePoint&) const = default;
  };
  /// The coverage of one test.
  struct Measurement {
    conformance::TestResult result;
    std::vector<PointIds> points_by_step;  ///< The first entry is for the set-up, and the last for the tear-down.
    PointIds all_points;
  };

  /// Sets `config` to run the instrumented system.
  CodeCoverage(const Project& project, const MachineContext& context, run::ExecutionConfig& config);
  CodeCoverage(const CodeCoverage&) = delete;
  CodeCoverage& operator=(const CodeCoverage&) = delete;
  ~CodeCoverage();

  std::vector<Measurement> measure_suite(const conformance::Suite& suite);

  /// These are the points of the system under test, covered or not. The adapter counts only if there is no other code.
  std::vector<CoveragePoint> points;

 private:
  struct FileReport {
    std::string path;
    Json lines;  ///< This is the array "lines" of gcov's JSON report.
  };

  /// Moves the counters since the last call into a snapshot directory, and logs which step they belong to. It runs in
  /// the worker process. Snapshots are named by their hash, since most steps repeat the counts of another.
  void save_counters(const run::TestProgress& progress) const;
  /// Returns gcov's report on `snapshot` for each source file of the system under test.
  std::vector<FileReport> run_gcov(const std::string& snapshot) const;
  const std::vector<std::string>& read_source_lines(const std::string& path);
  const PointIds& read_snapshot_points(const std::string& snapshot);

  run::ExecutionConfig& config_;
  TemporaryFile directory_;
  fs::path adapter_header_;
  fs::path module_path_;
  fs::path gcov_path_;
  std::set<fs::path> system_headers_;
  std::map<CoveragePoint, std::uint32_t> point_ids_;
  std::map<std::string, PointIds> snapshots_;
  std::map<std::string, std::vector<std::string>> source_lines_;
};

}  // namespace cordon::app
