#include <fmt/format.h>

#include "bpmn/analysis/diagram_model.hpp"
#include "graph/machine.hpp"
#include "value/packing.hpp"

namespace cordon::bpmn {
namespace {

using Role = Token::Role;

constexpr int max_tokens_per_element = 3;
constexpr int max_process_instances = 8;
/// A timer with more repetitions than this is treated as repeating indefinitely.
constexpr int max_timer_repeats = 10;

/// Returns the nearest merge upstream of `element`, or `element` itself if there is none.
const Element* find_preceding_merge(const Element* element) {
  std::set<const Element*> visited;
  const Element* predecessor = element;
  while (!predecessor->is_merge() && visited.insert(predecessor).second &&
         (predecessor->source != nullptr || !predecessor->incoming.empty()))
    predecessor = predecessor->source != nullptr ? predecessor->source : predecessor->incoming.front();
  return predecessor->is_merge() ? predecessor : element;
}

class DiagramModelInstance final : public ModelInstance {
 public:
  explicit DiagramModelInstance(const DiagramModel& model)
      : model_(model), engine_(model.diagram), codec_(model.diagram) {
    engine_.should_log_writes = false;
  }

  void append_initial_state(Buffer<char>& state) override {
    // The marking has no problems, has not started, and has no tokens, depths or variables.
    append_count(state, 0);
    state.push_back(0);
    for (int list_index = 0; list_index < 3; ++list_index) append_count(state, 0);
  }

  ModelEvaluation fire_calls(Bytes state, std::span<const CallBatch> batches, OutcomeCollector& outcomes) override {
    load_state(state, !batches.empty());
    std::uint32_t call_index = 0;
    for (const CallBatch& batch : batches) {
      const InputAction& action = model_.input_actions[batch.rule_index];
      const std::optional<TokenId> token = find_enabling_token(action);
      Bytes rows(batch.rows, batch.byte_count);
      for (std::uint32_t row = 0; token && row < batch.row_count; ++row) {
        inputs_.clear();
        for (const ModelDescription::Parameter& parameter : model_.get_description().rules[batch.rule_index].parameters)
          inputs_.push_back(unpack_value(rows, *parameter.type));
        if (execute_action(action, *token, inputs_.empty() ? VariableValue() : model_.to_variables(action, inputs_),
                           outcomes))
          add_outcome(state, call_index + row, outcomes);
      }
      call_index += batch.row_count;
    }
    return {.is_accepting = source_.has_ended()};
  }

  void append_domains(Bytes /*state*/, std::uint32_t rule, Buffer<char>& values) override {
    values.append(model_.packed_rows[rule].data(), model_.packed_rows[rule].size());
  }

  void read_property(Bytes /*state*/, std::uint32_t /*property*/, Buffer<char>& /*value*/) override {
    throw ModelFailure("has no properties");
  }

  void canonicalize_state(Bytes /*state*/, Buffer<char>& /*canonical*/) override {
    throw ModelFailure("is a diagram, whose tokens cannot be set");
  }

  void explain_disabled(Bytes state, const CallBatch& call, Buffer<char>& reason) override {
    load_state(state, true);
    const InputAction& action = model_.input_actions[call.rule_index];
    if (find_enabling_token(action)) return;
    const std::string text = action.kind == InputAction::Kind::Start
                                 ? "the process has started"
                                 : fmt::format("{} does not wait for this", action.element->get_title());
    reason.append(text.data(), text.size());
  }

 private:
  void load_state(Bytes state, bool should_unpack_variables) {
    codec_.unpack_marking(state, source_, should_unpack_variables);
    is_restored_ = false;
  }

  /// Returns the token that enables `action`, or 0 for an enabled Start. Returns nothing if `action` is disabled.
  std::optional<TokenId> find_enabling_token(const InputAction& action) {
    if (action.kind == InputAction::Kind::Start) return source_.has_started ? std::nullopt : std::optional(0);
    const std::vector<Token>& tokens = source_.tokens;
    if (source_.is_blocked() || !std::ranges::contains(tokens, action.element, &Token::element)) return {};
    restore_engine();
    const auto found = std::ranges::find_if(tokens, [&](const Token& token) {
      return token.element == action.element && is_action_enabled(engine_, token, action.kind);
    });
    if (found == tokens.end() ||
        (action.catch_event != nullptr && !std::ranges::contains(tokens, action.catch_event, &Token::element)))
      return {};
    if (found->is(Role::Subscribed) && is_event_suppressed(action, *found)) return {};
    return found->id;
  }

  /// Returns whether the event of `subscription` is pruned from the search, although the engine would accept it.
  bool is_event_suppressed(const InputAction& action, const Token& subscription) const {
    const std::vector<Token>& tokens = source_.tokens;
    // Waiting for a non-interrupting timer is disabled if an interrupting timer would fire first.
    const auto is_sooner = [&](const Token& other) {
      return other.element->is_interrupting && other.find_variable(internal_variable::timer_delay_ms) != nullptr &&
             *other.find_variable(internal_variable::timer_delay_ms) <
                 *subscription.find_variable(internal_variable::timer_delay_ms);
    };
    if (action.kind == InputAction::Kind::AdvanceTime && !action.element->is_interrupting &&
        std::ranges::any_of(tokens, is_sooner))
      return true;
    const auto branch = model_.non_interrupting_branches.find(action.element->index);
    const bool is_ad_hoc_entry = action.kind == InputAction::Kind::TriggerEvent &&
                                 tokens[subscription.parent_id - 1].element == action.element->scope;
    const auto is_in_progress = [&](const Token& token) {
      if (!token.keeps_scope_active()) return false;
      if (is_ad_hoc_entry) return token.parent_id == subscription.parent_id;
      return branch != model_.non_interrupting_branches.end() && branch->second[token.element->index];
    };
    return std::ranges::any_of(tokens, is_in_progress);
  }

  void restore_engine() {
    if (!std::exchange(is_restored_, true)) engine_.tokens = source_.tokens;
    engine_.last_id = static_cast<TokenId>(source_.tokens.size());
    engine_.event_log.clear();
  }

  /// Executes `action` on the source marking. Returns false if the step has no effect or exceeds a bound.
  bool execute_action(const InputAction& action, TokenId token, const VariableValue& variables,
                      OutcomeCollector& outcomes) {
    restore_engine();
    is_restored_ = false;
    if (action.kind == InputAction::Kind::Start) {
      engine_.start_instance({action.element}, variables);
    } else {
      execute_input_action(action, token, variables, engine_);
    }
    if (action.kind == InputAction::Kind::SetVariables &&
        !std::ranges::contains(engine_.event_log, action.element, &EngineEvent::element))
      return false;
    problems_.clear();
    annotations_.clear();
    passed_merges_.clear();
    for (const EngineEvent& event : engine_.event_log) record_event(event);
    remove_dead_variables();
    if (std::ranges::any_of(problems_, &StepProblem::is_fatal)) {
      engine_.tokens.clear();
    } else if (count_process_instances() > max_process_instances) {
      ++outcomes.filtered_count;
      return false;
    }
    if (!check_duplicates(codec_.sort_tokens(engine_.tokens))) {
      ++outcomes.filtered_count;
      return false;
    }
    std::ranges::sort(problems_);
    problems_.erase(std::ranges::unique(problems_).begin(), problems_.end());
    return true;
  }

  std::ptrdiff_t count_process_instances() const {
    return std::ranges::count_if(engine_.tokens, [](const Token& token) { return token.id == token.instance_id; });
  }

  /// Reports unsynchronised tokens among `duplicates`. Returns false if one element holds too many tokens.
  bool check_duplicates(const std::vector<const Token*>& duplicates) {
    for (const Token* duplicate : duplicates) {
      const Token& parent = *std::ranges::find(engine_.tokens, duplicate->parent_id, &Token::id);
      if (parent.is(Role::MultiInstanceBody)) continue;
      const auto has_same_position = [&](const Token* other) {
        return other->element == duplicate->element && other->parent_id == duplicate->parent_id;
      };
      if (std::ranges::count_if(duplicates, has_same_position) >= max_tokens_per_element) return false;
      if (duplicate->keeps_scope_active() && !model_.is_non_interrupting_branch[duplicate->element->index] &&
          parent.element->is_scope())
        problems_.push_back({StepProblem::Kind::Unsynchronised, find_preceding_merge(duplicate->element)->index});
    }
    return true;
  }

  void record_event(const EngineEvent& event) {
    const Element& element = *event.element;
    switch (event.kind) {
      case EngineEvent::Kind::Activated:
        if (model_.is_acyclic_merge[element.index] &&
            event.is_multi_instance_body == element.multi_instance.has_value())
          record_merge(event);
        [[fallthrough]];
      case EngineEvent::Kind::FlowTaken:
        if (!element.is_in_main_file || element.scope == nullptr) return;
        append_count(annotations_, element.id.size() + 1);
        annotations_.push_back(static_cast<char>(StepAnnotation::Requirement));
        annotations_.append(element.id.data(), element.id.size());
        return;
      case EngineEvent::Kind::Overlap:
        problems_.push_back({StepProblem::Kind::Overlap, element.index, event.cause->id});
        return;
      case EngineEvent::Kind::NoOutgoingFlow:
        problems_.push_back({StepProblem::Kind::NoOutgoingFlow, element.index});
        return;
      case EngineEvent::Kind::Livelock:
        problems_.push_back({StepProblem::Kind::Livelock, element.index, event.text});
        return;
      case EngineEvent::Kind::Incident:
        problems_.push_back({event.is_uncaught_error() ? StepProblem::Kind::Uncaught : StepProblem::Kind::Incident,
                             element.index, event.text});
        return;
      case EngineEvent::Kind::Unsupported:
        problems_.push_back({StepProblem::Kind::Unsupported, element.index, event.text});
        return;
      default: return;
    }
  }

  void record_merge(const EngineEvent& event) {
    const std::string marker = get_merge_marker(*event.element);
    const bool had_passed =
        event.scope_id <= source_.tokens.size() && source_.tokens[event.scope_id - 1].find_variable(marker) != nullptr;
    if (!passed_merges_.emplace(event.scope_id, event.element).second || had_passed)
      problems_.push_back({StepProblem::Kind::Unsynchronised, event.element->index});
    if (is_live(marker) && std::ranges::contains(engine_.tokens, event.scope_id, &Token::id))
      engine_.set_local_variable(event.scope_id, marker, true);
  }

  bool is_live(const std::string& name) const {
    return std::ranges::any_of(engine_.tokens, [&](const Token& token) {
      return model_.dataflow_facts[token.element->index].live_variables.contains(name);
    });
  }

  void remove_dead_variables() {
    for (Token& token : engine_.tokens) {
      if (!token.variables) continue;
      const auto is_dead = [&](const auto& entry) {
        if (entry.first == internal_variable::timer_repetitions_left) return entry.second > max_timer_repeats;
        return (!entry.first.starts_with('$') || entry.first.starts_with(merge_marker_prefix)) && !is_live(entry.first);
      };
      const auto& variables = token.variables->get_ref<const VariableValue::object_t&>();
      if (std::ranges::none_of(variables, is_dead)) continue;
      VariableValue::object_t live_variables = variables;
      std::erase_if(live_variables, is_dead);
      token.variables = live_variables.empty() ? nullptr : std::make_shared<VariableValue>(std::move(live_variables));
    }
  }

  void add_outcome(Bytes state, std::uint32_t call_index, OutcomeCollector& outcomes) {
    Buffer<char>& states = *outcomes.next_states;
    const std::size_t offset = states.size();
    codec_.pack_marking(problems_, states);
    const bool is_same = to_bytes(states).substr(offset) == state;
    const auto size = is_same ? Outcome::unchanged_state : static_cast<std::uint32_t>(states.size() - offset);
    if (is_same) states.truncate(offset);
    const bool has_ended = engine_.tokens.empty() && Marking{problems_, true, {}}.has_ended();
    outcomes.entries.push_back({call_index, outcomes.encode_response(annotations_.begin(), annotations_.end()),
                                has_ended, static_cast<std::uint32_t>(offset), size});
  }

  const DiagramModel& model_;
  EmbeddedEngine engine_;
  MarkingCodec codec_;
  Marking source_;
  bool is_restored_ = false;  ///< The engine holds the tokens of `source_`.
  Row inputs_;
  std::vector<StepProblem> problems_;
  Buffer<char> annotations_;
  std::set<std::pair<TokenId, const Element*>> passed_merges_;  ///< This step passed these merges, by scope.
};

}  // namespace

ModelInstance* DiagramModel::create_instance(double /*rule_timeout_seconds*/) const {
  return new DiagramModelInstance(*this);
}

}  // namespace cordon::bpmn
