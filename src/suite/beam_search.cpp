#include "suite/beam_search.hpp"

#include "support/interrupt.hpp"

namespace cordon::suite {
namespace {

constexpr std::size_t max_cache_size = 20'000'000;

void sort_and_deduplicate(Criterion::IdList& ids) {
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
}

}  // namespace

void BeamSearch::clear_cache_if_full() {
  if (!automaton_states_.empty() && cache_size_ < max_cache_size) return;
  transitions_.clear();
  goals_.clear();
  automaton_state_ids_ = {{{0}, 0}};
  automaton_states_ = {&automaton_state_ids_.begin()->first};
  cache_size_ = 0;
}

BeamSearch::AutomatonTransition BeamSearch::get_transition(std::uint32_t automaton_state, EdgeId edge) {
  const std::uint32_t symbol = criterion_.symbols[edge];
  const auto [cached, is_new] = transitions_.try_emplace((std::uint64_t{automaton_state} << 32U) | symbol);
  if (!is_new) return cached->second;
  Criterion::IdList items;
  Criterion::IdList step_goals;
  Criterion::IdList final_goals;
  for (const std::uint32_t item : *automaton_states_[automaton_state])
    criterion_.apply_symbol(item, symbol, items, step_goals);
  sort_and_deduplicate(items);
  for (const std::uint32_t item : items) criterion_.collect_final_goals(item, final_goals);
  const auto store_goals = [&](Criterion::IdList& goals) {
    sort_and_deduplicate(goals);
    goals_.append_range(goals);
    return static_cast<std::uint32_t>(goals_.size());
  };
  AutomatonTransition& transition = cached->second;
  transition.first_goal_index = static_cast<std::uint32_t>(goals_.size());
  transition.first_final_goal_index = store_goals(step_goals);
  transition.end_goal_index = store_goals(final_goals);
  const std::size_t size = 10 + items.size() + step_goals.size();
  cache_size_ += size;
  work += size / 4;
  const auto [state_entry, is_unseen] = automaton_state_ids_.try_emplace(std::move(items), automaton_states_.size());
  if (is_unseen) automaton_states_.push_back(&state_entry->first);
  transition.automaton_state = state_entry->second;
  return transition;
}

Criterion::IdList BeamSearch::get_covered_goals(const Path& path) {
  clear_cache_if_full();
  Criterion::IdList covered_goals;
  AutomatonTransition transition{};
  for (const EdgeId edge : path.edges) {
    transition = get_transition(transition.automaton_state, edge);
    covered_goals.insert(covered_goals.end(), goals_.begin() + transition.first_goal_index,
                         goals_.begin() + transition.first_final_goal_index);
  }
  covered_goals.insert(covered_goals.end(), goals_.begin() + transition.first_final_goal_index,
                       goals_.begin() + transition.end_goal_index);
  sort_and_deduplicate(covered_goals);
  return covered_goals;
}

BeamSearch::Candidate BeamSearch::extend_candidate(const Candidate& candidate, EdgeId edge,
                                                   const std::vector<float>& goal_weights) {
  const AutomatonTransition transition = get_transition(candidate.automaton_state, edge);
  Candidate extended{sampler_.distances.get_target(edge),
                     transition.automaton_state,
                     candidate.path_link,
                     candidate.goal_link,
                     candidate.goal_count,
                     candidate.score};
  const auto is_new_goal = [&](std::uint32_t goal) {
    if (goal_weights[goal] == 0) return false;
    for (std::uint32_t link = candidate.goal_link; link != no_link; link = goal_links_[link].previous) {
      if (goal_links_[link].value == goal) return false;
      ++visited_link_count_;
    }
    return true;
  };
  for (std::uint32_t index = transition.first_goal_index; index < transition.first_final_goal_index; ++index) {
    if (!is_new_goal(goals_[index])) continue;
    goal_links_.push_back({std::exchange(extended.goal_link, goal_links_.size()), goals_[index]});
    ++extended.goal_count;
    extended.score += goal_weights[goals_[index]];
  }
  extended.edge = edge;
  extended.final_goal_count = extended.goal_count;
  extended.estimated_score = extended.score;
  for (std::uint32_t index = transition.first_final_goal_index; index < transition.end_goal_index; ++index) {
    extended.final_goal_count += goal_weights[goals_[index]] == 0 ? 0 : 1;
    extended.estimated_score += goal_weights[goals_[index]];
  }
  work += 1 + (std::exchange(visited_link_count_, 0) / 32);
  return extended;
}

Path BeamSearch::find_best_path(const Path* prefix, const std::vector<float>& goal_weights,
                                std::size_t target_goal_count, std::size_t width, FastRandomGenerator& random) {
  clear_cache_if_full();
  path_links_.clear();
  goal_links_.clear();
  const Graph& graph = sampler_.distances.graph;
  std::vector<Candidate> level;
  for (const StateId start : prefix == nullptr ? graph.initial_states : std::vector{prefix->start})
    level.push_back({start, 0});
  std::vector<Candidate> next_level;
  boost::unordered_flat_map<std::uint64_t, std::size_t> index_by_state;
  std::optional<Candidate> best;
  for (std::uint64_t depth = 0; !level.empty() && (!best || best->final_goal_count < target_goal_count); ++depth) {
    throw_if_interrupted();
    const bool is_forced = prefix != nullptr && depth < prefix->edges.size();
    next_level.clear();
    index_by_state.clear();
    for (const Candidate& candidate : level) {
      const std::span<const Edge> edges =
          is_forced ? std::span(&graph.edges[prefix->edges[depth]], 1) : graph.get_out_edges(candidate.state);
      for (const Edge& edge : edges) {
        if (!sampler_.can_end(edge.target, depth + 1)) continue;
        Candidate extended = extend_candidate(candidate, graph.get_edge_id(edge), goal_weights);
        extended.estimated_score += static_cast<float>(random.next_fraction()) / 64;
        // Of the candidates that share a graph state and an automaton state, only the best is kept.
        const auto [index_entry, is_new] = index_by_state.try_emplace(
            (std::uint64_t{extended.automaton_state} << 32U) | extended.state, next_level.size());
        if (is_new) next_level.push_back(extended);
        if (extended.estimated_score > next_level[index_entry->second].estimated_score)
          next_level[index_entry->second] = extended;
      }
    }
    const auto record_edge = [&](Candidate& candidate) {
      path_links_.push_back({std::exchange(candidate.path_link, path_links_.size()), candidate.edge});
    };
    for (const Candidate& candidate : next_level) {
      const bool can_end_here =
          graph.flags[candidate.state].is_accepting && (prefix == nullptr || depth + 1 >= prefix->edges.size());
      if (can_end_here && (!best || candidate.final_goal_count > best->final_goal_count))
        record_edge(best.emplace(candidate));
    }
    if (next_level.size() > width) {
      std::ranges::nth_element(next_level, next_level.begin() + static_cast<std::ptrdiff_t>(width), std::greater(),
                               &Candidate::estimated_score);
      next_level.resize(width);
    }
    std::ranges::for_each(next_level, record_edge);
    std::swap(level, next_level);
  }
  return best ? read_path(best->path_link) : Path();
}

Path BeamSearch::read_path(std::uint32_t last_link) const {
  Path path;
  for (std::uint32_t link = last_link; link != no_link; link = path_links_[link].previous)
    path.edges.push_back(to_id<EdgeId>(path_links_[link].value));
  std::ranges::reverse(path.edges);
  path.start = sampler_.distances.edge_sources[path.edges.front()];
  return path;
}

}  // namespace cordon::suite
