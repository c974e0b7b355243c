#pragma once

// A model that writes outside its state gives a wrong graph. A module's globals, its thread-local storage and the
// memory that its globals allocate are therefore read-only, except while an initialiser runs. A write is then a crash,
// and the search needs no check.

#include <optional>
#include <string>

namespace cordon::model {

/// Calls `dlopen` for `path`, and write-protects the module. Returns its handle, or null if it cannot be loaded.
void* open_protected_module(const char* path);

/// Ends the initialisers that a crash or an exception interrupted on this thread.
void abandon_initialisers();

/// Returns a noun phrase for the variable at `address`, if that is write-protected.
std::optional<std::string> describe_protected_address(const void* address);

/// While it exists, a write by this thread removes the protection, and is no crash.
class GlobalWritePermission {
 public:
  GlobalWritePermission();
  GlobalWritePermission(const GlobalWritePermission&) = delete;
  GlobalWritePermission& operator=(const GlobalWritePermission&) = delete;
  ~GlobalWritePermission();
};

}  // namespace cordon::model
