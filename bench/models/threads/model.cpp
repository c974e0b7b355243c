// Each of N b-threads requests four events of its own. bench/models/steps is the equivalent rule model.

#include <cordon/bthreads.hpp>

#ifndef N
#define N 9
#endif

const cordon::EventOf<int, int> Step("Step(worker_id, step_index)");

cordon::BThread run_worker(int worker_id) {
  for (int step_index = 0; step_index < 4; ++step_index) co_await request(Step(worker_id, step_index));
}

CORDON_BTHREADS(Workers, cordon::numbered("worker", N, run_worker));
