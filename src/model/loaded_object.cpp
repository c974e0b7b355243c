#include "model/loaded_object.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <fstream>

#include "support/assert.hpp"

namespace cordon::model {
namespace {

/// Returns the items in `byte_count` bytes at `offset` of `file`, or none if they cannot be read.
template <class T>
std::vector<T> read_items(std::ifstream& file, std::size_t offset, std::size_t byte_count) {
  std::vector<T> items(byte_count / sizeof(T));
  file.seekg(static_cast<std::streamoff>(offset));
  file.read(reinterpret_cast<char*>(items.data()), static_cast<std::streamsize>(items.size() * sizeof(T)));
  if (!file) items.clear();
  return items;
}

}  // namespace

std::span<std::byte> round_to_pages(std::span<std::byte> bytes) {
  const auto page_size = static_cast<std::size_t>(getpagesize());
  const std::size_t offset = reinterpret_cast<std::uintptr_t>(bytes.data()) % page_size;
  return {bytes.data() - offset, (offset + bytes.size() + page_size - 1) / page_size * page_size};
}

LoadedObject LoadedObject::from_handle(void* handle) {
  const link_map* map = nullptr;
  dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map));
  dl_phdr_info result{};
  result.dlpi_addr = map->l_addr;
  const auto copy_if_same = [](dl_phdr_info* object, std::size_t /*size*/, void* data) {
    dl_phdr_info& target = *static_cast<dl_phdr_info*>(data);
    if (object->dlpi_addr == target.dlpi_addr) target = *object;
    return 0;
  };
  dl_iterate_phdr(copy_if_same, &result);
  CORDON_ASSERT(result.dlpi_phdr != nullptr);
  return LoadedObject(result);
}

std::vector<std::span<std::byte>> LoadedObject::get_data_pages() const {
  std::vector<std::span<std::byte>> pages;
  for (const ElfW(Phdr) & segment : get_segments()) {
    if (segment.p_type == PT_LOAD && segment.p_flags == (PF_R | PF_W))
      pages.push_back(round_to_pages({to_pointer<std::byte>(segment.p_vaddr), segment.p_memsz}));
  }
  return pages;
}

std::vector<std::byte> LoadedObject::get_thread_local_image() const {
  std::vector<std::byte> image;
  for (const ElfW(Phdr) & segment : get_segments()) {
    if (segment.p_type != PT_TLS) continue;
    image.assign_range(std::span(to_pointer<std::byte>(segment.p_vaddr), segment.p_filesz));
    image.resize(segment.p_memsz);
  }
  return image;
}

std::vector<LoadedObject::Symbol> LoadedObject::read_symbols() const {
  std::ifstream file(object_.dlpi_name, std::ios::binary);
  const auto headers = read_items<ElfW(Ehdr)>(file, 0, sizeof(ElfW(Ehdr)));
  if (headers.empty()) return {};
  const auto sections = read_items<ElfW(Shdr)>(file, headers[0].e_shoff, headers[0].e_shnum * sizeof(ElfW(Shdr)));
  const auto table = std::ranges::find(sections, ElfW(Word){SHT_SYMTAB}, &ElfW(Shdr)::sh_type);
  if (table == sections.end() || table->sh_link >= sections.size()) return {};
  const auto names = read_items<char>(file, sections[table->sh_link].sh_offset, sections[table->sh_link].sh_size);
  std::vector<Symbol> symbols;
  for (const ElfW(Sym) & entry : read_items<ElfW(Sym)>(file, table->sh_offset, table->sh_size)) {
    const bool is_thread_local = ELF64_ST_TYPE(entry.st_info) == STT_TLS;
    if (entry.st_name < names.size()) {
      symbols.push_back({&names[entry.st_name], entry.st_value + (is_thread_local ? 0 : object_.dlpi_addr),
                         entry.st_size, is_thread_local});
    }
  }
  return symbols;
}

std::uintptr_t LoadedObject::get_dynamic_entry(int tag) const {
  for (const ElfW(Phdr) & segment : get_segments()) {
    if (segment.p_type != PT_DYNAMIC) continue;
    for (const auto* entry = to_pointer<ElfW(Dyn)>(segment.p_vaddr); entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == tag) return entry->d_un.d_val;
    }
  }
  return 0;
}

void LoadedObject::patch_relocations(std::string_view name, void* replacement) const {
  const auto* const symbols = to_pointer<ElfW(Sym)>(get_dynamic_entry(DT_SYMTAB));
  const char* const names = to_pointer<char>(get_dynamic_entry(DT_STRTAB));
  for (const auto& [table_tag, size_tag] : {std::pair(DT_JMPREL, DT_PLTRELSZ), std::pair(DT_RELA, DT_RELASZ)}) {
    for (const ElfW(Rela) & relocation : std::span(to_pointer<ElfW(Rela)>(get_dynamic_entry(table_tag)),
                                                   get_dynamic_entry(size_tag) / sizeof(ElfW(Rela)))) {
      if (names + symbols[ELF64_R_SYM(relocation.r_info)].st_name != name) continue;
      void** const slot = to_pointer<void*>(relocation.r_offset);
      const std::span pages = round_to_pages(std::as_writable_bytes(std::span(slot, 1)));
      if (mprotect(pages.data(), pages.size(), PROT_READ | PROT_WRITE) == 0) std::atomic_ref(*slot).store(replacement);
    }
  }
}

}  // namespace cordon::model
