#include "app/sampling/cord_criterion.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include "app/trace_explanation.hpp"
#include "slice/product/product_successor_generator.hpp"

namespace cordon::app {
namespace {

/// A Criterion whose items are the states of the goals' machines. Item 0 stands for all their initial states.
class CordCriterion final : public suite::Criterion {
 public:
  CordCriterion(Project& project, const std::vector<std::string>& texts, const Graph& graph, Warnings& warnings)
      : items_(1) {
    for (const std::string& text : texts) {
      GoalMachine& goal = goals_.emplace_back(project, text, warnings);
      for (const State& start : goal.context.make_lazy_machine()->get_initial_states())
        initial_items_.push_back(intern_item(goal_count, start));
      ++goal_count;
    }
    std::map<Bytes, std::uint32_t> symbol_ids;
    for (const Edge& edge : graph.edges) {
      const auto [entry, is_new] = symbol_ids.try_emplace(graph.get_label(edge).name, patterns_.size());
      if (is_new) patterns_.push_back(make_exact_pattern(graph.get_label(edge)));
      symbols.push_back(entry->second);
    }
  }

  void apply_symbol(std::uint32_t item, std::uint32_t symbol, IdList& items, IdList& goals) override {
    if (item == 0) {
      for (const std::uint32_t start : initial_items_) apply_symbol(start, symbol, items, goals);
      return;
    }
    const auto [entry, is_new] = transitions_.try_emplace({item, symbol});
    if (const Item& source = items_[item]; is_new) {
      for (const State& state :
           goals_[source.goal].generator.compute_matching_targets(source.state.to_view(), patterns_[symbol]))
        entry->second.push_back(intern_item(source.goal, state));
    }
    items.append_range(entry->second);
  }

  void collect_final_goals(std::uint32_t item, IdList& goals) override {
    if (items_[item].is_accepting) goals.push_back(items_[item].goal);
  }
  std::string get_goal_name(std::uint32_t goal) const override { return goals_[goal].context.definition.name; }

 private:
  struct GoalMachine {
    GoalMachine(Project& project, const std::string& text, Warnings& warnings)
        : context(project, project.resolve_machine(text), {}, warnings), generator(context.slicer) {}

    MachineContext context;
    slice::ProductSuccessorGenerator generator;
  };
  struct Item {
    std::uint32_t goal = 0;
    State state;
    bool is_accepting = false;
  };

  std::uint32_t intern_item(std::size_t goal, const State& state) {
    const auto [entry, is_new] = item_ids_.try_emplace({goal, state}, items_.size());
    if (is_new)
      items_.push_back({static_cast<std::uint32_t>(goal), state,
                        goals_[goal].generator.evaluate_state(state.to_view()).is_accepting});
    return entry->second;
  }

  std::deque<GoalMachine> goals_;
  std::deque<Item> items_;
  IdList initial_items_;
  std::vector<dsl::InvocationPattern> patterns_;  ///< They are indexed by symbol.
  std::map<std::pair<std::size_t, State>, std::uint32_t> item_ids_;
  boost::unordered_flat_map<std::pair<std::uint32_t, std::uint32_t>, IdList> transitions_;
};

}  // namespace

std::unique_ptr<suite::Criterion> make_cord_criterion(Project& project, const std::vector<std::string>& goals,
                                                      const Graph& graph, Warnings& warnings) {
  return std::make_unique<CordCriterion>(project, goals, graph, warnings);
}

}  // namespace cordon::app
