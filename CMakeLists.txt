cmake_minimum_required(VERSION 3.25)
project(Cordon VERSION 0.1.0 LANGUAGES C CXX)

option(CORDON_TESTS "Build Cordon's own tests and samples" ${PROJECT_IS_TOP_LEVEL})
option(CORDON_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(Boost 1.81 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pegtl 3 REQUIRED)
find_package(pugixml REQUIRED)
find_package(range-v3 REQUIRED)
find_package(Threads REQUIRED)
find_library(LEMON_LIBRARY lemon REQUIRED)
find_path(MUSTACHE_FOLDER mustache.hpp PATH_SUFFIXES kainjow REQUIRED)

include(cmake/layers.cmake)
add_subdirectory(src)

if(CORDON_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
