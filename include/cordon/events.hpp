#pragma once

// This header defines the events of b-threads, and sets of them. Each is one pointer to interned data, so it is cheap
// to copy and to compare.

#include <cctype>
#include <cordon/abi/threads_interface.hpp>
#include <cordon/detail/intern_table.hpp>
#include <cordon/detail/packing.hpp>
#include <stdexcept>

namespace cordon {
inline namespace bthreads {

/// The party that initiates an event.
enum class Origin : std::uint8_t {
  Tester,  ///< A test calls the adapter's method.
  System,  ///< A test waits for the adapter to report the event.
  Nobody,  ///< The event appears only in traces.
};

}  // namespace bthreads

namespace detail {

using threads::Set;

/// Returns the head of the module's list of event kinds.
[[gnu::visibility("hidden")]] inline const threads::Kind*& get_last_kind() {
  static auto& last_kind = create_writable<const threads::Kind*>();
  return last_kind;
}

/// Converts `text` to a signature: "fail shoes" becomes "FailShoes()". Without a parameter list, it generates `arity`
/// names. Throws std::invalid_argument for an invalid name or a list of the wrong length.
inline std::string make_event_signature(std::string_view text, std::size_t arity) {
  const std::string_view name = text.substr(0, text.find('('));
  const auto is_identifier_char = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || (c & 0x80) != 0;
  };
  std::string signature;
  bool should_capitalize = !std::all_of(name.begin(), name.end(), is_identifier_char);
  for (const char c : name) {
    if (is_identifier_char(c))
      signature += should_capitalize ? static_cast<char>(std::toupper(static_cast<unsigned char>(c))) : c;
    should_capitalize = !is_identifier_char(c);
  }
  const std::string_view parameter_list = text.substr(name.size());
  const std::size_t parameter_count = parameter_list.find_first_not_of("( )") == std::string_view::npos
                                          ? 0
                                          : 1 + std::count(parameter_list.begin(), parameter_list.end(), ',');
  if (signature.empty() || std::isdigit(static_cast<unsigned char>(signature[0])) != 0 ||
      (!parameter_list.empty() && parameter_count != arity))
    throw std::invalid_argument("the event \"" + std::string(text) +
                                "\" needs a name that starts with a letter, and a name for each of its data");
  if (!parameter_list.empty()) return signature + std::string(parameter_list);
  for (std::size_t i = 0; i < arity; ++i)
    signature += (i == 0 ? "(value" : ", value") + (arity == 1 ? "" : std::to_string(i + 1));
  return signature + (arity == 0 ? "()" : ")");
}

template <class... T>
const Set* intern_event_kind(std::string_view text, Origin origin) {
  static constexpr std::array<ModelDescription::Parameter, sizeof...(T)> parameters{
      ModelDescription::Parameter{get_type_descriptor<T>()}...};
  struct InternedKind {
    std::string signature;
    threads::Kind kind = {};
    Set set = {};
  };
  static auto& kinds = create_writable<InternTable<std::string, InternedKind>>();
  const std::string signature = make_event_signature(text, sizeof...(T));
  const auto [entry, is_new] = kinds.try_emplace(signature.substr(0, signature.find('(')), InternedKind{signature});
  InternedKind& interned = entry->second;
  if (is_new) {
    interned.kind = {{.signature = interned.signature.c_str(),
                      .parameters = parameters,
                      .is_event = origin == Origin::System,
                      .is_internal = origin == Origin::Nobody},
                     std::exchange(get_last_kind(), &interned.kind)};
    interned.set = {.form = Set::Form::OfKind, .kind = &interned.kind};
  }
  return &interned.set;
}

inline const Set* intern_event(const threads::Kind* kind, Bytes data) {
  static auto& events = create_writable<InternTable<std::pair<const threads::Kind*, std::string>, Set>>();
  const auto [entry, is_new] = events.try_emplace({kind, std::string(data)});
  if (is_new) entry->second = {.form = Set::Form::Singleton, .kind = kind, .data = entry->first.second};
  return &entry->second;
}

inline const Set* intern_set(Set::Form form, const Set* left, const Set* right) {
  if (form == Set::Form::Union && (left == nullptr || right == nullptr)) return left == nullptr ? right : left;
  static auto& sets = create_writable<InternTable<std::tuple<Set::Form, const Set*, const Set*>, Set>>();
  return &sets.try_emplace({form, left, right}, Set{form, left, right}).first->second;
}

}  // namespace detail

inline namespace bthreads {

class Event {
 public:
  Event() = default;
  explicit Event(std::string_view name, Origin origin = Origin::Tester)
      : set(detail::intern_event(detail::intern_event_kind<>(name, origin)->kind, {})) {}
  explicit Event(const threads::Set* singleton) : set(singleton) {}

  /// Returns the name of the event's action in Cord.
  std::string_view name() const {
    const std::string_view signature = set == nullptr ? "" : set->kind->rule.signature;
    return signature.substr(0, signature.find('('));
  }
  friend bool operator==(Event a, Event b) { return a.set == b.set; }

  const threads::Set* set = nullptr;
};

class EventSet {
  template <class Part>
  static const threads::Set* to_set(const Part& part) {
    if constexpr (std::is_convertible_v<Part, Event>) {
      return Event(part).set;
    } else if constexpr (requires { part.set; }) {
      return part.set;
    } else {
      EventSet result;
      for (const auto& item : part) result = result | item;
      return result.set;
    }
  }
  template <class Part>
  static constexpr bool is_set_operand = std::is_convertible_v<Part, Event> || requires(const Part& part) {
    part.set->form;
  } || requires(const Part& part) { std::begin(part)->set->form; };

 public:
  EventSet() = default;
  /// Constructs the union of events, sets, kinds of events, and containers of those.
  template <class... Part>
    requires(is_set_operand<Part> && ...)
  EventSet(const Part&... part) {  // NOLINT(google-explicit-constructor): an event stands for its set
    ((set = detail::intern_set(threads::Set::Form::Union, set, to_set(part))), ...);
  }
  static EventSet from_set(const threads::Set* source) {
    EventSet result;
    result.set = source;
    return result;
  }

  bool contains(Event event) const { return event.set != nullptr && threads::contains(set, *event.set); }
  /// Appends the members to `events` and returns true if the set is a union of single events.
  bool try_list_events(std::vector<Event>& events) const {
    if (set == nullptr) return true;
    if (set->form == threads::Set::Form::Singleton) {
      events.emplace_back(set);
      return true;
    }
    return set->form == threads::Set::Form::Union && from_set(set->left).try_list_events(events) &&
           from_set(set->right).try_list_events(events);
  }

  const threads::Set* set = nullptr;
};

inline EventSet operator|(EventSet a, EventSet b) { return {a, b}; }
inline EventSet operator~(EventSet a) {
  return EventSet::from_set(detail::intern_set(threads::Set::Form::Complement, a.set, nullptr));
}
/// If either operand lists its events, so does the intersection, which may therefore be requested.
inline EventSet operator&(EventSet a, EventSet b) {
  for (const auto& [explicit_set, other] : {std::pair(a, b), std::pair(b, a)}) {
    std::vector<Event> events;
    if (!explicit_set.try_list_events(events)) continue;
    std::erase_if(events, [filter = other](Event event) { return !filter.contains(event); });
    return {events};
  }
  return ~(~a | ~b);
}
inline EventSet operator-(EventSet a, EventSet b) { return a & ~b; }

inline EventSet anyEvent() { return EventSet::from_set(detail::intern_set(threads::Set::Form::Any, nullptr, nullptr)); }

/// Returns the set of the events that satisfy `predicate`.
template <class Predicate>
EventSet where(const Predicate& predicate) {
  using StoredPredicate = std::decay_t<Predicate>;
  static_assert(std::is_trivially_copyable_v<StoredPredicate>,
                "cordon: a predicate may capture only numbers, events and references");
  struct PredicateSet : threads::Set {
    StoredPredicate stored_predicate;
  };
  const auto test = [](const threads::Set& self, const threads::Set& event) -> bool {
    return static_cast<const PredicateSet&>(self).stored_predicate(Event(&event));
  };
  static auto& predicate_sets =
      detail::create_writable<std::vector<const PredicateSet*, detail::MallocAllocator<const PredicateSet*>>>();
  return EventSet::from_set(predicate_sets.emplace_back(
      new PredicateSet{{.form = threads::Set::Form::Predicate, .predicate = test}, predicate}));
}

/// A kind of event with data. After `const EventOf<int> Pay("Pay(amount)");`, `Pay(5)` is one event, and `Pay` is the
/// set of all of them.
template <class... T>
class EventOf {
 public:
  explicit EventOf(std::string_view signature, Origin origin = Origin::Tester)
      : set(detail::intern_event_kind<T...>(signature, origin)) {}

  Event operator()(const T&... value) const {
    Buffer<char> bytes;
    (detail::append_packed(bytes, value), ...);
    return Event(detail::intern_event(set->kind, to_bytes(bytes)));
  }
  bool contains(Event event) const { return EventSet(*this).contains(event); }

  /// Returns the data of `event`: its single value, or a tuple of its values.
  auto data(Event event) const {
    if constexpr (sizeof...(T) == 1) {
      return std::get<0>(unpack_values(event));
    } else {
      return unpack_values(event);
    }
  }

  /// Returns the events of this kind whose data satisfies `predicate`.
  template <class Predicate>
  EventSet where(Predicate predicate) const {
    return cordon::where([self = *this, predicate](Event event) {
      return self.contains(event) && std::apply(predicate, self.unpack_values(event));
    });
  }

  const threads::Set* set;

 private:
  std::tuple<T...> unpack_values(Event event) const {
    if (!contains(event))
      throw std::invalid_argument(std::string(event.name()) + " has no data of " + set->kind->rule.signature);
    std::tuple<T...> result;
    detail::unpack(event.set->data.data(), result);
    return result;
  }
};

}  // namespace bthreads
}  // namespace cordon
