# Clang is accepted for the sanitizers and the fuzzer. It needs the standard library of GCC 16.
include(CheckCXXSourceCompiles)
set(CMAKE_REQUIRED_QUIET ON)
check_cxx_source_compiles([[
  #include <version>
  #if _GLIBCXX_RELEASE < 16 || (defined(__clang__) && __clang_major__ < 22)
  #error
  #endif
  int main() {}
]] CORDON_HAS_SUPPORTED_COMPILER)
unset(CMAKE_REQUIRED_QUIET)

if(NOT CORDON_HAS_SUPPORTED_COMPILER)
  unset(CORDON_HAS_SUPPORTED_COMPILER CACHE)
  message(FATAL_ERROR "Cordon needs GCC 16, or Clang 22 with the libstdc++ of GCC 16, but '${CMAKE_CXX_COMPILER}' is "
    "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}. Set CXX to such a compiler, and configure again with --fresh.")
endif()
