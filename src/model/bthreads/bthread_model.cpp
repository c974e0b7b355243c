#include "model/bthreads/bthread_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cordon/detail/packing.hpp>

#include "graph/machine.hpp"
#include "support/assert.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cordon::model {
namespace {

using TypeKind = Type::Kind;

constexpr std::size_t max_bthreads = 10'000;
constexpr std::array obligation_properties{
    ModelDescription::Property{ModelDescription::Role::Obligations, "",
                               detail::get_type_descriptor<std::vector<std::pair<std::string, std::string>>>()}};

std::vector<const threads::Thread*> validate_threads(const threads::Program& program,
                                                     std::vector<const threads::Thread*> selected_threads) {
  if (selected_threads.empty() || selected_threads.size() > max_bthreads)
    throw Error(fmt::format("{} must have from 1 to {} threads", program.name, max_bthreads));
  std::set<std::string_view> names;
  for (const threads::Thread* thread : selected_threads) {
    if (!names.insert(thread->name).second)
      throw Error(fmt::format("{} has two threads named '{}'", program.name, thread->name),
                  "name each with cordon::thread(\"name\", function)");
  }
  return selected_threads;
}

}  // namespace

BThreadModel::BThreadModel(const threads::Program& program, std::vector<const threads::Thread*> selected_threads)
    : automata(validate_threads(program, std::move(selected_threads)), default_rule_timeout_seconds),
      is_enumerated(automata.enumerate_states()),
      program_(program) {
  if (is_enumerated) automata.minimise_states();
  describe_state();
  describe_rules();
  description_.name = program.name;
  if (!is_enumerated || std::ranges::any_of(automata.nodes, [](const Node& node) { return node.statement.is_hot; }))
    description_.properties = obligation_properties;
  if (!is_enumerated) description_.bound_hint = texts_.emplace_back(make_bound_hint()).c_str();
}

std::string BThreadModel::make_bound_hint() const {
  std::vector<std::size_t> node_counts(automata.threads.size());
  for (const Node& node : automata.nodes) ++node_counts[node.thread_index];
  const threads::Thread* largest_thread = automata.threads[std::ranges::max_element(node_counts) - node_counts.begin()];
  return fmt::format(
      "the thread '{}' seems never to repeat a state; write an endless loop as 'co_await forever(body, state...)'",
      largest_thread->name);
}

/// The nodes of an enumerated model are the constants of an unnamed enum. Otherwise they are strings, since the order
/// in which a search discovers them may vary.
void BThreadModel::describe_state() {
  std::vector<Member>& constants = members_.emplace_back();
  std::map<std::pair<std::uint32_t, std::string>, int> use_counts;
  for (Node& node : automata.nodes) {
    has_spawned_threads = has_spawned_threads || !is_enumerated || !node.spawn_path.empty();
    if (!is_enumerated || node.is_merged) continue;
    std::string text = automata.to_display_text(node);
    if (const int use_count = ++use_counts[{node.thread_index, text}]; use_count > 1)
      text += fmt::format(" #{}", use_count);
    constants.push_back(
        {texts_.emplace_back(std::move(text)).c_str(), nullptr, static_cast<std::int64_t>(nodes_by_number_.size())});
    Buffer<char> packed_id;
    detail::append_packed(packed_id, static_cast<std::uint32_t>(nodes_by_number_.size()));
    node.packed_id = to_bytes(packed_id);
    nodes_by_number_.push_back(&node);
  }
  const Type* node_type = is_enumerated
                              ? &types_.emplace_back(TypeKind::Enum, "", sizeof(std::uint32_t), false, false, constants)
                              : detail::get_type_descriptor<std::string>();
  std::vector<Member>& fields = members_.emplace_back();
  for (const threads::Thread* thread : automata.threads) fields.push_back({thread->name, node_type});
  if (has_spawned_threads)
    fields.push_back({"spawned", &types_.emplace_back(TypeKind::Sequence, "std::vector", 0, false, false,
                                                      members_.emplace_back(1, Member{"", node_type}))});
  description_.state_type = &types_.emplace_back(TypeKind::Struct, program_.name, 0, false, false, fields);
}

void BThreadModel::describe_rules() {
  std::set<const threads::Kind*> used_kinds;
  for (const Automata::Event& event : automata.events) used_kinds.insert(event.set->kind);
  for (const threads::Kind* kind = *program_.last_kind; kind != nullptr; kind = kind->previous) {
    if (used_kinds.contains(kind) || !is_enumerated) event_kinds.insert(event_kinds.begin(), kind);
  }
  for (const threads::Kind* kind : event_kinds) {
    ModelDescription::Rule& rule = rules_.emplace_back(kind->rule);
    rule.delegates_result = true;
    rule.has_fixed_domains = is_enumerated;
    if (rule.parameters.empty()) continue;
    std::vector<Member>& tuple_members = members_.emplace_back();
    for (const ModelDescription::Parameter& parameter : rule.parameters) tuple_members.push_back({"", parameter.type});
    const Type* row_type = tuple_members.size() == 1
                               ? tuple_members[0].type
                               : &types_.emplace_back(TypeKind::Tuple, "std::tuple", 0, false, false, tuple_members);
    rule.domains = {&domains_.emplace_back(nullptr, row_type), 1};
  }
  description_.rules = rules_;
  index_new_events();
}

std::unique_lock<std::mutex> BThreadModel::acquire_lock(double timeout_seconds) const {
  static std::mutex module_mutex;
  if (is_enumerated) return {};
  std::unique_lock lock(module_mutex);
  automata.set_timeout(timeout_seconds);
  return lock;
}

const std::string& BThreadModel::assign_packed_id(Node& node) const {
  const bool has_ended = node.statement.has_ended;
  Buffer<char> packed_id;
  detail::append_packed(packed_id,
                        fmt::format("{}{}", automata.to_display_text(node),
                                    has_ended ? "" : fmt::format(" #{:x}", automata.get_history_hash(node))));
  node.packed_id = to_bytes(packed_id);
  if (!nodes_by_packed_id_.try_emplace(node.packed_id, &node).second && !has_ended)
    throw ModelFailure("met two states of a thread whose histories have the same hash");
  return node.packed_id;
}

BThreadModel::Node* BThreadModel::unpack_node(const char*& in) const {
  const char* const begin = in;
  std::uint32_t number = 0;
  in = detail::unpack(in, number);
  if (is_enumerated) return number < nodes_by_number_.size() ? nodes_by_number_[number] : nullptr;
  in += number;  // The id is a String, so `number` is its length.
  const auto found = nodes_by_packed_id_.find(Bytes(begin, in));
  return found == nodes_by_packed_id_.end() ? nullptr : found->second;
}

/// Throws ModelFailure for an event whose kind did not exist when the rules were described.
void BThreadModel::index_new_events() const {
  for (; indexed_event_count_ < automata.events.size(); ++indexed_event_count_) {
    const Automata::Event& event = automata.events[indexed_event_count_];
    if (!std::ranges::contains(event_kinds, event.set->kind))
      throw ModelFailure(fmt::format("names the event {} too late for Cordon to know it; declare it at namespace scope",
                                     automata.to_display_text(*event.set)));
    event_ids_[{event.set->kind, event.data}] = indexed_event_count_;
  }
}

std::optional<Automata::EventId> BThreadModel::find_event(std::uint32_t rule_index, Bytes data) const {
  CORDON_ASSERT(rule_index < event_kinds.size());
  index_new_events();
  const auto found = event_ids_.find({event_kinds[rule_index], std::string(data)});
  if (found == event_ids_.end()) return std::nullopt;
  return found->second;
}

std::vector<std::string> BThreadModel::get_features() const {
  std::vector<std::string> names;
  std::string family;
  for (const threads::Thread* thread : automata.threads) {
    if (names.empty() || thread->family != family) {
      family = thread->family;
      names.push_back(family);
    }
    if (thread->name != names.back()) names.emplace_back(thread->name);
  }
  return names;
}

std::shared_ptr<const Model> BThreadModel::select_features(const std::vector<std::string>& names) const {
  std::vector<const threads::Thread*> selected_threads = automata.threads;
  std::erase_if(selected_threads, [&](const threads::Thread* thread) {
    return !std::ranges::contains(names, thread->name) && !std::ranges::contains(names, thread->family);
  });
  return std::make_shared<BThreadModel>(program_, std::move(selected_threads));
}

}  // namespace cordon::model
