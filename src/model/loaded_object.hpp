#pragma once

#include <link.h>

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace cordon::model {

/// Returns the whole pages that `bytes` overlaps.
std::span<std::byte> round_to_pages(std::span<std::byte> bytes);

/// An executable or a shared object in this process. Only the methods that return containers allocate.
class LoadedObject {
 public:
  struct Symbol {
    std::string name;            ///< It is mangled.
    std::uintptr_t address = 0;  ///< For a thread-local variable, this is its offset in the thread-local storage.
    std::size_t size = 0;
    bool is_thread_local = false;
  };

  explicit LoadedObject(const dl_phdr_info& object) : object_(object) {}
  /// Returns the object for which `dlopen` returned `handle`.
  static LoadedObject from_handle(void* handle);

  /// Returns the pages of the writable segments, which hold the object's globals.
  std::vector<std::span<std::byte>> get_data_pages() const;
  /// Returns the initial contents of the object's thread-local storage.
  std::vector<std::byte> get_thread_local_image() const;
  /// Returns the number by which `__tls_get_addr` knows the object.
  std::size_t get_thread_local_id() const { return object_.dlpi_tls_modid; }
  /// Returns the symbol table of the object's file, which is empty if the file is stripped.
  std::vector<Symbol> read_symbols() const;

  /// Makes the object's calls of the imported function `name` go to `replacement`.
  template <class Function>
  void redirect_import(std::string_view name, Function* replacement) const {
    patch_relocations(name, reinterpret_cast<void*>(replacement));
  }

 private:
  void patch_relocations(std::string_view name, void* replacement) const;
  std::span<const ElfW(Phdr)> get_segments() const { return {object_.dlpi_phdr, object_.dlpi_phnum}; }
  /// Returns the value of the dynamic section's entry `tag`, or 0.
  std::uintptr_t get_dynamic_entry(int tag) const;
  /// The dynamic linker relocates the addresses of some dynamic sections only, so `address` may be of either kind.
  template <class T>
  T* to_pointer(std::uintptr_t address) const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return reinterpret_cast<T*>(address < object_.dlpi_addr ? object_.dlpi_addr + address : address);
  }

  dl_phdr_info object_;
};

}  // namespace cordon::model
