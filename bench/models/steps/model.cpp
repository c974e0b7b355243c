// This rule model is equivalent to the b-thread model in bench/models/threads.

#include <array>
#include <cordon/model.hpp>

#ifndef N
#define N 9
#endif

struct Workers {
  std::array<std::uint8_t, N> step_counts{};

  void Step(int worker_id, int /*step_index*/) { ++step_counts[worker_id]; }
  bool IsNext(int worker_id, int step_index) const { return step_counts[worker_id] == step_index; }
};

CORDON_FIELDS(Workers, step_counts);
CORDON_MODEL(Workers, cordon::rule<&Workers::Step>("Step(worker_id, step_index)").when<&Workers::IsNext>());
