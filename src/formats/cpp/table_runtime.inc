// Some tests are too long or have too many branches to spell out, so they are rows of the table above. This code
// interprets it. The table refers to texts and to its own records by their indexes, and -1 refers to none.
namespace cordon_table {

using Cell = long long;

struct Table {
  std::vector<Cell> cells;
  std::vector<std::string> texts;
};

// A cell is a number and a space. A text is its length, a colon and its bytes.
inline const Table& get_table() {
  static const Table table = [] {
    std::string data;
    for (const std::string_view chunk : cordon_table_chunks) data += chunk;
    Table result;
    for (const char* next = data.c_str(); next != data.c_str() + data.size();) {
      char* end = nullptr;
      const Cell number = std::strtoll(next, &end, 10);
      next = end + 1;
      if (*end == ':') {
        result.texts.emplace_back(next, static_cast<std::size_t>(number));
        next += number;
      } else {
        result.cells.push_back(number);
      }
    }
    return result;
  }();
  return table;
}

inline const Cell* get_record(Cell index) { return get_table().cells.data() + index; }
inline const std::string& get_text(Cell index) { return get_table().texts[static_cast<std::size_t>(index)]; }

template <class T, class = void>
inline constexpr bool is_range = false;
template <class T>
inline constexpr bool is_range<T, std::void_t<typename T::iterator>> = true;
template <class T, class = void>
inline constexpr bool has_allocator = false;
template <class T>
inline constexpr bool has_allocator<T, std::void_t<typename T::allocator_type>> = true;
template <class T>
struct Mutable {
  using Type = T;
};
template <class Key, class Mapped>
struct Mutable<std::pair<const Key, Mapped>> {
  using Type = std::pair<Key, Mapped>;
};

// The system may number its enumerators differently from the model, so this is specialized to convert them by name.
template <class Enum>
Enum to_enumerator(Cell number) {
  return static_cast<Enum>(number);
}

template <class T>
void read_value(const Cell*& cell, T& value) {
  if constexpr (std::is_floating_point_v<T>) {
    const long double magnitude = std::ldexp(static_cast<long double>(static_cast<unsigned long long>(cell[1])), static_cast<int>(cell[2]));
    value = static_cast<T>(cell[0] != 0 ? -magnitude : magnitude);
    cell += 3;
  } else if constexpr (std::is_enum_v<T>) {
    value = to_enumerator<T>(*cell++);
  } else if constexpr (std::is_arithmetic_v<T>) {
    value = static_cast<T>(*cell++);
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = get_text(*cell++);
  } else if constexpr (has_allocator<T>) {
    for (Cell count = *cell++; count > 0; --count) {
      typename Mutable<typename T::value_type>::Type item{};
      read_value(cell, item);
      value.insert(value.end(), std::move(item));
    }
  } else if constexpr (is_range<T>) {
    for (auto& item : value) read_value(cell, item);
  } else {
    std::apply([&](auto&... member) { (read_value(cell, member), ...); }, value);
  }
}

template <class T>
T get_value(Cell index) {
  const Cell* cell = get_record(index);
  T value{};
  read_value(cell, value);
  return value;
}

// Returns the value in `stored`, or else calls `read` and stores its result there.
template <class Function>
const auto& read_once(std::shared_ptr<void>& stored, Function read) {
  using Value = decltype(read());
  if (!stored) stored = std::shared_ptr<Value>(new Value(read()));
  return *static_cast<const Value*>(stored.get());
}

enum Quiescence : Cell { no_wait, allowed, inconclusive_without_event, required };
enum End : Cell { open_end = -1, quiescent_end = -2, outside_slice = -3 };
enum StepFlag : Cell { is_deferred = 1, is_ambiguous = 2, is_unlisted = 4, is_ambiguous_until_observed = 8, is_preempting = 16 };

// A record is the cells of one of these structs, followed by any items that it counts.
struct Header {
  Cell quiescence_timeout_ms, event_timeout_ms, loop_bound;
  Cell listed_events, unmodelled_events;  // Each is a count, followed by routines.
  Cell test_count;
};
struct Test {
  Cell name, tags, start, node_count;
};
struct Move {
  Cell quiescence, call, planned_label, allowed_labels, step_count;
};
struct Step {
  Cell label, event, race_length, flags;
};
struct Target {
  Cell data, distinctness_check, candidate_count, observer_count;
};
struct Observation {
  Cell check, expected, is_unstable;
};

template <class Record>
constexpr Cell cell_count = sizeof(Record) / sizeof(Cell);

template <class Record>
Record read_record(Cell index) {
  Record record;
  std::memcpy(&record, get_record(index), sizeof record);
  return record;
}

inline Header get_header() { return read_record<Header>(get_table().cells.back()); }
inline Cell find_test(Cell test_index) { return *get_record(get_table().cells.back() + cell_count<Header> + test_index); }

struct Verdict {
  enum Kind { passed, failed, inconclusive } kind;
  std::string message;
};

// Runs one test. A routine of the System returns the index of the step that it has matched, or else -1.
template <class System>
class Runner {
 public:
  Verdict run_test(Cell test_index) {
    const Cell record = find_test(test_index);
    test_ = read_record<Test>(record);
    try {
      System system;
      system_ = &system;
      run_steps(record + cell_count<Test>);
    } catch (const Verdict& verdict) {
      return {verdict.kind, context_ + ": " + verdict.message + format_trace()};
    } catch (const std::exception& error) {
      return {uncertainty_ != nullptr ? Verdict::inconclusive : Verdict::failed, context_ + ": an exception says " + error.what() + format_trace()};
    }
    return {Verdict::passed, ""};
  }

 private:
  using Clock = std::chrono::steady_clock;

  // The value of an unstable observer, which one of the states before the next call must have.
  struct UnexplainedValue {
    Cell observer;
    std::shared_ptr<void> value;
    std::string message;
    Clock::time_point time;
  };

  Cell call_routine(Cell index) { return system_->call_routine(get_record(index)); }
  Step get_step(Cell move, Cell index) const { return read_record<Step>(move + cell_count<Move> + index * cell_count<Step>); }

  std::string format_trace() const {
    std::string text = "\nstart: " + get_text(read_record<Target>(test_.start).data);
    for (std::size_t index = trace_.size() > 1000 ? trace_.size() - 1000 : 0; index < trace_.size(); ++index)
      text += "\nstep " + std::to_string(index + 1) + ": " + get_text(trace_[index].first) + ", then " + get_text(read_record<Target>(trace_[index].second).data);
    return text;
  }

  [[noreturn]] void report_mismatch(const std::string& message) const {
    if (uncertainty_ == nullptr) throw Verdict{Verdict::failed, message};
    throw Verdict{Verdict::inconclusive, message + "; but " + uncertainty_};
  }
  std::string describe_mismatch(Cell expected) const {
    return "expected " + get_text(expected) + (system_->cordon_actual.empty() ? "" : ", got " + system_->cordon_actual);
  }

  static Observation get_observation(Cell record, Cell candidate, Cell observer) {
    const Cell index = candidate * read_record<Target>(record).observer_count + observer;
    return read_record<Observation>(record + cell_count<Target> + index * cell_count<Observation>);
  }

  // Reads the observer unless `value` is set. If it differs, it describes that in `message`, unless that is set.
  bool match_observation(const Observation& observation, std::shared_ptr<void>& value, std::string& message) {
    system_->cordon_observed = value;
    const bool is_match = call_routine(observation.check) == 0;
    value = system_->cordon_observed;
    if (!is_match && message.empty()) message = describe_mismatch(observation.expected);
    return is_match;
  }

  // Returns whether the stable observers have the values of one state. `values` keeps what has been read.
  bool match_target(Cell record, std::vector<std::shared_ptr<void>>& values, std::string& message) {
    const Target target = read_record<Target>(record);
    if (static_cast<Cell>(values.size()) < target.observer_count) values.resize(static_cast<std::size_t>(target.observer_count));
    for (Cell candidate = 0; candidate < target.candidate_count; ++candidate) {
      bool is_match = true;
      for (Cell observer = 0; observer < target.observer_count && is_match; ++observer) {
        const Observation observation = get_observation(record, candidate, observer);
        is_match = observation.is_unstable != 0 || match_observation(observation, values[static_cast<std::size_t>(observer)], message);
      }
      if (is_match) return true;
    }
    return target.candidate_count == 0;
  }

  // The system may be ahead of the test by some events, so the value of an unstable observer may match a later state.
  void finish_target(Cell record) {
    const Target target = read_record<Target>(record);
    for (Cell observer = 0; observer < target.observer_count; ++observer) {
      if (get_observation(record, 0, observer).is_unstable != 0) unexplained_values_.push_back({observer, nullptr, "", Clock::now()});
    }
    for (UnexplainedValue& unexplained : std::exchange(unexplained_values_, {})) {
      bool is_explained = target.observer_count == 0;
      for (Cell candidate = 0; candidate < target.candidate_count && !is_explained; ++candidate)
        is_explained = match_observation(get_observation(record, candidate, unexplained.observer), unexplained.value, unexplained.message);
      if (!is_explained) unexplained_values_.push_back(unexplained);
    }
    if (target.distinctness_check >= 0 && call_routine(target.distinctness_check) != 0) report_mismatch("expected " + system_->cordon_actual);
  }

  Cell get_timeout_ms(Cell quiescence) const {
    if (quiescence == no_wait) return 0;
    return quiescence == allowed ? header_.quiescence_timeout_ms : header_.event_timeout_ms;
  }

  bool wait_for_event([[maybe_unused]] Cell timeout_ms) {
    if constexpr (System::cordon_has_events) {
      system_->cordon_event = system_->events.peek(timeout_ms);
      system_->cordon_actual = system_->cordon_event.text();
      return !system_->cordon_event.name.empty();
    }
    return false;
  }

  // The timeout runs from the observation, so other events do not postpone it.
  void confirm_observers(Cell quiescence) {
    if (unexplained_values_.empty()) return;
    const Cell elapsed_ms = std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - unexplained_values_.front().time).count();
    const Cell remaining_ms = get_timeout_ms(quiescence == no_wait ? allowed : quiescence) - elapsed_ms;
    if (!wait_for_event(remaining_ms > 0 ? remaining_ms : 0)) report_mismatch(unexplained_values_.front().message);
  }

  bool is_event_in(Cell list) {
    for (Cell index = 1; index <= *get_record(list); ++index) {
      if (call_routine(*get_record(list + index)) == 0) return true;
    }
    return false;
  }

  // Returns the index of the step that the oldest event matches, or -1.
  Cell find_event(Cell move) {
    for (Cell index = 0; index < read_record<Move>(move).step_count; ++index) {
      const Step step = get_step(move, index);
      if (step.event >= 0 && call_routine(step.event) == 0 && ((step.flags & is_unlisted) == 0 || !is_event_in(header_.listed_events))) return index;
    }
    return -1;
  }

  // Returns the index of the step that the system takes, or -1 if no event comes and there is no call.
  Cell execute_move(Cell record) {
    const Move move = read_record<Move>(record);
    if constexpr (System::cordon_has_events) {
      if (wait_for_event(get_timeout_ms(move.quiescence))) {
        const Cell index = find_event(record);
        const bool stays_queued = move.call >= 0 && (index < 0 ? is_event_in(header_.unmodelled_events) : (get_step(record, index).flags & is_deferred) != 0);
        if (!stays_queued) {
          system_->cordon_should_bind = true;
          if (index < 0 || call_routine(get_step(record, index).event) != 0) report_mismatch(describe_mismatch(move.allowed_labels));
          system_->cordon_should_bind = false;
          system_->events.next(0);
          return index;
        }
      } else if (move.quiescence == inconclusive_without_event) {
        throw Verdict{Verdict::inconclusive, describe_mismatch(move.allowed_labels) + "; the model may allow that"};
      } else if (move.quiescence == required) {
        report_mismatch(describe_mismatch(move.allowed_labels));
      }
    }
    if (move.call < 0) return -1;
    unexplained_values_.clear();
    for (Cell index = 0; index < move.step_count; ++index) {
      if ((get_step(record, index).flags & is_preempting) != 0) uncertainty_ = "an event may have preceded a call, and their order matters";
    }
    try {
      system_->cordon_actual.clear();
      const Cell index = call_routine(move.call);
      const std::string message = index < 0 ? describe_mismatch(move.allowed_labels) : "";
      detect_race(record);
      if (index < 0) report_mismatch(message);
      return index;
    } catch (const std::exception&) {
      detect_race(record);
      throw;
    }
  }

  void detect_race([[maybe_unused]] Cell move) {
    if constexpr (System::cordon_has_events) {
      const Cell index = wait_for_event(0) ? find_event(move) : -1;
      const Cell race_length = index < 0 ? 0 : get_step(move, index).race_length;
      if (race_length != 0 && static_cast<Cell>(system_->events.size()) >= race_length) uncertainty_ = "an event has overlapped a call, and their order matters";
    }
  }

  // A node is a move, followed by the target and the next node of each of its steps.
  void run_steps(Cell first_node) {
    std::string message;
    std::vector<std::shared_ptr<void>> values;
    if (!match_target(test_.start, values, message)) report_mismatch(message);
    finish_target(test_.start);
    Cell next = test_.node_count == 0 ? Cell{quiescent_end} : 0;
    while (next >= 0) {
      const Cell* const node = get_record(first_node + next);
      const Move move = read_record<Move>(node[0]);
      confirm_observers(move.quiescence);
      context_ = "in the next step, " + get_text(move.planned_label);
      if (static_cast<Cell>(trace_.size()) - test_.node_count >= header_.loop_bound)
        throw Verdict{Verdict::inconclusive, "the system stays in a loop for longer than LoopBound"};
      Cell index = execute_move(node[0]);
      if (index < 0 && trace_.empty()) throw Verdict{Verdict::inconclusive, "no event came, so the system took no step"};
      if (index < 0) return;
      const Step step = get_step(node[0], index);
      if ((step.flags & is_ambiguous) != 0) uncertainty_ = "a step may have left the slice";
      context_ = "after the last step below";
      trace_.emplace_back(step.label, node[1 + 2 * index]);
      // The observers select one of the steps that have this label.
      message.clear();
      values.clear();
      while (get_step(node[0], index).label != step.label || !match_target(node[1 + 2 * index], values, message)) {
        if (++index < move.step_count) continue;
        if ((step.flags & is_ambiguous_until_observed) != 0) uncertainty_ = "this step may have left the slice";
        report_mismatch(message);
      }
      trace_.back().second = node[1 + 2 * index];
      finish_target(trace_.back().second);
      next = node[2 + 2 * index];
    }
    if (next == outside_slice) throw Verdict{Verdict::inconclusive, "the model may allow this step, but the slice does not go on from it"};
    confirm_observers(allowed);
    if (next == quiescent_end && wait_for_event(get_timeout_ms(allowed))) report_mismatch("expected no event, got " + system_->cordon_actual);
  }

  const Header header_ = get_header();
  Test test_{};
  System* system_ = nullptr;
  std::vector<std::pair<Cell, Cell>> trace_;  // It holds the label and the target of each step.
  std::string context_ = "at the start";
  std::vector<UnexplainedValue> unexplained_values_;
  const char* uncertainty_ = nullptr;  // It says why the system may be in a state that the test does not expect.
};

}  // namespace cordon_table
