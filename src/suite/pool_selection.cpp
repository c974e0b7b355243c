#include <algorithm>
#include <numeric>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/set_algorithm.hpp>

#include "suite/ensemble.hpp"
#include "support/interrupt.hpp"

namespace cordon::suite {
namespace {

using Selection = std::vector<std::uint32_t>;

constexpr double max_exhaustive_selections = 200'000;
constexpr std::size_t population_size = 50;
constexpr std::size_t max_offspring_count = 200'000;
constexpr std::size_t max_idle_offspring = 20'000;

struct RankedSelection {
  double rank;
  Selection selection;
};

double count_selections(std::size_t pool_size, std::size_t size) {
  double count = 1;
  for (std::size_t i = 0; i < size; ++i)
    count = count * static_cast<double>(pool_size - i) / static_cast<double>(i + 1);
  return count;
}

/// Advances `selection` to the next combination in lexicographic order. Returns false after the last one.
bool advance_selection(Selection& selection, std::size_t pool_size) {
  for (std::size_t pivot = selection.size(); pivot-- > 0;) {
    if (selection[pivot] == pool_size - selection.size() + pivot) continue;
    std::iota(selection.begin() + static_cast<std::ptrdiff_t>(pivot), selection.end(), selection[pivot] + 1);
    return true;
  }
  return false;
}

RankedSelection search_exhaustively(std::size_t pool_size, std::size_t size, const RankFunction& rank) {
  Selection selection(size);
  std::iota(selection.begin(), selection.end(), 0);
  RankedSelection best{rank(selection), selection};
  while (advance_selection(selection, pool_size)) {
    throw_if_interrupted();
    if (const double current_rank = rank(selection); current_rank > best.rank) best = {current_rank, selection};
  }
  return best;
}

/// Runs a steady-state genetic algorithm. A child takes most of its paths from two good parents and the rest from the
/// pool, and replaces the worst member unless it ranks lower.
RankedSelection search_genetically(std::size_t pool_size, std::size_t size, const RankFunction& rank,
                                   RandomGenerator& random) {
  const auto complete_selection = [&](std::set<std::uint32_t> runs) {
    while (runs.size() < size) runs.insert(random.next_below(pool_size));
    Selection selection(runs.begin(), runs.end());
    return RankedSelection{rank(selection), std::move(selection)};
  };
  std::vector<RankedSelection> population;
  while (population.size() < population_size) population.push_back(complete_selection({}));
  std::ranges::stable_sort(population, std::greater(), &RankedSelection::rank);
  std::size_t last_improvement = 0;
  for (std::size_t offspring = 0; offspring < max_offspring_count && offspring - last_improvement < max_idle_offspring;
       ++offspring) {
    throw_if_interrupted();
    const auto select_parent = [&]() -> const Selection& {
      return population[random.next_below(1 + random.next_below(population_size))].selection;
    };
    const Selection& first_parent = select_parent();
    const Selection& second_parent = random.next_below(2) == 0 ? first_parent : select_parent();
    auto genes = ranges::views::set_union(first_parent, second_parent) | ranges::to<Selection>();
    const std::size_t kept_count = size - std::min<std::size_t>(size, 1 + random.next_below(2));
    while (genes.size() > kept_count) genes.erase(genes.begin() + random.next_below(genes.size()));
    RankedSelection child = complete_selection({genes.begin(), genes.end()});
    if (child.rank < population.back().rank ||
        std::ranges::contains(population, child.selection, &RankedSelection::selection))
      continue;
    if (child.rank > population.front().rank) last_improvement = offspring;
    population.pop_back();
    population.insert(std::ranges::lower_bound(population, child.rank, std::greater(), &RankedSelection::rank),
                      std::move(child));
  }
  return population.front();
}

}  // namespace

EnsembleResult select_from_pool(const std::vector<Path>& pool, std::size_t size, const RankFunction& rank,
                                std::uint64_t seed) {
  size = std::min(size, pool.size());
  RandomGenerator random(seed);
  EnsembleResult result;
  result.is_optimal = count_selections(pool.size(), size) <= max_exhaustive_selections;
  const RankedSelection best = result.is_optimal ? search_exhaustively(pool.size(), size, rank)
                                                 : search_genetically(pool.size(), size, rank, random);
  result.rank = best.rank;
  for (const std::uint32_t index : best.selection) result.paths.push_back(pool[index]);
  return result;
}

RankFunction make_diversity_rank(const Graph& graph, const std::vector<Path>& pool) {
  std::map<std::pair<std::string_view, std::string_view>, std::uint32_t> pair_ids;
  std::vector<std::set<std::uint32_t>> pairs(pool.size());
  for (std::size_t run = 0; run < pool.size(); ++run) {
    std::string_view previous_step;
    for (const EdgeId edge : pool[run].edges) {
      const std::string_view step = graph.get_label(graph.edges[edge]).name;
      pairs[run].insert(pair_ids.try_emplace({previous_step, step}, pair_ids.size()).first->second);
      previous_step = step;
    }
  }
  return [pairs_by_run = std::move(pairs),
          run_counts = std::vector<std::size_t>(pair_ids.size())](std::span<const std::uint32_t> runs) mutable {
    for (const std::uint32_t run : runs) {
      for (const std::uint32_t pair : pairs_by_run[run]) ++run_counts[pair];
    }
    std::size_t difference_count = 0;
    for (const std::uint32_t run : runs) {
      for (const std::uint32_t pair : pairs_by_run[run]) {
        // Each run that has the pair differs from each run that lacks it. The reset counts a pair only once.
        const std::size_t count = std::exchange(run_counts[pair], 0);
        difference_count += count * (runs.size() - count);
      }
    }
    return static_cast<double>(difference_count);
  };
}

}  // namespace cordon::suite
