#include "run/adapters/module_imports.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <fstream>
#include <span>

namespace cordon::run {
namespace {

// clang-format off
constexpr auto stateless_functions = std::to_array<std::string_view>({
    // Allocation
    "malloc", "calloc", "realloc", "free", "aligned_alloc", "posix_memalign", "strdup", "strndup",
    // Memory and strings
    "memchr", "memrchr", "memcmp", "bcmp", "memcpy", "mempcpy", "memmove", "memset", "memmem", "strlen", "strnlen",
    "strcmp", "strncmp", "strcasecmp", "strncasecmp", "strcpy", "stpcpy", "strncpy", "strcat", "strncat", "strchr",
    "strrchr", "strstr", "strspn", "strcspn", "strpbrk", "strtok_r", "wcslen", "wmemchr", "wmemcmp", "wmemcpy",
    "wmemmove", "wmemset", "qsort", "bsearch", "sprintf", "snprintf", "vsnprintf", "sscanf", "strtol", "strtoll",
    "strtoul", "strtoull", "strtof", "strtod", "strtold", "atoi", "atol", "atof", "isalnum", "isalpha", "isdigit",
    "islower", "isprint", "ispunct", "isspace", "isupper", "isxdigit", "tolower", "toupper", "getenv",
    // Clocks, threads and locks
    "time", "clock_gettime", "gettimeofday", "nanosleep", "usleep", "sched_yield", "pthread_create", "pthread_join",
    "pthread_self", "pthread_once",
    // These end the process.
    "abort", "__assert_fail", "__stack_chk_fail",
    // Compiler support. Unloading the module runs and removes its exit handlers.
    "__errno_location", "__libc_single_threaded", "__tls_get_addr", "__dynamic_cast", "__gxx_personality_v0",
    "__once_proxy", "__popcountdi2", "__divti3", "__udivti3", "__modti3", "__umodti3", "__muldc3", "__divdc3"});

/// Each also has a variant with the suffix "f", and one with "l".
constexpr auto math_functions = std::to_array<std::string_view>({
    "acos", "asin", "atan", "atan2", "cbrt", "ceil", "cos", "cosh", "erf", "exp", "exp2", "expm1", "fabs", "floor",
    "fma", "fmax", "fmin", "fmod", "frexp", "hypot", "ldexp", "llround", "log", "log10", "log1p", "log2", "lround",
    "modf", "nearbyint", "nextafter", "pow", "remainder", "rint", "round", "sin", "sincos", "sinh", "sqrt", "tan",
    "tanh", "trunc"});

constexpr auto stateless_prefixes = std::to_array<std::string_view>({
    "__cxa_", "_Unwind_", "__ctype_", "pthread_mutex", "pthread_cond", "pthread_rwlock",
    "_Znw", "_Zna", "_Zdl", "_Zda",  // operator new and operator delete
    "_ZTI", "_ZTS", "_ZTVN10__cxxabiv1"});  // type information

/// These start the mangled names of classes and functions in namespace std, without the length that precedes a name.
constexpr auto stateless_std_names = std::to_array<std::string_view>({
    // Exceptions
    "__throw_", "__glibcxx_assert_fail", "terminatev", "exception", "__exception_ptr", "current_exception",
    "rethrow_exception", "uncaught_exception", "nested_exception", "bad_", "logic_error", "domain_error",
    "invalid_argument", "length_error", "out_of_range", "runtime_error", "range_error", "overflow_error",
    "underflow_error", "system_error", "type_info", "nothrow",
    // Containers and strings
    "_Rb_tree_", "_Hash_bytes", "_Sp_make_shared_tag", "__detail15_List_node_base", "__detail20_Prime_rehash_policy",
    "__cxx1112basic_string", "to_chars", "from_chars",
    // Streams. Without `cout`, `cin`, `cerr` and file streams, a module can reach only streams of its own.
    "__cxx1115basic_stringbuf", "__cxx1118basic_stringstream", "__cxx1119basic_istringstream",
    "__cxx1119basic_ostringstream", "basic_streambuf", "basic_ios", "__ostream_insert", "endl", "getline", "ios_baseC",
    "ios_baseD", "ios_base4Init", "ios_base_library_init", "localeC", "localeD", "localeaS", "locale7classic",
    "locale2id", "ctypeIc", "use_facet", "__cxx118numpunct",
    // Clocks, threads and locks
    "chrono3_V2", "condition_variable", "thread", "__once_call"});

/// These start the members of std::ostream, std::istream and std::allocator, and the operators << and >>.
constexpr auto stateless_abbreviations = std::to_array<std::string_view>({"So", "Si", "Sa", "Stls", "Strs"});
// clang-format on

bool remove_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool has_any_prefix(std::string_view text, std::span<const std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
}

bool is_stateless_symbol(std::string_view name) {
  if (has_any_prefix(name, stateless_prefixes)) return true;
  if (remove_prefix(name, "_Z")) {
    // These mark a virtual table, a table of those, a nested name and a const member.
    for (const std::string_view marker : {"TV", "TT", "N", "K"}) remove_prefix(name, marker);
    if (has_any_prefix(name, stateless_abbreviations)) return true;
    return remove_prefix(name, "St") &&
           has_any_prefix(name.substr(std::min(name.find_first_not_of("0123456789"), name.size())),
                          stateless_std_names);
  }
  // The headers of glibc redirect calls to these variants.
  if (name.ends_with("_chk") && remove_prefix(name, "__")) name.remove_suffix(std::string_view("_chk").size());
  for (const std::string_view prefix : {"__isoc99_", "__isoc23_"}) remove_prefix(name, prefix);
  const bool has_type_suffix = name.ends_with('f') || name.ends_with('l');
  return std::ranges::contains(stateless_functions, name) || std::ranges::contains(math_functions, name) ||
         (has_type_suffix && std::ranges::contains(math_functions, name.substr(0, name.size() - 1)));
}

/// Reads the objects in the `size` bytes at `offset` in `file`.
template <class T>
std::vector<T> read_file_objects(std::ifstream& file, std::size_t offset, std::size_t size) {
  std::vector<T> objects(size / sizeof(T));
  file.seekg(static_cast<std::streamoff>(offset));
  file.read(reinterpret_cast<char*>(objects.data()), static_cast<std::streamsize>(objects.size() * sizeof(T)));
  return objects;
}

}  // namespace

bool has_only_stateless_imports(const fs::path& module_path, void* handle) {
  using FileHeader = ElfW(Ehdr);
  using SectionHeader = ElfW(Shdr);
  using Symbol = ElfW(Sym);
  std::ifstream file(module_path, std::ios::binary);
  const FileHeader header = read_file_objects<FileHeader>(file, 0, sizeof(FileHeader)).front();
  const auto sections = read_file_objects<SectionHeader>(file, header.e_shoff, header.e_shnum * sizeof(SectionHeader));
  const auto table = std::ranges::find(sections, ElfW(Word){SHT_DYNSYM}, &SectionHeader::sh_type);
  if (table == sections.end()) return false;
  const SectionHeader& name_section = sections.at(table->sh_link);
  const auto names = read_file_objects<char>(file, name_section.sh_offset, name_section.sh_size);
  const auto symbols = read_file_objects<Symbol>(file, table->sh_offset, table->sh_size);
  return file.good() && std::ranges::all_of(symbols, [&](const Symbol& symbol) {
           const char* const name = &names.at(symbol.st_name);
           // A weak import that nothing defines is never called.
           return symbol.st_shndx != SHN_UNDEF || *name == '\0' || is_stateless_symbol(name) ||
                  (ELF64_ST_BIND(symbol.st_info) == STB_WEAK && dlsym(handle, name) == nullptr &&
                   dlsym(RTLD_DEFAULT, name) == nullptr);
         });
}

}  // namespace cordon::run
