#pragma once

// This is the interface between `cordon` and b-threads. CORDON_BTHREADS implements it, so their author does not need
// it.

#include <cordon/abi/interface.hpp>

namespace cordon::threads {

/// The events that share a name and parameter types.
struct Kind {
  ModelDescription::Rule rule;
  const Kind* previous = nullptr;  ///< All kinds of a module form a linked list.
};

/// A set of events, as an expression tree. A null pointer is the empty set. Sets are never freed, and events are
/// interned, so equal events have the same address.
struct Set {
  enum class Form : std::uint8_t { Singleton, OfKind, Any, Union, Complement, Predicate };

  Form form = Form::Any;
  const Set* left = nullptr;
  const Set* right = nullptr;
  const Kind* kind = nullptr;
  Bytes data = {};
  /// The predicate may read the locals of the thread that created it, so it may be called only while that thread is
  /// suspended at the same sync.
  bool (*predicate)(const Set& self, const Set& event) = nullptr;
};

inline bool contains(const Set* set, const Set& event) {
  for (; set != nullptr && set->form == Set::Form::Union; set = set->left) {
    if (contains(set->right, event)) return true;
  }
  if (set == nullptr) return false;
  switch (set->form) {
    case Set::Form::OfKind: return set->kind == event.kind;
    case Set::Form::Complement: return !contains(set->left, event);
    case Set::Form::Predicate: return set->predicate(*set, event);
    default: return set == &event || set->form == Set::Form::Any;
  }
}

/// The sets and flags of the sync at which a thread is suspended.
struct SyncStatement {
  const Set* request = nullptr;
  const Set* wait = nullptr;
  const Set* block = nullptr;
  const Set* interrupt = nullptr;
  bool is_hot = false;
  bool is_refining = false;  ///< While this is set, only events that refining threads request or wait for are enabled.
  bool has_ended = false;
  const char* halt_message = nullptr;
};

/// Interns sequences of tokens: equal sequences get the same id.
class HistoryInterner {
 public:
  virtual std::uint32_t extend_history(std::uint32_t state_id, Bytes token) = 0;

 protected:
  ~HistoryInterner() = default;
};

/// One execution of a thread's coroutine.
class Execution {
 public:
  virtual ~Execution() = default;

  /// Runs the thread to its next sync. `event` is null for the first call.
  virtual void resume(const Set* event) = 0;
  /// Returns one of the threads that the last `resume` spawned. It has not been resumed, and the caller owns it.
  virtual Execution* release_spawned(std::size_t index) = 0;

  SyncStatement statement;
  /// This identifies all that the thread's future depends on, so executions with equal ids are in the same state.
  std::uint32_t state_id = 0;
  bool has_ignored_event = false;  ///< The thread did not read the event that last resumed it.
  std::size_t spawned_count = 0;
};

class Thread {
 public:
  virtual ~Thread() = default;
  /// Returns a new execution that the caller owns.
  virtual Execution* start_execution(HistoryInterner& histories, std::uint32_t initial_state_id) const = 0;

  const char* name = "";
  const char* family = "";  ///< `Features` selects all threads of one `numbered` group by this name.
};

struct Program {
  const char* name = "";
  std::span<const Thread* const> threads;
  const Kind* const* last_kind = nullptr;
};

}  // namespace cordon::threads
