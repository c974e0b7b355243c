find_package(Catch2 2 REQUIRED)
find_library(CATCH_MAIN_LIBRARY Catch2WithMain REQUIRED)
include(Catch)

set(environment XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache CXX=${CMAKE_CXX_COMPILER})

# Test code is not optimised in any preset, since it takes longer to compile than to run.
add_compile_options(-O0)
cordon_add_precompiled_headers(cordon_test_precompiled
  <filesystem> <map> <random> <ranges> <set> <thread> <catch2/catch.hpp> <fmt/format.h> <nlohmann/json.hpp>)

# Adds the executable cordon_NAME_tests with the *_test.cpp files under `directory`, and gives its test cases the
# label `label`. It links the libraries in ARGN.
function(add_test_executable name directory label)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${directory}/*_test.cpp)
  set(target cordon_${name}_tests)
  add_executable(${target} ${sources})
  target_link_libraries(${target} PRIVATE ${ARGN} Catch2::Catch2 ${CATCH_MAIN_LIBRARY})
  cordon_reuse_precompiled_headers(${target} cordon_test_precompiled)
  catch_discover_tests(${target} TEST_PREFIX "${name}."
    PROPERTIES LABELS ${label} SKIP_REGULAR_EXPRESSION "skipped:" FAIL_REGULAR_EXPRESSION "No tests ran" TIMEOUT 1200)
endfunction()

# The unit tests of a layer link only that layer, so they build without those above it.
file(GLOB layers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*)
list(FILTER layers EXCLUDE REGEX "[.]hpp$")
foreach(layer IN LISTS layers)
  add_test_executable(unit_${layer} unit/${layer} unit cordon_${layer})
  set_target_properties(cordon_unit_${layer}_tests PROPERTIES UNITY_BUILD ${CORDON_UNITY} UNITY_BUILD_BATCH_SIZE 24)
endforeach()

add_library(cordon_harness STATIC harness/harness.cpp)
target_include_directories(cordon_harness PUBLIC .)
target_link_libraries(cordon_harness PUBLIC cordon_cli Catch2::Catch2)
cordon_reuse_precompiled_headers(cordon_harness cordon_test_precompiled)
target_compile_definitions(cordon_harness PUBLIC SOURCE_DIRECTORY="${PROJECT_SOURCE_DIR}"
  BUILD_DIRECTORY="${PROJECT_BINARY_DIR}" CATCH_MAIN_LIBRARY="${CATCH_MAIN_LIBRARY}")

add_library(cordon_readers STATIC fuzz/readers.cpp)
target_include_directories(cordon_readers PUBLIC .)
target_link_libraries(cordon_readers PUBLIC cordon_cli)
cordon_reuse_precompiled_headers(cordon_readers cordon_test_precompiled)
target_compile_definitions(cordon_readers PUBLIC SOURCE_DIRECTORY="${PROJECT_SOURCE_DIR}")
add_executable(cordon_fuzzer EXCLUDE_FROM_ALL fuzz/fuzzer.cpp)
target_link_libraries(cordon_fuzzer PRIVATE cordon_readers -fsanitize=fuzzer)

foreach(kind cli docs packages fuzz)
  add_test_executable(${kind} ${kind} ${kind} cordon_harness)
  add_dependencies(cordon_${kind}_tests cordon)
endforeach()
add_dependencies(cordon_packages_tests cordon_manual)
target_link_libraries(cordon_fuzz_tests PRIVATE cordon_readers)

# Generates the tests of a sample's machine, and builds them as C++17 with the sources in ARGN.
function(add_sample_tests sample machine)
  set(directory ${PROJECT_SOURCE_DIR}/samples/${sample})
  set(name ${sample}_${machine})
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}/tests.cpp)
  file(GLOB inputs CONFIGURE_DEPENDS ${directory}/*)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_custom_command(OUTPUT ${output} DEPENDS cordon ${inputs}
    COMMAND ${CMAKE_COMMAND} -E env ${environment} $<TARGET_FILE:cordon> generate ${directory} ${machine} --quiet -o ${output})
  list(TRANSFORM ARGN PREPEND ${directory}/)
  add_executable(${name}_tests ${output} ${ARGN})
  set_target_properties(${name}_tests PROPERTIES CXX_STANDARD 17)
  target_include_directories(${name}_tests PRIVATE ${directory} ${CMAKE_CURRENT_BINARY_DIR}/${name})
  target_link_libraries(${name}_tests PRIVATE cordon_warnings Catch2::Catch2 ${CATCH_MAIN_LIBRARY} Threads::Threads)
  add_test(NAME "samples.${sample} ${machine}" COMMAND ${name}_tests)
  set_tests_properties("samples.${sample} ${machine}" PROPERTIES LABELS samples)
endfunction()

add_sample_tests(accumulator Cycle)
add_sample_tests(bst JoinedTests)
add_sample_tests(chat Tests server.cpp)
add_sample_tests(files Tests)
add_sample_tests(filesystem Tests)
add_sample_tests(morning RainyDay)
add_sample_tests(pubsub Tests)
add_sample_tests(queue Tests)
add_sample_tests(stack TwoDeep)

add_test(NAME "browser.the viewer" COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/cli/view/page.test.mjs)
set_tests_properties("browser.the viewer" PROPERTIES LABELS browser TIMEOUT 1200
  ENVIRONMENT "${environment};CORDON=$<TARGET_FILE:cordon>")
