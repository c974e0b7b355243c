#pragma once

#include "app/machine_context.hpp"
#include "suite/path_sampler.hpp"

namespace cordon::app {

/// Provides the runs of a machine as paths of a graph. That is the determinized graph if the exploration is complete,
/// and otherwise the union of random walks. The MachineContext must outlive this object.
class PathSource {
 public:
  struct Options {
    std::optional<std::uint64_t> max_length;
    std::size_t walk_count = 0;  ///< This many distinct walks are added if the exploration is incomplete.
    std::uint64_t seed = 0;
    const conformance::Suite* existing_suite = nullptr;  ///< The graph must also contain the tests of this suite.
  };

  /// `exploration` must have no error states.
  PathSource(MachineContext& context, explore::Exploration exploration, const Options& options);

  const Graph& get_graph() const { return *graph_; }
  const suite::PathSampler& get_sampler() const { return *sampler_; }
  /// Returns `count` distinct paths that are not in `existing_paths`, or fewer if there are no more.
  std::vector<Path> sample_paths(std::size_t count) const;
  conformance::Suite build_suite(const std::vector<Path>& paths) const;
  std::string format_scenario(const Path& path) const;

  const bool is_graph_complete;
  std::vector<Path> existing_paths;

 private:
  void build_walk_graph();

  MachineContext& context_;
  Options options_;
  std::shared_ptr<const Graph> graph_;
  std::optional<suite::PathSampler> sampler_;
  std::vector<Path> walks_;
  std::function<conformance::Suite(const std::vector<Path>&)> build_suite_;
};

/// Returns a hash of the transitions of `exploration`. For an incomplete graph, it covers only the first states.
std::string compute_fingerprint(const explore::Exploration& exploration);

}  // namespace cordon::app
