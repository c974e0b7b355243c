#pragma once

// These are seeded random threads as plain data. The model runs them as coroutines, and a test runs them with a naive
// interpreter.

#include <random>
#include <vector>

constexpr int event_count = 3;
constexpr int program_count = 40;
constexpr int threads_per_program = 3;

struct ScriptStatement {
  unsigned request;  // Each set has a bit for each event.
  unsigned wait;
  unsigned block;
  bool records_event;  // The thread records which event resumed it.
};

/// Returns the statements of `thread`, which executes them twice. Each set is rotated by the sum of the recorded
/// events.
inline std::vector<ScriptStatement> generate_script(int thread) {
  std::mt19937 random(thread);
  std::vector<ScriptStatement> statements(1 + (random() % 2));
  for (ScriptStatement& script_statement : statements) {
    for (unsigned* set : {&script_statement.request, &script_statement.wait, &script_statement.block})
      *set = random() % 8;
    for (int halving = 0; halving < 2; ++halving) script_statement.block &= random();
    script_statement.records_event = random() % 2 == 0;
  }
  return statements;
}

inline bool contains_event(unsigned set, int event, int sum) {
  return ((set >> ((event + sum) % event_count)) & 1U) != 0;
}
