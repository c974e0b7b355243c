#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "suite/criteria.hpp"
#include "suite/path_sampler.hpp"

namespace cordon::suite {

/// Searches for one path that covers many goals, by keeping only the best few candidates of each length.
class BeamSearch {
 public:
  BeamSearch(const PathSampler& sampler, Criterion& criterion) : sampler_(sampler), criterion_(criterion) {}

  /// Returns the best path found that starts with `prefix`, which may be null. It ignores goals whose weight is 0,
  /// keeps `width` candidates, and stops once a path covers `target_goal_count` goals.
  Path find_best_path(const Path* prefix, const std::vector<float>& goal_weights, std::size_t target_goal_count,
                      std::size_t width, FastRandomGenerator& random);
  /// Returns the goals that `path` covers, sorted and without duplicates.
  Criterion::IdList get_covered_goals(const Path& path);

  std::uint64_t work = 0;  ///< It counts the edges followed so far, and the cost of the automaton.

 private:
  static constexpr std::uint32_t no_link = UINT32_MAX;
  /// A transition of the determinised automaton. Its two ranges in `goals_` are the goals that the step covers, and
  /// those that a path covers by ending after it.
  struct AutomatonTransition {
    std::uint32_t automaton_state;
    std::uint32_t first_goal_index;
    std::uint32_t first_final_goal_index;
    std::uint32_t end_goal_index;
  };
  /// A node of a singly linked list. Candidates share the tails of their lists.
  struct ListNode {
    std::uint32_t previous;
    std::uint32_t value;
  };
  struct Candidate {
    StateId state;
    std::uint32_t automaton_state;
    std::uint32_t path_link = no_link;  ///< It is the head of a list in `path_links_`.
    std::uint32_t goal_link = no_link;  ///< It is the head of a list in `goal_links_`.
    std::uint32_t goal_count = 0;
    float score = 0;
    std::uint32_t final_goal_count = 0;
    float estimated_score = 0;  ///< It is the score if the path ended here, plus noise to break ties.
    EdgeId edge = no_edge;      ///< This last edge is not yet in `path_links_`.
  };

  AutomatonTransition get_transition(std::uint32_t automaton_state, EdgeId edge);
  Candidate extend_candidate(const Candidate& candidate, EdgeId edge, const std::vector<float>& goal_weights);
  Path read_path(std::uint32_t last_link) const;
  void clear_cache_if_full();

  const PathSampler& sampler_;
  Criterion& criterion_;
  /// The criterion's automaton is determinised on demand, so each of these states is a set of items.
  std::vector<const Criterion::IdList*> automaton_states_;
  std::map<Criterion::IdList, std::uint32_t> automaton_state_ids_;
  boost::unordered_flat_map<std::uint64_t, AutomatonTransition> transitions_;
  Criterion::IdList goals_;
  std::size_t cache_size_ = 0;
  std::uint64_t visited_link_count_ = 0;
  std::vector<ListNode> path_links_;
  std::vector<ListNode> goal_links_;
};

}  // namespace cordon::suite
