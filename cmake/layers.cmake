add_library(cordon_warnings INTERFACE)
target_compile_options(cordon_warnings INTERFACE -Wall -Wextra -Wpedantic -Wshadow $<$<BOOL:${CORDON_WERROR}>:-Werror>)
# Clang 22 reports #embed, which is C++26, and the __COUNTER__ of Catch2 as extensions.
target_compile_options(cordon_warnings INTERFACE $<$<CXX_COMPILER_ID:Clang>:-Wno-c23-extensions -Wno-c2y-extensions>)

# The libraries that any layer may use.
add_library(cordon_common INTERFACE)
target_link_libraries(cordon_common INTERFACE
  cordon_warnings Boost::headers fmt::fmt nlohmann_json::nlohmann_json range-v3::range-v3 Threads::Threads)
target_compile_definitions(cordon_common INTERFACE BOOST_PROCESS_USE_STD_FS)

# Adds a target that precompiles the headers in ARGN, for other targets to reuse.
function(cordon_add_precompiled_headers name)
  file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(${name} PRIVATE cordon_common)
  target_precompile_headers(${name} PRIVATE ${ARGN})
endfunction()

# CMake warns about each target that reuses precompiled headers while they are disabled, as they are for clang-tidy.
function(cordon_reuse_precompiled_headers target provider)
  if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${target} REUSE_FROM ${provider})
  endif()
endfunction()

set(cordon_common_headers
  <algorithm> <chrono> <deque> <expected> <filesystem> <fstream> <functional> <map> <mutex> <random> <ranges> <set>
  <sstream> <thread> <unordered_map> <fmt/format.h> <nlohmann/json.hpp>)
cordon_add_precompiled_headers(cordon_precompiled ${cordon_common_headers})
# Precompiled headers are valid for only one level of optimisation.
cordon_add_precompiled_headers(cordon_precompiled_O1 ${cordon_common_headers})
target_compile_options(cordon_precompiled_O1 PRIVATE $<$<CONFIG:Release>:-O1>)

# Makes the directory src/NAME a library that can include only itself and the layers that it USES. The include
# directory of a layer holds nothing but a link to its own sources, so any other include fails to compile.
# LESS_OPTIMISED is for a layer without hot loops. It selects -O1, which saves a third of the compile time.
function(cordon_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "LESS_OPTIMISED" "" "USES;LINKS")
  set(include_directory ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${include_directory})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/${name} ${include_directory}/${name} SYMBOLIC)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/project_templates/")
  list(TRANSFORM layer_USES PREPEND cordon_)

  add_library(cordon_${name} STATIC ${sources})
  target_include_directories(cordon_${name} PUBLIC ${include_directory})
  target_link_libraries(cordon_${name} PUBLIC ${layer_USES} cordon_common PRIVATE ${layer_LINKS})
  if(layer_LESS_OPTIMISED)
    target_compile_options(cordon_${name} PRIVATE $<$<CONFIG:Release>:-O1>)
    cordon_reuse_precompiled_headers(cordon_${name} cordon_precompiled_O1)
  else()
    cordon_reuse_precompiled_headers(cordon_${name} cordon_precompiled)
  endif()
  set_target_properties(cordon_${name} PROPERTIES UNITY_BUILD ${CORDON_UNITY} UNITY_BUILD_BATCH_SIZE 24)
endfunction()

# Lets `target` include NAME.inc, where NAME is the last component of `directory`. That file has an initializer
# {file name, content} of two strings for each file in the directory.
function(cordon_embed_directory target directory)
  file(GLOB files CONFIGURE_DEPENDS ${directory}/*)
  foreach(file IN LISTS files)
    cmake_path(GET file FILENAME name)
    string(APPEND entries "{\"${name}\", std::string(std::from_range, std::initializer_list<unsigned char>{\n"
      "#embed \"${file}\"\n})},\n")
  endforeach()
  cmake_path(GET directory FILENAME name)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/embedded/${name}.inc CONTENT "@entries@" @ONLY)
  target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/embedded)
endfunction()
