#include "slice/product/sliced_machine.hpp"

#include "slice/product/product_successor_generator.hpp"

namespace cordon::slice {
namespace {

class SlicedMachine final : public Machine {
 public:
  SlicedMachine(Slicer& slicer, TermRef term, std::vector<std::string> data)
      : slicer_(slicer), term_(slicer.terms.make_let(term->free_variables, {}, term)), data_(std::move(data)) {}

  std::vector<State> get_initial_states() override {
    ProductSuccessorGenerator generator(slicer_);
    std::vector<State> states;
    for (const std::string& data : data_) append_moved(states, generator.compute_start_states(term_, data));
    std::set<State> seen;
    std::erase_if(states, [&](const State& state) { return !seen.insert(state).second; });
    return states;
  }
  std::unique_ptr<SuccessorGenerator> make_successor_generator() override {
    return std::make_unique<ProductSuccessorGenerator>(slicer_);
  }
  LabelTable& get_labels() override { return slicer_.labels; }
  std::vector<std::string> get_goals() const override { return slicer_.composition.goals; }
  Liveness get_liveness() const override {
    using enum ModelDescription::Role;
    Liveness result;
    for (const ModelComposition::Component& component : slicer_.composition.components) {
      for (const ModelDescription::Property& property : component.model->get_description().properties) {
        if (property.role == Eventually || property.role == Recurring || property.role == Obligations)
          result.has_obligations = true;
        if (property.is_always_reachable) result.must_reach_acceptance = true;
      }
    }
    return result;
  }
  Nondeterminism get_nondeterminism() const override {
    Nondeterminism result{false, slicer_.has_seen_nondeterminism, false};
    for (const ModelComposition::Component& component : slicer_.composition.components) {
      const auto properties = component.model->get_description().properties;
      if (std::ranges::contains(properties, ModelDescription::Role::Accepting, &ModelDescription::Property::role))
        result.has_accepting_condition = true;
    }
    for (const dsl::ActionTable::Entry& entry : slicer_.script.get_action_table().get_entries()) {
      const auto is_running = [&](const dsl::ActionTable::RuleReference& rule) {
        return ((slicer_.running_models >> rule.model_index) & 1U) != 0;
      };
      if ((entry.action.is_event && std::ranges::any_of(entry.rules, is_running))) result.has_events = true;
      if (std::ranges::count_if(entry.rules, is_running) > 1) result.has_choices = true;
    }
    return result;
  }

 private:
  Slicer& slicer_;
  TermRef term_;
  std::vector<std::string> data_;
};

}  // namespace

std::shared_ptr<Machine> make_sliced_machine(Slicer& slicer, TermRef term, std::vector<std::string> data) {
  return std::make_shared<SlicedMachine>(slicer, term, std::move(data));
}

}  // namespace cordon::slice
