#include "explore/unbounded_field.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <deque>
#include <set>
#include <unordered_set>

#include "support/interrupt.hpp"

namespace cordon::explore {
namespace {

constexpr std::size_t max_sampled_states = 100'000;
constexpr std::size_t max_sampled_bytes = 500'000;
constexpr std::size_t max_probed_fields = 6;
/// Visiting a state costs its size and `state_cost`. A probe ends when it has spent `probe_budget`, or a quarter of
/// that since it last saw growth.
constexpr std::size_t state_cost = 64;
constexpr std::size_t probe_budget = 2'000'000;
constexpr auto probe_timeout = std::chrono::seconds(5);

/// Returns the sum of the absolute values of the numbers in `value`, and of the sizes of its strings and containers.
long double compute_magnitude(const Value& value) {
  long double magnitude = 0;
  value.for_each([&](const Value& part) {
    magnitude += std::abs(static_cast<long double>(part.number)) + std::abs(part.real) +
                 static_cast<long double>(part.text.size() + part.items.size());
  });
  return magnitude;
}

struct FieldSample {
  std::size_t index = 0;
  std::string name = {};
  std::unordered_set<std::size_t> value_hashes = {};
  long double max_magnitude = -1;
  StateId max_state{};  ///< The field has `max_magnitude` in this state.
};

/// Runs a machine beyond its graph, to tell whether something grows without a limit that is within reach.
class GrowthProbe {
 public:
  explicit GrowthProbe(SuccessorGenerator& successor_generator) : successor_generator_(successor_generator) {}

  /// Searches breadth first from `start` for a state for which `has_grown` holds, and starts again from there. Returns
  /// whether that still succeeds when the budget ends.
  bool keeps_growing(const State& start, std::function_ref<bool(StateView)> has_grown) const try {
    std::deque<State> queue{start};
    std::set<State> visited;
    Successors successors;
    std::size_t cost = 0;
    for (std::size_t last_growth_cost = 0; cost < probe_budget;) {
      if (queue.empty() || cost - last_growth_cost > probe_budget / 4 || is_interrupted() ||
          std::chrono::steady_clock::now() > deadline_)
        return false;
      const State state = std::move(queue.front());
      queue.pop_front();
      successors.clear();
      successor_generator_.expand_state(state.to_view(), successors);
      for (const Successor& step : successors.steps) {
        const auto [target, is_new] = visited.insert(copy_state(successors.get_target(step, state.to_view())));
        if (!is_new) continue;
        cost += state_cost + target->data.size();
        queue.push_back(*target);
        if (!has_grown(target->to_view())) continue;
        last_growth_cost = cost;
        queue = {*target};
        visited.clear();
        break;
      }
    }
    return true;
  } catch (const std::exception&) {
    return false;  // A failure beyond the bound is not a finding of this search.
  }

 private:
  SuccessorGenerator& successor_generator_;
  std::chrono::steady_clock::time_point deadline_ = std::chrono::steady_clock::now() + probe_timeout;
};

}  // namespace

std::string describe_unbounded_field(const Graph& graph) {
  const std::size_t state_count = graph.get_state_count();
  if (state_count == 0) return {};
  const State last_state = graph.states[to_id<StateId>(state_count - 1)];
  const std::size_t stride = 1 + std::max((state_count - 1) / max_sampled_states,
                                          state_count * last_state.data.size() / (max_sampled_bytes + 1));

  const auto successor_generator = graph.machine->make_successor_generator();
  std::unordered_set<std::uint32_t> positions;
  std::vector<FieldSample> fields;
  std::size_t sampled_count = 0;
  for (const StateId id : graph.get_state_ids() | std::views::stride(stride)) {
    ++sampled_count;
    const State state = graph.states[id];
    positions.insert(state.position);
    const Value data = successor_generator->describe_state(state.to_view());
    for (std::size_t index = 0; index < data.items.size(); ++index) {
      if (index == fields.size()) fields.push_back({index, data.fields[index]});
      FieldSample& field = fields[index];
      field.value_hashes.insert(std::hash<std::string>()(to_text(data.items[index])));
      if (const long double magnitude = compute_magnitude(data.items[index]); magnitude >= field.max_magnitude) {
        field.max_magnitude = magnitude;
        field.max_state = id;
      }
    }
  }
  std::erase_if(fields, [](const FieldSample& field) { return field.value_hashes.size() < 2; });
  std::ranges::stable_sort(fields, std::greater(), [](const FieldSample& field) { return field.value_hashes.size(); });

  const std::string sample_note = stride == 1 ? "" : fmt::format(" in a sample of {} states", sampled_count);
  const GrowthProbe probe(*successor_generator);
  for (FieldSample& field : fields | std::views::take(max_probed_fields)) {
    const auto has_field_grown = [&](StateView state) {
      const long double magnitude = compute_magnitude(successor_generator->describe_state(state).items[field.index]);
      return magnitude > std::exchange(field.max_magnitude, std::max(field.max_magnitude, magnitude));
    };
    if (probe.keeps_growing(graph.states[field.max_state], has_field_grown))
      return fmt::format("'{}' keeps growing ({} distinct values{})", field.name, field.value_hashes.size(),
                         sample_note);
  }
  const std::size_t position_count = positions.size();
  const auto has_new_position = [&](StateView state) { return positions.insert(state.position).second; };
  if (position_count > 1 && probe.keeps_growing(last_state, has_new_position))
    return fmt::format("the scenario itself keeps growing ({} distinct positions{})", position_count, sample_note);
  if (fields.empty()) return {};
  return fmt::format("'{}' has the most distinct values ({}{})", fields.front().name,
                     fields.front().value_hashes.size(), sample_note);
}

}  // namespace cordon::explore
