add_library(cordon_headers INTERFACE)
target_include_directories(cordon_headers INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(cordon_headers INTERFACE Boost::headers)
set_target_properties(cordon_headers PROPERTIES EXPORT_NAME headers)
add_library(Cordon::headers ALIAS cordon_headers)

cordon_add_layer(support USES headers)
cordon_add_layer(process USES support)
cordon_add_layer(value USES support)
cordon_add_layer(graph USES value)
cordon_add_layer(dsl USES graph LINKS taocpp::pegtl)
if(NOT CORDON_UNITY)
  # This file instantiates the grammar, whose thousands of types would add seconds of debug information to each edit.
  set_source_files_properties(dsl/syntax.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Debug>:-g1>)
endif()
cordon_add_layer(params USES dsl)

cordon_add_layer(model USES process graph LINKS ${CMAKE_DL_LIBS})
target_compile_definitions(cordon_model PRIVATE
  CORDON_HEADER_DIRECTORY="${PROJECT_SOURCE_DIR}/include" CORDON_BUILD_DIRECTORY="${PROJECT_BINARY_DIR}")
# A module uses these symbols of the command in place of its own and those of the C library.
foreach(symbol __assert_fail _ZSt21__glibcxx_assert_failPKciS0_S0_ exit quick_exit _exit _Exit cordon_thread_context)
  target_link_options(cordon_model INTERFACE LINKER:--export-dynamic-symbol=${symbol})
endforeach()

cordon_add_layer(slice USES params)
cordon_add_layer(explore USES graph)
cordon_add_layer(conformance USES graph)

cordon_add_layer(suite USES conformance LINKS ${LEMON_LIBRARY})
# LEMON's CostScaling does not compile as C++20 or later.
set_source_files_properties(suite/min_cost_flow.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON
  COMPILE_OPTIONS "-std=c++17;-Wno-maybe-uninitialized;-Wno-unknown-warning-option")

cordon_add_layer(run USES process conformance LINKS ${CMAKE_DL_LIBS})

cordon_add_layer(formats USES process conformance LINKS pugixml::pugixml)
target_include_directories(cordon_formats SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIRECTORY})

cordon_add_layer(bpmn USES conformance LINKS pugixml::pugixml)
cordon_add_layer(app LESS_OPTIMISED USES model slice explore suite run formats bpmn)
target_compile_definitions(cordon_app PUBLIC CORDON_VERSION="${PROJECT_VERSION}")

cordon_add_layer(view LESS_OPTIMISED USES app LINKS PkgConfig::httplib)
cordon_embed_directory(cordon_view view/page)

cordon_add_layer(cli LESS_OPTIMISED USES app view LINKS CLI11::CLI11)
cordon_embed_directory(cordon_cli cli/project_templates/rules)
cordon_embed_directory(cordon_cli cli/project_templates/threads)

add_executable(cordon main.cpp)
add_executable(Cordon::cordon ALIAS cordon)
target_link_libraries(cordon PRIVATE cordon_cli cordon_warnings)
set_target_properties(cordon PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
