#pragma once

#include "app/project.hpp"

namespace cordon::app {

/// The options that every command has. docs/commands.md documents each option.
struct CommonOptions {
  ProjectOptions project;
  std::string machine;  ///< It is the name of a machine or any Cord behaviour, and may be empty.
  std::optional<std::uint64_t> seed;
  std::optional<unsigned> thread_count;
  bool is_verbose = false;
};

/// What a generated suite must cover. An empty member leaves the choice to the switches.
struct CoverageOptions {
  std::string strategy;
  std::string goal;
  std::optional<std::uint64_t> max_length;
};

/// How a suite is written to a file.
struct SuiteFormatOptions {
  std::string framework;
  fs::path template_file;
};

/// How the system under test is started or mocked.
struct SystemOptions {
  static constexpr double default_timeout = 10;

  std::string adapter_command;
  fs::path adapter_module;
  std::vector<std::string> mocks;
  std::string before_hook;
  std::string after_hook;
  std::optional<double> timeout;
};

struct CheckOptions {
  std::vector<fs::path> outputs;
  std::vector<fs::path> failure_files;
  SuiteFormatOptions failure_format;
};

struct GenerateOptions {
  std::vector<fs::path> outputs;
  CoverageOptions coverage;
  SuiteFormatOptions format;
  fs::path matrix_file;
  bool is_check_only = false;
  bool is_dry_run = false;
  std::vector<std::string> scenario_filters;
};

struct RunOptions {
  CoverageOptions coverage;
  SystemOptions system;

  fs::path suite_file;
  fs::path trace_file;
  std::vector<std::string> filters;
  std::string shard = "1/1";
  unsigned job_count = 1;
  bool is_dry_run = false;

  bool is_on_the_fly = false;
  std::optional<std::uint64_t> max_step_count;
  std::optional<double> time_limit_seconds;
  std::optional<double> coverage_percent;
  std::optional<std::uint64_t> walk_length;
  std::vector<std::string> weights;

  bool is_shrinking_disabled = false;
  std::vector<fs::path> failure_files;
  SuiteFormatOptions failure_format;
  fs::path report_file;
  fs::path junit_file;
  fs::path names_file;
  bool should_print_teamcity = false;
};

struct StepOptions {
  std::vector<fs::path> outputs;
  SystemOptions system;
  bool is_live = false;
};

/// The options that `sample` and `ensemble` share.
struct SamplingOptions {
  std::vector<fs::path> outputs;
  SuiteFormatOptions format;
  std::optional<std::size_t> run_count;
  std::optional<std::uint64_t> max_length;
};

struct SampleOptions : SamplingOptions {
  bool should_take_all = false;
  bool should_append = false;
};

struct EnsembleOptions : SamplingOptions {
  std::string criterion;
  std::vector<std::string> goals;
  std::optional<std::size_t> pool_size;
  bool should_distinguish_arguments = false;
};

}  // namespace cordon::app
