#include "suite/criteria.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "support/error.hpp"
#include "support/text.hpp"

namespace cordon::suite {
namespace {

using IdList = Criterion::IdList;

constexpr double max_tuple_count = 20'000'000;

/// Numbers strings in the order of their first use.
struct NameInterner {
  std::uint32_t intern(const std::string& text) {
    const auto [entry, is_new] = ids.try_emplace(text, texts.size());
    if (is_new) texts.push_back(text);
    return entry->second;
  }

  std::unordered_map<std::string, std::uint32_t> ids;
  std::vector<std::string> texts;
};

/// Returns the name of the goal for an action. An internal action, such as a choice or a mark, always keeps its
/// arguments, since they are its whole meaning.
std::string format_action(const LabelTable::Entry& label, bool should_distinguish_arguments) {
  if (!should_distinguish_arguments && !label.action->is_internal) return label.action->get_full_name();
  return label.action->is_event ? label.name : label.format_call();
}

class EdgeCriterion final : public Criterion {
 public:
  EdgeCriterion(std::vector<IdList> goals, std::function<std::string(std::uint32_t)> format_goal, std::size_t count)
      : goals_(std::move(goals)), format_goal_(std::move(format_goal)) {
    symbols.resize(goals_.size());
    std::iota(symbols.begin(), symbols.end(), 0);
    goal_count = count;
  }

  void apply_symbol(std::uint32_t /*item*/, std::uint32_t symbol, IdList& items, IdList& goals) override {
    items.push_back(0);
    goals.append_range(goals_[symbol]);
  }
  std::string get_goal_name(std::uint32_t goal) const override { return format_goal_(goal); }

 private:
  std::vector<IdList> goals_;
  std::function<std::string(std::uint32_t)> format_goal_;
};

/// An item is a prefix of a tuple, as a number in bijective base n, where n is the number of actions.
class TupleCriterion final : public Criterion {
 public:
  TupleCriterion(const Graph& graph, unsigned length, bool allows_gaps, bool should_distinguish_arguments)
      : length_(length), allows_gaps_(allows_gaps) {
    std::unordered_map<LabelId, std::uint32_t> symbol_by_label;
    for (const Edge& edge : graph.edges) {
      const auto [entry, is_new] = symbol_by_label.try_emplace(edge.label);
      if (is_new) entry->second = actions_.intern(format_action(graph.get_label(edge), should_distinguish_arguments));
      symbols.push_back(entry->second);
    }
    if (std::pow(actions_.texts.size(), length) > max_tuple_count)
      throw Error(fmt::format("{} make more than {} tuples of {}", format_count(actions_.texts.size(), "action"),
                              max_tuple_count, length),
                  "ask for shorter tuples");
    goal_count = 1;
    for (unsigned i = 0; i < length; ++i) {
      first_complete_item_ += goal_count;
      goal_count *= actions_.texts.size();
    }
  }

  void apply_symbol(std::uint32_t item, std::uint32_t symbol, IdList& items, IdList& goals) override {
    if (item == 0 || allows_gaps_) items.push_back(item);
    const std::uint32_t extended_item = (item * actions_.texts.size()) + symbol + 1;
    if (extended_item < first_complete_item_) {
      items.push_back(extended_item);
    } else {
      goals.push_back(extended_item - first_complete_item_);
    }
  }

  std::string get_goal_name(std::uint32_t goal) const override {
    std::vector<std::string> parts(length_);
    for (std::string& part : parts | std::views::reverse) {
      part = actions_.texts[goal % actions_.texts.size()];
      goal /= actions_.texts.size();
    }
    return join_strings(parts, allows_gaps_ ? "; ...; " : "; ");
  }

 private:
  unsigned length_;
  bool allows_gaps_;
  NameInterner actions_;
  std::uint32_t first_complete_item_ = 0;
};

}  // namespace

std::unique_ptr<Criterion> make_edge_criterion(std::vector<IdList> goals_by_edge, std::vector<std::string> names) {
  const std::size_t count = names.size();
  return std::make_unique<EdgeCriterion>(
      std::move(goals_by_edge), [texts = std::move(names)](std::uint32_t goal) { return texts[goal]; }, count);
}

std::unique_ptr<Criterion> make_coverage_criterion(const Graph& graph, Goal goal, bool should_distinguish_arguments) {
  std::vector<IdList> goals(graph.edges.size());
  NameInterner names;
  for (const StateId state : graph.get_state_ids()) {
    for (const Edge& edge : graph.get_out_edges(state)) {
      IdList& edge_goals = goals[graph.get_edge_id(edge)];
      if (goal == Goal::Transitions) edge_goals = {graph.get_edge_id(edge)};
      if (goal == Goal::States) edge_goals = state == edge.target ? IdList{state} : IdList{state, edge.target};
      if (goal == Goal::Actions)
        edge_goals = {names.intern(format_action(graph.get_label(edge), should_distinguish_arguments))};
      if (goal == Goal::Requirements) {
        for (const std::string& requirement : graph.get_label(edge).requirements)
          edge_goals.push_back(names.intern(requirement));
      }
    }
  }
  if (goal == Goal::States)
    return std::make_unique<EdgeCriterion>(
        std::move(goals), [](std::uint32_t state) { return fmt::format("the state S{}", state); },
        graph.get_state_count());
  if (goal != Goal::Transitions) return make_edge_criterion(std::move(goals), std::move(names.texts));
  const auto format_transition = [&graph](std::uint32_t edge) {
    return fmt::format("{} from S{}", graph.get_label(graph.edges[edge]).name,
                       std::to_underlying(graph.get_source(to_id<EdgeId>(edge))));
  };
  return std::make_unique<EdgeCriterion>(std::move(goals), format_transition, graph.edges.size());
}

std::unique_ptr<Criterion> make_tuple_criterion(const Graph& graph, unsigned length, bool allows_gaps,
                                                bool should_distinguish_arguments) {
  return std::make_unique<TupleCriterion>(graph, length, allows_gaps, should_distinguish_arguments);
}

}  // namespace cordon::suite
