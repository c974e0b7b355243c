#include "model/write_protection.hpp"

#include <cxxabi.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <cordon/abi/thread_context.hpp>
#include <functional>
#include <mutex>

#include "model/global_heap.hpp"
#include "model/loaded_object.hpp"
#include "process/crash_recovery.hpp"

namespace cordon::model {
namespace {

/// The argument of `__tls_get_addr`.
struct ThreadLocalIndex {
  std::size_t object_id;
  std::size_t offset;
};

/// A node of an append-only list, which a signal handler may read.
struct ProtectedModule {
  const void* handle;
  LoadedObject object;
  std::vector<std::span<std::byte>> pages;
  std::span<std::byte> thread_local_pages;  ///< All threads share them, since they never change.
  const ProtectedModule* previous;
};

/// All of it counts against the limits of `ulimit`.
constexpr std::size_t global_heap_capacity = std::size_t{8} << 20U;

constinit std::atomic<const ProtectedModule*> last_module = nullptr;
constinit std::mutex protection_mutex;
constinit int running_initialiser_count = 0;
/// This many bytes at the start of `global_heap` stay writable. It is a multiple of the page size.
constinit std::atomic<std::size_t> unprotected_heap_size = 0;
constinit thread_local bool has_write_permission = false;
constinit void* (*get_thread_local_address)(ThreadLocalIndex*) = nullptr;

bool contains_address(std::span<const std::byte> bytes, const void* address) {
  return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(bytes.data()) < bytes.size();
}

const ProtectedModule* find_owning_module(const void* address) {
  const ProtectedModule* module = last_module;
  while (module != nullptr && std::ranges::none_of(module->pages, std::bind_back(contains_address, address)))
    module = module->previous;
  return module;
}

void set_protection(int protection) {
  for (const ProtectedModule* module = last_module; module != nullptr; module = module->previous) {
    for (const std::span pages : module->pages) mprotect(pages.data(), pages.size(), protection);
  }
  const std::span heap_pages = round_to_pages(global_heap.get_used_bytes()).subspan(unprotected_heap_size);
  mprotect(heap_pages.data(), heap_pages.size(), protection);
}

void remove_protection() { set_protection(PROT_READ | PROT_WRITE); }

/// Returns whether `address` is one of the two counts that follow the vtable pointer in the control block of a
/// `std::shared_ptr`. Reading a global of that type may copy it.
bool is_reference_count(const void* address) {
  const auto* const counts =
      static_cast<const char*>(address) - (reinterpret_cast<std::uintptr_t>(address) % sizeof(void*));
  const char* const block = counts - sizeof(void*);
  if (!global_heap.contains(block)) return false;
  // A vtable, and the type_info that precedes its first entry, are among the relocated data of a module.
  const auto* const vtable = *reinterpret_cast<const std::type_info* const* const*>(block);
  if (find_owning_module(static_cast<const void*>(vtable)) == nullptr ||
      find_owning_module(static_cast<const void*>(vtable - 1)) == nullptr || find_owning_module(vtable[-1]) == nullptr)
    return false;
  return std::string_view(vtable[-1]->name()).contains("_Sp_counted");
}

/// A write that is not by a model, such as that of an adapter to a shared variable, removes the protection.
bool resolve_write_fault(const void* address) {
  if (is_reference_count(address)) {
    const std::span page = round_to_pages({static_cast<std::byte*>(const_cast<void*>(address)), 1});
    return mprotect(page.data(), page.size(), PROT_READ | PROT_WRITE) == 0;
  }
  const bool is_forbidden = recovery::thread_state.recovery_point != nullptr && !has_write_permission;
  if (is_forbidden || (find_owning_module(address) == nullptr && !global_heap.contains(address))) return false;
  remove_protection();
  return true;
}

void begin_initialiser() {
  const std::scoped_lock lock(protection_mutex);
  if (running_initialiser_count++ == 0) remove_protection();
  ++initialiser_depth;
}

void end_initialiser() {
  const std::scoped_lock lock(protection_mutex);
  --initialiser_depth;
  if (--running_initialiser_count == 0) set_protection(PROT_READ);
}

/// The exception of a failed initialiser may be in `global_heap`, and is written when it is destroyed.
void end_failed_initialiser() {
  unprotected_heap_size = round_to_pages(global_heap.get_used_bytes()).size();
  end_initialiser();
}

// The compiler calls the next three functions around the initialiser of a function-local static.
int acquire_static_guard(__cxxabiv1::__guard* guard) {
  begin_initialiser();
  const int should_initialise = __cxxabiv1::__cxa_guard_acquire(guard);
  if (should_initialise == 0) end_initialiser();
  return should_initialise;
}

void release_static_guard(__cxxabiv1::__guard* guard) {
  __cxxabiv1::__cxa_guard_release(guard);
  end_initialiser();
}

void abort_static_guard(__cxxabiv1::__guard* guard) {
  __cxxabiv1::__cxa_guard_abort(guard);
  end_failed_initialiser();
}

/// Replaces `__cxa_atexit`. Exit handlers run in reverse order, so the protection ends before `destroy` is called.
int register_static_destructor(void (*destroy)(void*), void* variable, void* module) {
  return __cxxabiv1::__cxa_atexit(destroy, variable, module) | std::atexit(remove_protection);
}

/// Replaces `pthread_once`, on which `std::call_once` is built.
int run_initialiser_once(pthread_once_t* flag, void (*initialise)()) {
  constexpr pthread_once_t done_bit = 2;
  if ((std::atomic_ref(*flag).load() & done_bit) != 0) return 0;
  begin_initialiser();
  try {
    const int status = pthread_once(flag, initialise);
    end_initialiser();
    return status;
  } catch (...) {
    end_failed_initialiser();
    throw;
  }
}

void* get_protected_thread_local_address(ThreadLocalIndex* index) {
  for (const ProtectedModule* module = last_module; module != nullptr; module = module->previous) {
    if (module->object.get_thread_local_id() == index->object_id && !module->thread_local_pages.empty())
      return module->thread_local_pages.data() + index->offset;
  }
  return get_thread_local_address(index);
}

/// Returns a copy of the thread-local storage of `object` on pages of its own, unless the model declares none.
std::span<std::byte> copy_thread_local_storage(const LoadedObject& object) {
  const std::vector<std::byte> image = object.get_thread_local_image();
  if (image.size() <= sizeof cordon_thread_context) return {};
  void* const memory = mmap(nullptr, image.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  std::ranges::copy(image, static_cast<std::byte*>(memory));
  return round_to_pages({static_cast<std::byte*>(memory), image.size()});
}

/// The counters of a module that is compiled for coverage or profiling are globals that every function writes.
bool has_profile_counters(const LoadedObject& object) {
  return std::ranges::any_of(object.read_symbols(), [](const LoadedObject::Symbol& symbol) {
    return symbol.name.starts_with("__gcov") || symbol.name.starts_with("__llvm_gcov") ||
           symbol.name.starts_with("__llvm_profile");
  });
}

void protect_module(void* handle) {
  const std::scoped_lock lock(protection_mutex);
  for (const ProtectedModule* module = last_module; module != nullptr; module = module->previous) {
    if (module->handle == handle) return;
  }
  const LoadedObject object = LoadedObject::from_handle(handle);
  remove_protection();
  if (has_profile_counters(object)) {
    unprotected_heap_size = round_to_pages(global_heap.get_used_bytes()).size();
  } else {
    auto* const module =
        new ProtectedModule{handle, object, object.get_data_pages(), copy_thread_local_storage(object), last_module};
    object.redirect_import("__cxa_guard_acquire", acquire_static_guard);
    object.redirect_import("__cxa_guard_release", release_static_guard);
    object.redirect_import("__cxa_guard_abort", abort_static_guard);
    object.redirect_import("__cxa_atexit", register_static_destructor);
    object.redirect_import("pthread_once", run_initialiser_once);
    if (!module->thread_local_pages.empty()) {
      module->pages.push_back(module->thread_local_pages);
      object.redirect_import("__tls_get_addr", get_protected_thread_local_address);
    }
    last_module = module;
    std::atexit(remove_protection);
  }
  if (running_initialiser_count == 0) set_protection(PROT_READ);
}

}  // namespace

void* open_protected_module(const char* path) {
  global_heap.reserve_memory(global_heap_capacity);
  get_thread_local_address = reinterpret_cast<void* (*)(ThreadLocalIndex*)>(dlsym(RTLD_DEFAULT, "__tls_get_addr"));
  recovery::fault_resolver = resolve_write_fault;
  begin_initialiser();
  void* const handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  end_initialiser();
  if (handle != nullptr) protect_module(handle);
  return handle;
}

void abandon_initialisers() {
  while (initialiser_depth > 0) end_failed_initialiser();
}

std::optional<std::string> describe_protected_address(const void* address) {
  if (global_heap.contains(address)) return "memory that a global or static variable owns";
  const ProtectedModule* const module = find_owning_module(address);
  if (module == nullptr) return {};
  const bool is_thread_local = contains_address(module->thread_local_pages, address);
  const std::uintptr_t offset =
      reinterpret_cast<std::uintptr_t>(address) -
      (is_thread_local ? reinterpret_cast<std::uintptr_t>(module->thread_local_pages.data()) : 0);
  const char* const kind = is_thread_local ? "thread_local variable" : "global or static variable";
  for (const LoadedObject::Symbol& symbol : module->object.read_symbols()) {
    if (symbol.is_thread_local != is_thread_local || offset - symbol.address >= symbol.size) continue;
    // GCC appends a dot and a number to a symbol that it has split or renamed.
    const std::string name = symbol.name.substr(0, symbol.name.find('.', symbol.name.find_last_not_of(".0123456789")));
    return fmt::format("the {} '{}'", kind, name.starts_with("_Z") ? boost::core::demangle(name.c_str()) : name);
  }
  return fmt::format("a {}", kind);
}

GlobalWritePermission::GlobalWritePermission() { has_write_permission = true; }

GlobalWritePermission::~GlobalWritePermission() { has_write_permission = false; }

}  // namespace cordon::model
