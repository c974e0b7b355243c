#include <fmt/format.h>

#include <algorithm>
#include <cordon/detail/packing.hpp>

#include "graph/machine.hpp"
#include "model/bthreads/bthread_model.hpp"
#include "support/assert.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "value/packing.hpp"

namespace cordon::model {
namespace {

using EventId = Automata::EventId;
using Node = Automata::Node;
using EventTransition = Automata::EventTransition;

constexpr EventId no_event = UINT32_MAX;

/// Computes the synchronous product of the automata: an event is enabled if some thread requests it and none blocks it.
class BThreadModelInstance final : public ModelInstance {
 public:
  BThreadModelInstance(const BThreadModel& model, double timeout_seconds)
      : model_(model),
        timeout_seconds_(timeout_seconds),
        automata_(model.automata),
        declared_thread_count_(automata_.threads.size()),
        row_caches_(model.event_kinds.size()) {}

  void append_initial_state(Buffer<char>& state) override {
    const auto lock = model_.acquire_lock(timeout_seconds_);
    next_nodes_ = automata_.initial_nodes;
    for (const Node* node : next_nodes_) {
      if (!node->failure.empty())
        throw Error(fmt::format("at its start, the thread '{}' {}", get_thread_name(*node), node->failure));
    }
    write_state(state);
  }

  ModelEvaluation fire_calls(Bytes state, std::span<const CallBatch> calls, OutcomeCollector& outcomes) override {
    const auto lock = model_.acquire_lock(timeout_seconds_);
    load_state(state);
    const ModelEvaluation evaluation = evaluate_nodes(nodes_);
    if (evaluation.violation != nullptr || calls.empty()) return evaluation;
    ++generation_;
    event_caches_.resize(automata_.events.size());
    is_refining_ = false;
    for (const Node* node : nodes_) {
      for (const EventId event : node->requested_events) event_caches_[event].request_generation = generation_;
      is_refining_ = is_refining_ || node->statement.is_refining;
    }
    std::uint32_t call_index = 0;
    for (const CallBatch& batch : calls) {
      for (const EventId event : resolve_events(batch)) {
        if (event < event_caches_.size() && event_caches_[event].request_generation == generation_)
          fire_event(event, call_index, state, outcomes);
        ++call_index;
      }
    }
    outcomes.current_call_index = OutcomeCollector::no_call;
    return evaluation;
  }

  void append_domains(Bytes state, std::uint32_t rule, Buffer<char>& values) override {
    const auto lock = model_.acquire_lock(timeout_seconds_);
    std::set<Bytes> rows;
    const auto add_event_row = [&](const Automata::Event& event) {
      if (event.set->kind == model_.event_kinds[rule]) rows.insert(event.data);
    };
    if (model_.is_enumerated) std::ranges::for_each(automata_.events, add_event_row);
    load_state(state);
    for (const Node* node : nodes_) {
      for (const EventId event : node->requested_events) add_event_row(automata_.events[event]);
    }
    detail::append_packed(values, static_cast<detail::PackedCount>(rows.size()));
    for (const Bytes row : rows) values.append(row.data(), row.size());
  }

  /// The only property lists an obligation for each hot thread.
  void read_property(Bytes state, std::uint32_t /*property*/, Buffer<char>& value) override {
    const auto lock = model_.acquire_lock(timeout_seconds_);
    load_state(state);
    std::vector<std::pair<std::string, std::string>> obligations;
    for (std::size_t node_index = 0; node_index < nodes_.size(); ++node_index) {
      const Node& node = *nodes_[node_index];
      if (node.statement.is_hot)
        obligations.emplace_back(
            make_obligation_key(node_index),
            fmt::format("the thread '{}' stays at '{}'", get_thread_name(node), automata_.to_display_text(node)));
    }
    detail::append_packed(value, obligations);
  }

  void canonicalize_state(Bytes /*state*/, Buffer<char>& /*canonical*/) override {
    throw ModelFailure("cannot be put in a state: only events move b-threads");
  }

  void explain_disabled(Bytes state, const CallBatch& call, Buffer<char>& reason) override {
    if (call.row_count == 0) return;
    const auto lock = model_.acquire_lock(timeout_seconds_);
    load_state(state);
    const EventId event = resolve_events(call).front();
    std::set<std::string> blockers;
    std::set<std::string> refiners;
    bool is_requested = false;
    for (Node* node : nodes_) {
      const EventTransition* transition = event == no_event ? nullptr : find_transition(*node, event);
      is_requested = is_requested || (transition != nullptr && transition->is_requested);
      if (transition != nullptr && transition->is_blocked)
        blockers.insert(fmt::format("the thread '{}' blocks it", get_thread_name(*node)));
      if (node->statement.is_refining)
        refiners.insert(
            fmt::format("the thread '{}' blocks it while it refines another event", get_thread_name(*node)));
    }
    if (!is_requested) blockers.insert("no thread requests it");
    const std::string text = join_strings(blockers.empty() ? refiners : blockers, ", and ");
    reason.append(text.data(), text.size());
  }

 private:
  struct EventCache {
    std::uint64_t request_generation = 0;   ///< It equals `generation_` if the current state requests the event.
    std::vector<std::uint32_t> requesters;  ///< `response_id` is valid for these requesting threads.
    std::uint32_t response_id = 0;
  };
  /// The rows with which a rule was last called, which are usually those of the next call too.
  struct CallRowCache {
    std::string bytes;
    std::vector<EventId> events;
  };

  const char* get_thread_name(const Node& node) const { return automata_.threads[node.thread_index]->name; }

  bool is_hot_spawned_thread(std::size_t node_index) const {
    return node_index >= declared_thread_count_ && nodes_[node_index]->statement.is_hot;
  }

  std::string format_node_id(const Node& node) const {
    return std::to_string(model_.is_enumerated ? node.index : automata_.get_history_hash(node));
  }

  /// A declared thread keeps its key from one hot sync to the next. A spawned thread is known only by its node.
  std::string make_obligation_key(std::size_t node_index) const {
    if (node_index < declared_thread_count_) return std::to_string(node_index);
    const Node& node = *nodes_[node_index];
    return fmt::format("spawned by {}{}{}", node.thread_index, obligation_member_separator, format_node_id(node));
  }

  void load_state(Bytes state) {
    nodes_.clear();
    const char* in = state.data();
    while (nodes_.size() < declared_thread_count_) nodes_.push_back(model_.unpack_node(in));
    detail::PackedCount spawned_count = 0;
    if (model_.has_spawned_threads) in = detail::unpack(in, spawned_count);
    while (nodes_.size() < declared_thread_count_ + spawned_count) nodes_.push_back(model_.unpack_node(in));
  }

  void write_state(Buffer<char>& state) {
    const auto append_node = [&](Node* node) {
      const std::string& packed_id = model_.get_packed_id(*node);
      if (packed_id.size() == 1) {
        state.push_back(packed_id[0]);
      } else {
        state.append(packed_id.data(), packed_id.size());
      }
    };
    const auto spawned_begin = next_nodes_.begin() + static_cast<std::ptrdiff_t>(declared_thread_count_);
    std::for_each(next_nodes_.begin(), spawned_begin, append_node);
    if (!model_.has_spawned_threads) return;
    next_nodes_.erase(
        std::remove_if(spawned_begin, next_nodes_.end(), [](const Node* node) { return node->statement.has_ended; }),
        next_nodes_.end());
    std::ranges::sort(std::span(next_nodes_).subspan(declared_thread_count_), {},
                      [&](Node* node) { return Bytes(model_.get_packed_id(*node)); });
    // Two spawned threads in the same state behave identically from then on, so one is kept.
    next_nodes_.erase(
        std::unique(next_nodes_.begin() + static_cast<std::ptrdiff_t>(declared_thread_count_), next_nodes_.end()),
        next_nodes_.end());
    const auto spawned_nodes = std::span(next_nodes_).subspan(declared_thread_count_);
    detail::append_packed(state, static_cast<detail::PackedCount>(spawned_nodes.size()));
    std::ranges::for_each(spawned_nodes, append_node);
  }

  static ModelEvaluation evaluate_nodes(const std::vector<Node*>& nodes) {
    ModelEvaluation evaluation;
    for (const Node* node : nodes) {
      evaluation.is_accepting &= !node->statement.is_hot && node->halt_message == nullptr;
      if (evaluation.violation == nullptr) evaluation.violation = node->halt_message;
    }
    return evaluation;
  }

  /// Returns the event of each row of `calls`, or `no_event` for one that no thread has mentioned.
  const std::vector<EventId>& resolve_events(const CallBatch& calls) {
    CallRowCache& cached = row_caches_[calls.rule_index];
    if (model_.is_enumerated && cached.events.size() == calls.row_count &&
        cached.bytes == Bytes(calls.rows, calls.byte_count))
      return cached.events;
    cached = {std::string(calls.rows, calls.byte_count), {}};
    for (Bytes remaining = cached.bytes; cached.events.size() < calls.row_count;) {
      const Bytes row_start = remaining;
      for (const ModelDescription::Parameter& parameter : model_.event_kinds[calls.rule_index]->rule.parameters)
        unpack_value(remaining, *parameter.type);
      const Bytes row = row_start.substr(0, row_start.size() - remaining.size());
      cached.events.push_back(model_.find_event(calls.rule_index, row).value_or(no_event));
    }
    return cached.events;
  }

  EventTransition* find_transition(Node& node, EventId event) {
    if (!model_.is_enumerated) return &automata_.get_transition(node, event);
    if (((node.transition_event_mask >> (event % 64)) & 1U) == 0) return nullptr;
    const auto found = std::ranges::lower_bound(node.transitions, event, {}, &EventTransition::event);
    return found == node.transitions.end() || found->event != event ? nullptr : &*found;
  }

  /// Fills `resumed_threads_` and `requesters_` for `event`. Returns false if the event is blocked.
  bool collect_reactions(EventId event) {
    resumed_threads_.clear();
    requesters_.clear();
    bool is_permitted = !is_refining_;
    for (std::size_t node_index = 0; node_index < nodes_.size(); ++node_index) {
      EventTransition* const transition = find_transition(*nodes_[node_index], event);
      if (transition == nullptr) continue;
      if (transition->is_blocked) return false;
      if (transition->should_resume) resumed_threads_.emplace_back(node_index, transition);
      if (transition->is_requested) requesters_.push_back(nodes_[node_index]->thread_index);
      is_permitted = is_permitted || (nodes_[node_index]->statement.is_refining &&
                                      (transition->is_requested || transition->is_awaited));
    }
    return is_permitted;
  }

  void fire_event(EventId event, std::uint32_t call_index, Bytes state, OutcomeCollector& outcomes) {
    outcomes.current_call_index = call_index;
    if (!collect_reactions(event)) return;
    next_nodes_ = nodes_;
    bool moves_obligation = false;
    for (const auto& [node_index, transition] : resumed_threads_) {
      if (!model_.is_enumerated) automata_.compute_next_nodes(*nodes_[node_index], *transition);
      const auto& successors = transition->next_nodes;
      CORDON_DEBUG_ASSERT(!successors.empty());
      for (const Node* node : successors) {
        if (!node->failure.empty())
          throw ModelFailure(fmt::format("resumed the thread '{}', which {}", get_thread_name(*node), node->failure));
      }
      next_nodes_[node_index] = successors.front();
      if (successors.size() > 1) next_nodes_.insert(next_nodes_.end(), successors.begin() + 1, successors.end());
      moves_obligation = moves_obligation || is_hot_spawned_thread(node_index);
    }
    const std::uint32_t response_id = intern_response(event_caches_[event], moves_obligation, outcomes);
    Buffer<char>& states = *outcomes.next_states;
    const auto offset = static_cast<std::uint32_t>(states.size());
    write_state(states);
    const bool is_same = to_bytes(states).substr(offset) == state;
    outcomes.entries.push_back(
        {call_index, response_id, evaluate_nodes(next_nodes_).is_accepting, offset,
         is_same ? Outcome::unchanged_state : static_cast<std::uint32_t>(states.size() - offset)});
    if (is_same) states.truncate(offset);
  }

  std::uint32_t intern_response(EventCache& cache, bool moves_obligation, OutcomeCollector& outcomes) {
    if (!moves_obligation && cache.requesters == requesters_) return cache.response_id;
    Buffer<char> annotations;
    for (const std::uint32_t thread : requesters_)
      detail::append_packed(
          annotations, static_cast<char>(StepAnnotation::Requester) + std::string(automata_.threads[thread]->name));
    // The states alone do not show which node a spawned thread moves to, so the step is annotated.
    for (const auto& [node_index, transition] : resumed_threads_) {
      if (!is_hot_spawned_thread(node_index)) continue;
      const Node& next = *transition->next_nodes.front();
      detail::append_packed(annotations, static_cast<char>(StepAnnotation::Discharged) +
                                             make_obligation_key(node_index) + obligation_transfer_separator +
                                             (next.statement.is_hot ? format_node_id(next) : ""));
    }
    const std::uint32_t response_id = outcomes.encode_response(annotations.begin(), annotations.end());
    if (!moves_obligation) cache = {cache.request_generation, requesters_, response_id};
    return response_id;
  }

  const BThreadModel& model_;
  double timeout_seconds_;
  Automata& automata_;
  std::size_t declared_thread_count_;
  std::vector<Node*> nodes_;
  std::vector<Node*> next_nodes_;
  std::vector<std::pair<std::size_t, EventTransition*>> resumed_threads_;
  std::vector<std::uint32_t> requesters_;
  std::vector<EventCache> event_caches_;
  std::vector<CallRowCache> row_caches_;
  std::uint64_t generation_ = 0;
  bool is_refining_ = false;
};

}  // namespace

ModelInstance* BThreadModel::create_instance(double rule_timeout_seconds) const {
  return new BThreadModelInstance(*this, rule_timeout_seconds);
}

}  // namespace cordon::model
