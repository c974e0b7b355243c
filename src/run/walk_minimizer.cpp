#include "run/walk_minimizer.hpp"

#include <bit>

#include "support/interrupt.hpp"

namespace cordon::run {
namespace {

constexpr std::int64_t shortcut_search_budget = 100'000;
/// try_shortcuts() tries every suffix up to this length, and then doubles the length.
constexpr std::size_t max_linear_suffix_length = 8;
/// The transformations that try each step apply only to this many steps.
constexpr std::size_t max_simplified_length = 200;
/// In a walk of at least this length, remove_pairs() tries only nearby steps.
constexpr std::size_t long_walk_length = 40;
constexpr std::size_t max_gap_in_long_walk = 2;
constexpr std::size_t max_replacement_count = 8;
constexpr std::size_t max_new_label_count = 1'000'000;
// These limit try_shorter_paths(), which seldom succeeds.
constexpr std::size_t max_exhaustive_attempts = 3000;
constexpr std::size_t max_exhaustive_nodes = 100'000;
constexpr auto exhaustive_search_timeout = std::chrono::seconds(3);

/// Compares two texts in shortlex order.
bool is_simpler(const std::string& a, const std::string& b) {
  return a.size() != b.size() ? a.size() < b.size() : a < b;
}

/// Adds the scalars in the inputs of `step` to `scalars`, except for handles and wildcards.
void collect_scalars(const Label& step, std::set<Value>& scalars) {
  for (const Value& input : std::span(step.slots).first(step.action->get_output_slot(0))) {
    input.for_each([&](const Value& part) {
      if (part.items.empty() && !part.is_wildcard() && !part.is(Value::Kind::Handle)) scalars.insert(part);
    });
  }
}

/// Returns the few simplest of the `items` that are simpler than `current_text`, followed by some that approach it by
/// bisection.
template <class Item, class Formatter>
std::vector<Item> select_simpler_candidates(std::vector<Item> items, const std::string& current_text,
                                            Formatter format_item) {
  std::erase_if(items, [&](const Item& item) { return !is_simpler(format_item(item), current_text); });
  std::ranges::sort(items, is_simpler, format_item);
  std::vector<Item> selected(std::from_range, std::span(items).first(std::min(items.size(), max_replacement_count)));
  for (std::size_t offset_from_end = (items.size() - selected.size() + 1) / 2; offset_from_end > 0;
       offset_from_end /= 2)
    selected.push_back(items[items.size() - offset_from_end]);
  return selected;
}

/// Replaces `old_value` by `new_value` throughout `labels`. With `should_swap`, it also does the reverse.
LabelSequence substitute_value(LabelSequence labels, const Value& old_value, const Value& new_value, bool should_swap) {
  const auto replace = [&](const Value& part) -> std::optional<Value> {
    if (part == old_value) return new_value;
    if (should_swap && part == new_value) return old_value;
    return {};
  };
  for (Label& label : labels) {
    for (Value& slot : label.slots) slot = rewrite_value(slot, replace);
  }
  return labels;
}

}  // namespace

WalkMinimizer::WalkMinimizer(FailureReplayer& replayer, conformance::LazyDeterminizedGraph& graph, Walk failing_walk,
                             Clock::time_point deadline)
    : replayer_(replayer),
      graph_(graph),
      deadline_(deadline),

      max_label_count_(graph.machine->get_labels().size() + max_new_label_count) {
  set_best_walk(std::move(failing_walk));
}

void WalkMinimizer::minimize_walk() {
  const auto improve_locally = [&] {
    return remove_ranges() || try_shortcuts() || remove_pairs() || simplify_values() || simplify_steps();
  };
  try_shortcuts();
  do {
    while (!is_budget_exhausted() && improve_locally()) {
    }
  } while (try_shorter_paths(CallScope::UsedCalls) || try_shorter_paths(CallScope::AllCalls));
}

bool WalkMinimizer::is_budget_exhausted() const {
  return Clock::now() > deadline_ || is_interrupted() || graph_.machine->get_labels().size() > max_label_count_;
}

std::vector<LazyGraph::Node*> WalkMinimizer::get_best_nodes() const {
  return get_path_nodes(graph_, best_.initial_index, best_.path);
}

void WalkMinimizer::set_best_walk(Walk walk) {
  best_ = std::move(walk);
  best_labels_ = to_label_sequence(graph_, best_.initial_index, best_.path);
}

bool WalkMinimizer::is_better(const Path& path) const {
  if (path.size() != best_.path.size()) return path.size() < best_.path.size();
  return std::ranges::lexicographical_compare(to_label_sequence(graph_, best_.initial_index, path), best_labels_,
                                              is_simpler, &Label::format_call, &Label::format_call);
}

bool WalkMinimizer::try_path(const Path& path) {
  if (is_budget_exhausted() || !is_better(path) || !tried_paths_.insert(path).second) return false;
  ++attempt_count_;
  std::optional<Walk> failing_walk = replayer_.reproduce_failure(best_.initial_index, path);
  if (!failing_walk) return false;

  // The system may have taken another path than the planned one.
  if (!is_better(failing_walk->path)) return false;
  set_best_walk(*std::move(failing_walk));
  return true;
}

bool WalkMinimizer::try_labels(const LabelSequence& labels) {
  if (is_budget_exhausted()) return false;
  if (graph_.is_walk_too_large()) graph_.end_walk();
  return try_path(find_closest_path(graph_, best_.initial_index, labels));
}

/// Replaces a prefix of the walk by a shortest path to the same node. It tries the longest prefix first.
bool WalkMinimizer::try_shortcuts() {
  for (std::size_t suffix_length = 1; suffix_length < best_.path.size() && !is_budget_exhausted();
       suffix_length += suffix_length < max_linear_suffix_length ? 1 : suffix_length) {
    const std::size_t prefix_length = best_.path.size() - suffix_length;
    const std::string goal(get_best_nodes()[prefix_length]->packed_states);
    LazyGraph::SearchQuery query{.is_goal = [&](const LazyGraph::Node& node) { return node.packed_states == goal; },
                                 .max_depth = prefix_length - 1,
                                 .edge_budget = shortcut_search_budget};
    std::optional<Path> path = graph_.find_shortest_path(*graph_.initial_nodes[best_.initial_index], query);
    // If this prefix is a shortest path, then so is every shorter prefix.
    if (!path && !query.is_budget_exhausted()) break;
    if (!path) path = remove_loops(prefix_length);
    path->append_range(std::span(best_.path).last(suffix_length));
    if (try_path(*path)) return true;
    if (query.is_budget_exhausted()) break;
  }
  return false;
}

/// Returns the first `step_count` steps of the walk without their cycles.
WalkMinimizer::Path WalkMinimizer::remove_loops(std::size_t step_count) const {
  const std::vector nodes = get_best_nodes();
  std::map<Bytes, std::size_t> last_visits;
  for (std::size_t i = 0; i <= step_count; ++i) last_visits[nodes[i]->packed_states] = i;
  const auto skip_to_last_visit = [&](std::size_t index) { return last_visits[nodes[index]->packed_states]; };
  Path path;
  for (std::size_t i = skip_to_last_visit(0); i < step_count; i = skip_to_last_visit(i + 1))
    path.push_back(best_.path[i]);
  return path;
}

/// Removes ranges of steps whose size halves in each round, as delta debugging does.
bool WalkMinimizer::remove_ranges() {
  bool has_improved = false;
  for (std::size_t size = std::bit_floor(best_labels_.size()); size > 0; size /= 2) {
    for (std::size_t first = 0; first < best_labels_.size() && !is_budget_exhausted();) {
      const std::span labels = best_labels_;
      LabelSequence candidate(std::from_range, labels.first(first));
      candidate.append_range(labels.subspan(std::min(first + size, labels.size())));
      if (try_labels(candidate)) {
        has_improved = true;
      } else {
        first += size;
      }
    }
  }
  return has_improved;
}

/// Removes two steps at once, since a step and another that undoes it may be removable only together.
bool WalkMinimizer::remove_pairs() {
  const std::size_t length = best_labels_.size();
  const std::size_t max_gap = length < long_walk_length ? length : max_gap_in_long_walk;
  for (std::size_t gap = 1; gap <= max_gap; ++gap) {
    for (std::size_t first = 0; first + gap < std::min(length, max_simplified_length); ++first) {
      if (is_budget_exhausted()) return false;
      LabelSequence candidate = best_labels_;
      for (const std::size_t index : {first + gap, first})
        candidate.erase(candidate.begin() + static_cast<std::ptrdiff_t>(index));
      if (try_labels(candidate)) return true;
    }
  }
  return false;
}

/// Replaces every occurrence of one value by a simpler value, so steps that share a value still do.
bool WalkMinimizer::simplify_values() {
  if (best_labels_.size() > max_simplified_length) return false;
  std::set<Value> used_values;
  for (const Label& step : best_labels_) collect_scalars(step, used_values);
  std::set<Value> available_values;
  std::set<LabelId> seen_labels;
  for (const LazyGraph::Node* node : get_best_nodes()) {
    for (const LazyGraph::Edge& edge : node->edges) {
      if (seen_labels.insert(edge.label).second) collect_scalars(graph_.get_label(edge), available_values);
    }
  }
  for (const Value& value : used_values) {
    std::vector<Value> replacements(std::from_range, available_values);
    std::erase_if(replacements, [&](const Value& other) { return other.kind != value.kind; });
    for (const Value& replacement : select_simpler_candidates(std::move(replacements), to_text(value), to_text)) {
      for (const bool should_swap : {false, true}) {
        if (try_labels(substitute_value(best_labels_, value, replacement, should_swap))) return true;
      }
    }
  }
  return false;
}

/// Replaces single steps by simpler calls of the same action.
bool WalkMinimizer::simplify_steps() {
  const auto format_call = [](const Label* label) { return label->format_call(); };
  bool has_improved = false;
  for (std::size_t i = 0; i < std::min(best_labels_.size(), max_simplified_length) && !is_budget_exhausted(); ++i) {
    std::vector<const Label*> replacements;
    for (const LazyGraph::Edge& edge : get_best_nodes()[i]->edges) {
      if (edge.action_id == best_labels_[i].action->id) replacements.push_back(&graph_.get_label(edge));
    }
    for (const Label* replacement :
         select_simpler_candidates(replacements, best_labels_[i].format_call(), format_call)) {
      LabelSequence candidate = best_labels_;
      candidate[i] = *replacement;
      if (try_labels(candidate)) {
        has_improved = true;
        break;
      }
    }
  }
  return has_improved;
}

/// Tries a shortest path to each transition of the walk's last action, breadth first. With CallScope::UsedCalls, the
/// paths make only calls that the walk makes.
bool WalkMinimizer::try_shorter_paths(CallScope scope) {
  const std::vector nodes = get_best_nodes();
  std::set<std::uint32_t> used_call_ids;
  for (std::size_t i = 0; i < best_.path.size(); ++i) used_call_ids.insert(nodes[i]->edges[best_.path[i]].call_id);
  const std::uint32_t last_action_id = best_labels_.empty() ? 0 : best_labels_.back().action->id;

  struct QueueEntry {
    LazyGraph::Node* node;
    Path path;
  };
  std::vector<QueueEntry> queue{{nodes.front(), {}}};
  std::set<Bytes> visited{nodes.front()->packed_states};
  const auto search_deadline = Clock::now() + exhaustive_search_timeout;
  const std::size_t max_attempt_count = attempt_count_ + max_exhaustive_attempts;
  const auto should_stop = [&] {
    return attempt_count_ >= max_attempt_count || queue.size() > max_exhaustive_nodes ||
           Clock::now() > search_deadline || is_budget_exhausted();
  };
  for (std::size_t queue_index = 0; queue_index < queue.size(); ++queue_index) {
    auto [node, path] = queue[queue_index];
    path.push_back(0);
    if (path.size() >= best_.path.size()) break;
    for (std::uint32_t edge_index = 0; edge_index < node->edges.size(); ++edge_index) {
      if (should_stop()) return false;
      const LazyGraph::Edge& edge = node->edges[edge_index];
      if (scope == CallScope::UsedCalls && !used_call_ids.contains(edge.call_id)) continue;
      path.back() = edge_index;
      if (edge.action_id == last_action_id && try_path(path)) return true;
      LazyGraph::Node& target = graph_.follow_edge(*node, edge_index);
      if (visited.insert(target.packed_states).second) queue.emplace_back(&target, path);
    }
  }
  return false;
}

}  // namespace cordon::run
