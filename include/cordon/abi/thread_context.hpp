#pragma once

namespace cordon {

/// The objects that are running a model's code on one thread.
struct ThreadContext {
  void* rule_context = nullptr;
  void* bthread_execution = nullptr;
};

}  // namespace cordon

/// The command exports a definition that takes the place of a module's, so that it can write-protect all of the
/// module's own thread-local storage.
extern "C" {
[[gnu::used, gnu::visibility("default")]] inline thread_local constinit cordon::ThreadContext cordon_thread_context;
}
