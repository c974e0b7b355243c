#pragma once

#include "slice/product/argument_query.hpp"
#include "slice/product/body_guard_checker.hpp"
#include "slice/terms/term_evaluator.hpp"

namespace cordon::slice {

/// The calls of one action that a position allows in a state. Their order depends only on the position and the state.
struct ActionCalls {
  struct Call {
    Row slots;
    std::vector<IdSet> participant_sets;  ///< The domains of each of these sets of participants allow the call.
  };
  /// Calls that go to the same rules. If there are no rules, no model takes them.
  struct Group {
    RuleChoice choice;
    std::vector<Call> calls = {};
    std::string packed_rows = {};  ///< It holds the packed inputs of all calls.
    std::vector<std::uint32_t> row_offsets = {};
    std::uint32_t first_call_id = 0;  ///< Call ids are unique within a CallEnumerator.
    bool has_free_inputs = false;     ///< Each state must check that the rules do not depend on them.

    CallBatch make_batch(std::size_t rule_index, std::uint64_t ref_parameters) const {
      return {choice.rules[rule_index].rule_index, static_cast<std::uint32_t>(calls.size()), packed_rows.data(),
              ref_parameters, packed_rows.size()};
    }
  };
  /// The rows of a covering array, which need repair in a state where a guard rejects some of them.
  struct SampledRows {
    std::shared_ptr<const params::ArgumentTable> table;
    Group rows;
    std::unique_ptr<Group> with_replacements = {};
  };
  /// An error in computing arguments. It is thrown only in a state where the guards enable the rules.
  struct MissingArguments {
    RuleChoice choice;
    Error error;
    bool is_domain_missing;
  };

  const Action* action = nullptr;
  std::uint64_t ref_parameter_mask = 0;
  std::vector<Group> groups = {};
  std::vector<SampledRows> sampled_rows = {};
  std::vector<MissingArguments> missing_arguments = {};
};

/// The calls of all actions of a position, in the order of the actions' ids.
struct StateCalls {
  std::vector<const ActionCalls*> actions;
  /// If exactly one model takes every call, `batches` has a batch for each group, and they are fired at once.
  bool is_single_model = true;
  bool has_multiple_rules = false;  ///< Several rules serve one action.
  std::vector<CallBatch> batches;
  std::uint32_t skipped_call_count = 0;  ///< Each batch omits this many leading calls of its group.
  std::vector<std::pair<const ActionCalls*, const ActionCalls::Group*>> groups;
  /// Below the index `end`, the id of a call is its index plus `id_offset`. Most states have only one such range.
  struct CallIdRange {
    std::uint32_t end;
    std::uint32_t id_offset;
  };
  std::vector<CallIdRange> id_ranges;

  /// Converts an index among all batches to the index of a group, and the index of the call in that group.
  std::pair<std::size_t, std::uint32_t> locate_call(std::uint32_t call_index) const;

  void add_action_calls(const ActionCalls& action_calls);
  /// Makes this a batch of only the call `call_index` of the group `group_index` of `source`.
  void assign_single_call(const StateCalls& source, std::size_t group_index, std::uint32_t call_index);
  void clear();
};

/// Computes and caches the calls to make in each state. It belongs to one thread.
class CallEnumerator {
 public:
  CallEnumerator(Slicer& slicer, TermEvaluator& evaluator, CompositeState& models)
      : slicer_(slicer), evaluator_(evaluator), models_(models) {}

  /// The argument queries for the actions that a term offers. Many positions share one.
  struct PositionCalls {
    struct ActionEntry {
      const dsl::ActionTable::Entry* entry;
      std::vector<ArgumentQuery> queries;
      boost::unordered_flat_map<std::string, std::unique_ptr<ActionCalls>> calls_by_state_key = {};
    };
    std::vector<ActionEntry*> entries;
    std::optional<StateCalls> fixed_calls;  ///< It is set once the calls are known not to depend on the state.
  };

  PositionCalls& get_position_calls(TermRef term);
  const StateCalls& get_state_calls(PositionCalls& position_calls, Bytes data) {
    return position_calls.fixed_calls ? *position_calls.fixed_calls : compute_state_calls(position_calls, data);
  }
  const ActionCalls& get_action_calls(PositionCalls::ActionEntry& action_entry, Bytes data);

  /// Drops all cached calls if too many state-dependent ones have accumulated, and returns whether it did. Call ids
  /// then restart from 0.
  bool clear_if_full() {
    if (state_dependent_call_count_ <= max_cached_calls) return false;
    clear();
    return true;
  }

 private:
  static constexpr std::uint32_t max_cached_calls = 200'000;
  /// For each SampledRows of an action, it says which of its rows the guards accept.
  using AcceptanceFlags = std::vector<std::vector<bool>>;

  const StateCalls& compute_state_calls(PositionCalls& position_calls, Bytes data);
  std::unique_ptr<ActionCalls> build_action_calls(const PositionCalls::ActionEntry& action_entry, Bytes data,
                                                  const AcceptanceFlags& accepted);
  std::vector<Row> compute_rows(const ArgumentQuery& query, Bytes data, const AcceptanceFlags& accepted,
                                ActionCalls& action_calls);
  std::vector<bool> compute_accepted_calls(const ActionCalls& action_calls, const ActionCalls::Group& group,
                                           Bytes data);
  void clear();

  Slicer& slicer_;
  TermEvaluator& evaluator_;
  CompositeState& models_;
  BodyGuardChecker body_guard_checker_{models_};
  std::map<std::pair<std::uint32_t, EnabledCalls>, PositionCalls::ActionEntry> entries_;
  std::map<std::vector<PositionCalls::ActionEntry*>, PositionCalls> positions_;
  StateCalls scratch_;
  Buffer<char> key_;
  std::string lookup_key_;
  std::uint32_t next_call_id_ = 0;
  std::size_t state_dependent_call_count_ = 0;
};

/// Returns a group with a call for each row of `inputs`.
ActionCalls::Group make_call_group(const RuleChoice& choice, const Action& action, const std::vector<Row>& inputs);
/// Returns the values of the input parameters among `slots`.
Row extract_inputs(const Action& action, const Row& slots);
/// Returns an ActionCalls for `action` that has no calls yet.
ActionCalls make_action_calls(const Action& action);

/// Fires rule `rule_index` of `group` for all its calls. If the model fails, the ModelFailure names the call.
ModelEvaluation fire_group(CompositeState& models, const ActionCalls& action_calls, const ActionCalls::Group& group,
                           std::size_t rule_index, Bytes data, Buffer<char>& states);

}  // namespace cordon::slice
