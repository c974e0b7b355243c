#include "suite/ensemble.hpp"

#include <boost/unordered/unordered_flat_set.hpp>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/filter.hpp>

#include "suite/beam_search.hpp"
#include "support/error.hpp"
#include "support/interrupt.hpp"

namespace cordon::suite {
namespace {

constexpr std::size_t max_visit_count = 40'000'000;
/// The budget counts edges followed, at some 20 million a second.
constexpr std::uint64_t work_budget = 70'000'000;
constexpr std::size_t max_beam_width = 1000;
constexpr std::size_t min_round_count = 8;
constexpr std::size_t max_idle_rounds = 6;

/// Finds for each goal a shortest path prefix that covers it, by a breadth-first search of the product of the graph and
/// the criterion's automaton.
class Witnesses {
 public:
  Witnesses(const PathSampler& sampler, Criterion& criterion)
      : distances_(sampler.distances), witness_ends_(criterion.goal_count) {
    boost::unordered_flat_set<std::uint64_t> visited;
    for (const StateId start : distances_.graph.initial_states) visits_.push_back({start, 0, no_visit, no_edge, 0});
    Criterion::IdList items;
    Criterion::IdList goals;
    for (std::uint32_t visit_index = 0; visit_index < visits_.size(); ++visit_index) {
      const Visit visit = visits_[visit_index];
      if (visit_index % 4096 == 0) throw_if_interrupted();
      for (const Edge& edge : distances_.graph.get_out_edges(visit.state)) {
        if (!sampler.can_end(edge.target, visit.depth + 1)) continue;
        const EdgeId id = distances_.graph.get_edge_id(edge);
        items.clear();
        goals.clear();
        criterion.apply_symbol(visit.item, criterion.symbols[id], items, goals);
        for (const std::uint32_t item : items) {
          if (distances_.graph.flags[edge.target].is_accepting) criterion.collect_final_goals(item, goals);
          if (visited.insert((std::uint64_t{item} << 32U) | edge.target).second)
            visits_.push_back({edge.target, item, visit_index, id, visit.depth + 1});
        }
        for (const std::uint32_t goal : goals) {
          if (!has_witness(goal)) witness_ends_[goal] = {visit_index, id};
        }
      }
      if (visits_.size() > max_visit_count)
        throw Error("the machine is too large to search for this criterion",
                    "lower StateBound, so that a pool of samples is used");
    }
  }

  bool has_witness(std::uint32_t goal) const { return witness_ends_[goal].edge != no_edge; }
  std::uint32_t get_depth(std::uint32_t goal) const { return visits_[witness_ends_[goal].visit_index].depth; }
  Path get_witness(std::uint32_t goal) const {
    Path path{StateId{}, {witness_ends_[goal].edge}};
    for (std::uint32_t index = witness_ends_[goal].visit_index; visits_[index].parent_index != no_visit;
         index = visits_[index].parent_index)
      path.edges.push_back(visits_[index].edge);
    std::ranges::reverse(path.edges);
    path.start = distances_.edge_sources[path.edges.front()];
    return path;
  }

 private:
  static constexpr std::uint32_t no_visit = UINT32_MAX;
  struct Visit {
    StateId state;
    std::uint32_t item;
    std::uint32_t parent_index;
    EdgeId edge;
    std::uint32_t depth;
  };
  struct WitnessEnd {
    std::uint32_t visit_index = 0;
    EdgeId edge = no_edge;
  };

  const GraphDistances& distances_;
  std::vector<Visit> visits_;
  std::vector<WitnessEnd> witness_ends_;
};

/// Builds an ensemble greedily from beam searches, and then improves each path in turn, given the others.
class EnsembleOptimiser {
 public:
  EnsembleOptimiser(const PathSampler& sampler, Criterion& criterion, std::uint64_t seed)
      : sampler_(sampler),
        witnesses_(sampler, criterion),
        beam_(sampler, criterion),
        random_((seed + 1) * 0x9E3779B97F4A7C15U),
        cover_counts_(criterion.goal_count),
        goal_weights_(criterion.goal_count) {
    for (std::uint32_t goal = 0; goal < criterion.goal_count; ++goal) {
      if (witnesses_.has_witness(goal)) {
        feasible_goals_.push_back(goal);
        mark_uncovered(goal);
      } else {
        result_.infeasible_goals.push_back(goal);
      }
    }
    std::ranges::stable_sort(feasible_goals_, std::greater(),
                             [&](std::uint32_t goal) { return witnesses_.get_depth(goal); });
  }

  EnsembleResult optimise(std::optional<std::size_t> size) {
    beam_width_ = choose_beam_width(size);
    add_members_greedily(size);
    improve_members();
    while (uncovered_count_ == 0 && members_.size() > 1 && try_removing_member()) {
    }
    for (EnsembleMember& member : members_) result_.paths.push_back(std::move(member.path));
    const auto is_missed = [&](std::uint32_t goal) { return cover_counts_[goal] == 0; };
    result_.missed_goals = feasible_goals_ | ranges::views::filter(is_missed) | ranges::to<std::vector>();
    result_.feasible_count = feasible_goals_.size();
    result_.rank = static_cast<double>(feasible_goals_.size() - uncovered_count_);
    result_.is_optimal = uncovered_count_ == 0;
    return std::move(result_);
  }

 private:
  struct EnsembleMember {
    Path path;
    Criterion::IdList goals;
  };

  /// Returns the greatest width at which the expected number of searches fits in `work_budget`.
  std::size_t choose_beam_width(std::optional<std::size_t> size) const {
    const double mean_out_degree =
        std::max(1.0, static_cast<double>(sampler_.distances.edge_sources.size()) / sampler_.distances.size());
    const std::size_t estimated_size =
        1 + (2 * feasible_goals_.size() / std::max<std::uint64_t>(sampler_.length_limit, 1));
    const auto search_count = static_cast<double>(min_round_count * size.value_or(estimated_size));
    const double work_per_width = search_count * static_cast<double>(sampler_.length_limit + 1) * mean_out_degree;
    return static_cast<std::size_t>(std::clamp(work_budget / work_per_width, 1.0, double{max_beam_width}));
  }

  void add_members_greedily(std::optional<std::size_t> size) {
    std::size_t deepest_index = 0;
    while (uncovered_count_ > 0 && members_.size() < size.value_or(SIZE_MAX)) {
      if (beam_.work > work_budget) beam_width_ = 1;
      while (goal_weights_[feasible_goals_[deepest_index]] == 0) ++deepest_index;
      EnsembleMember candidate = search_member(nullptr);
      const Path witness = witnesses_.get_witness(feasible_goals_[deepest_index]);
      EnsembleMember targeted_candidate = search_member(&witness);
      // If all goals must be covered, the deepest go first, since their paths also cover the shallow ones.
      const bool is_targeted_better = !size || count_new_goals(targeted_candidate) > count_new_goals(candidate);
      add_member(is_targeted_better ? std::move(targeted_candidate) : std::move(candidate));
    }
  }

  /// Gives `goal` a slightly random weight, so that repeated searches find different paths.
  void mark_uncovered(std::uint32_t goal) {
    goal_weights_[goal] = 1 + static_cast<float>(random_.next_fraction() / 4);
    ++uncovered_count_;
  }
  std::size_t count_new_goals(const EnsembleMember& member) const {
    return std::ranges::count_if(member.goals, [&](std::uint32_t goal) { return cover_counts_[goal] == 0; });
  }
  void add_member(EnsembleMember member) {
    for (const std::uint32_t goal : member.goals) {
      if (++cover_counts_[goal] > 1) continue;
      goal_weights_[goal] = 0;
      --uncovered_count_;
    }
    members_.push_back(std::move(member));
  }
  EnsembleMember remove_member(std::size_t index) {
    EnsembleMember member = std::move(members_[index]);
    members_.erase(members_.begin() + static_cast<std::ptrdiff_t>(index));
    for (const std::uint32_t goal : member.goals) {
      CORDON_DEBUG_ASSERT(cover_counts_[goal] > 0);
      if (--cover_counts_[goal] == 0) mark_uncovered(goal);
    }
    return member;
  }
  EnsembleMember search_member(const Path* prefix) {
    Path path = beam_.find_best_path(prefix, goal_weights_, uncovered_count_, beam_width_, random_);
    Criterion::IdList goals = beam_.get_covered_goals(path);
    return {std::move(path), std::move(goals)};
  }

  /// Replaces each member in turn by a path that is at least as good given the others, and drops redundant members.
  void improve_members() {
    for (std::size_t idle_count = 0; idle_count < max_idle_rounds * members_.size() && beam_.work < work_budget;
         ++idle_count) {
      EnsembleMember removed = remove_member(0);
      if (uncovered_count_ == 0) continue;
      EnsembleMember candidate = search_member(nullptr);
      const auto get_score = [&](const EnsembleMember& member) {
        return std::pair(count_new_goals(member),
                         uncovered_count_ == count_new_goals(member) ? -std::ssize(member.path.edges) : 0);
      };
      if (get_score(candidate) > get_score(removed)) idle_count = 0;
      add_member(get_score(candidate) >= get_score(removed) ? std::move(candidate) : std::move(removed));
    }
  }

  /// Removes the least useful member, and restores it unless the others can be improved to cover all goals.
  bool try_removing_member() {
    if (beam_.work >= work_budget) return false;
    const std::deque<EnsembleMember> saved_members = members_;
    const auto count_exclusive_goals = [&](const EnsembleMember& member) {
      return std::ranges::count_if(member.goals, [&](std::uint32_t goal) { return cover_counts_[goal] == 1; });
    };
    remove_member(std::ranges::min_element(members_, {}, count_exclusive_goals) - members_.begin());
    improve_members();
    if (uncovered_count_ == 0) return true;
    while (!members_.empty()) remove_member(members_.size() - 1);
    for (const EnsembleMember& member : saved_members) add_member(member);
    return false;
  }

  const PathSampler& sampler_;
  Witnesses witnesses_;
  BeamSearch beam_;
  FastRandomGenerator random_;
  std::vector<std::uint32_t> feasible_goals_;  ///< They are sorted by decreasing depth.
  std::vector<std::uint32_t> cover_counts_;    ///< It counts the members that cover each goal.
  std::vector<float> goal_weights_;
  std::size_t uncovered_count_ = 0;
  std::size_t beam_width_ = 1;
  std::deque<EnsembleMember> members_;
  EnsembleResult result_;
};

}  // namespace

EnsembleResult optimise_ensemble(const PathSampler& sampler, Criterion& criterion, std::optional<std::size_t> size,
                                 std::uint64_t seed) {
  return EnsembleOptimiser(sampler, criterion, seed).optimise(size);
}

}  // namespace cordon::suite
