#include "app/sampling/suite_minimizer.hpp"

#include "suite/ensemble.hpp"

namespace cordon::app {
namespace {

using PointIds = CodeCoverage::PointIds;

constexpr int max_minimization_rounds = 6;

/// The code that a step executes depends on more than the model's state, so a search of the graph only estimates
/// coverage. Each proposal is therefore run, and completed with measured paths that cover its missing points.
class SuiteMinimizer {
 public:
  SuiteMinimizer(CodeCoverage& coverage, const PathSource& path_source)
      : coverage_(coverage), path_source_(path_source), common_points_(path_source.get_graph().edges.size()) {}

  /// Runs `paths`, and returns their indexes in `measured_paths`.
  std::vector<std::size_t> measure_paths(const std::vector<Path>& paths) {
    std::vector<std::size_t> indexes;
    for (CodeCoverage::Measurement& measurement : coverage_.measure_suite(path_source_.build_suite(paths))) {
      const Path& path = paths[indexes.size()];
      const Graph& graph = path_source_.get_graph();
      for (std::size_t step = 0; step < path.edges.size() && step + 1 < measurement.points_by_step.size(); ++step) {
        if (step >= measurement.result.steps.size() ||
            measurement.result.steps[step].label != &graph.get_label(graph.edges[path.edges[step]]))
          break;
        std::optional<PointIds>& common_points = common_points_[path.edges[step]];
        const PointIds& step_points = measurement.points_by_step[step + 1];
        if (!common_points) common_points = step_points;
        std::erase_if(*common_points,
                      [&](std::uint32_t point) { return !std::ranges::binary_search(step_points, point); });
      }
      if (measurement.result.has_failed() && !failure) failure = measurement.result;
      covered_points.insert(measurement.all_points.begin(), measurement.all_points.end());
      indexes.push_back(measured_paths.size());
      measured_paths.emplace_back(path, std::move(measurement.all_points));
    }
    return indexes;
  }

  std::vector<Path> propose_paths(const suite::PathSampler& sampler, std::uint64_t seed) const {
    std::vector<PointIds> goals;
    goals.reserve(common_points_.size());
    for (const std::optional<PointIds>& common_points : common_points_)
      goals.push_back(common_points.value_or(PointIds()));
    return suite::optimise_ensemble(
               sampler,
               *suite::make_edge_criterion(std::move(goals), std::vector<std::string>(coverage_.points.size())), {},
               seed)
        .paths;
  }

  /// Greedily adds to `selected` the measured paths that cover the most missing points per step, and then removes
  /// redundant paths.
  std::vector<Path> complete_cover(std::vector<std::size_t> selected) const {
    for (std::set<std::uint32_t> missing_points; !(missing_points = find_missing_points(selected)).empty();) {
      const auto get_gain_per_step = [&](const auto& measured_path) {
        return static_cast<double>(std::ranges::count_if(
                   measured_path.second, [&](std::uint32_t point) { return missing_points.contains(point); })) /
               static_cast<double>(compute_cost({measured_path.first}));
      };
      selected.push_back(std::ranges::max_element(measured_paths, {}, get_gain_per_step) - measured_paths.begin());
    }
    std::vector<Path> paths;
    for (std::size_t index = selected.size(); index-- > 0;) {
      std::vector<std::size_t> others = selected;
      others.erase(others.begin() + static_cast<std::ptrdiff_t>(index));
      if (find_missing_points(others).empty()) {
        selected = std::move(others);
      } else {
        paths.insert(paths.begin(), measured_paths[selected[index]].first);
      }
    }
    return paths;
  }

  /// Returns the number of steps, with five more for the set-up of each test.
  static std::size_t compute_cost(const std::vector<Path>& paths) { return count_steps(paths) + (5 * paths.size()); }

  std::vector<std::pair<Path, PointIds>> measured_paths;
  std::set<std::uint32_t> covered_points;
  std::optional<conformance::TestResult> failure;

 private:
  std::set<std::uint32_t> find_missing_points(const std::vector<std::size_t>& selected) const {
    std::set<std::uint32_t> missing_points = covered_points;
    for (const std::size_t index : selected) {
      for (const std::uint32_t point : measured_paths[index].second) missing_points.erase(point);
    }
    return missing_points;
  }

  CodeCoverage& coverage_;
  const PathSource& path_source_;
  /// For each edge, these points were covered in every measurement.
  std::vector<std::optional<PointIds>> common_points_;
};

}  // namespace

MinimizedSuite minimize_by_code_coverage(CodeCoverage& coverage, const PathSource& path_source,
                                         const std::vector<Path>& full_suite_paths,
                                         std::optional<std::uint64_t> max_length, std::uint64_t seed) {
  SuiteMinimizer minimizer(coverage, path_source);
  minimizer.measure_paths(full_suite_paths);
  const Graph& graph = path_source.get_graph();
  std::vector<bool> is_end_state(graph.get_state_count());
  for (const StateId state : graph.get_state_ids())
    is_end_state[state] = path_source.is_graph_complete
                              ? graph.flags[state].is_accepting
                              : path_source.get_sampler().distances.to_acceptance.distance[state] == 0;
  const suite::PathSampler sampler(graph, is_end_state, max_length);
  std::vector<std::vector<std::size_t>> proposals(1);
  for (int round = 0; round < max_minimization_rounds && !minimizer.failure; ++round) {
    const std::vector<Path> proposal = minimizer.propose_paths(sampler, seed + round);
    if (proposal.empty()) break;
    if (minimizer.complete_cover(proposals.emplace_back(minimizer.measure_paths(proposal))) == proposal) break;
  }
  if (minimizer.failure) return {{}, {}, minimizer.failure};
  std::vector<std::vector<Path>> candidates;
  candidates.reserve(proposals.size());
  for (const std::vector<std::size_t>& proposal : proposals) candidates.push_back(minimizer.complete_cover(proposal));
  return {*std::ranges::min_element(candidates, {}, SuiteMinimizer::compute_cost), minimizer.covered_points, {}};
}

}  // namespace cordon::app
