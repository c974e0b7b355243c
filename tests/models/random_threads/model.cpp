#include <cordon/bthreads.hpp>
#include <numeric>

#include "scripts.hpp"

using namespace cordon;

const EventOf<int> Tick("Tick(n)");

BThread scripted(int thread) {
  const std::vector<ScriptStatement> statements = generate_script(thread);
  std::vector<int> recorded_events;
  for (int round = 0; round < 2; ++round) {
    for (const ScriptStatement& script_statement : statements) {
      const int sum = std::accumulate(recorded_events.begin(), recorded_events.end(), 0);
      Sync statement{.waitFor =
                         Tick.where([&](int event) { return contains_event(script_statement.wait, event, sum); })};
      for (int event = 0; event < event_count; ++event) {
        if (contains_event(script_statement.request, event, sum)) statement.request = statement.request | Tick(event);
        if (contains_event(script_statement.block, event, sum)) statement.block = statement.block | Tick(event);
      }
      if (script_statement.records_event) {
        recorded_events.push_back(Tick.data(co_await statement));
      } else {
        co_await statement;
      }
    }
  }
}

#ifdef ENDLESS
// It does not change the runs, but prevents enumeration, so that the states are computed on demand.
BThread bystander() {
  while (true) co_await waitFor(anyEvent());
}
#else
BThread bystander() { co_return; }
#endif

CORDON_BTHREADS(Random, numbered("t", program_count* threads_per_program, scripted), bystander);
