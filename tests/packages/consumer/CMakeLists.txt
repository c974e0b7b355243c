# A user's project. It tests a C library of its own, with a model that the test copies into wiper/.
cmake_minimum_required(VERSION 4.4)
project(Consumer C CXX)
enable_testing()

if(CORDON_REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(Cordon GIT_REPOSITORY ${CORDON_REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(Cordon)
else()
  find_package(Cordon 0.1 REQUIRED)
endif()

add_library(controller STATIC wiper/wiper.c)

cordon_add_model(wiper_model FOLDER wiper)
cordon_add_runner(slice MODEL wiper_model MACHINE Slice LINK controller)
cordon_add_runner(walks MODEL wiper_model MACHINE Program LINK controller OPTIONS --on-the-fly --steps 5000)
cordon_add_tests(catch MODEL wiper_model MACHINE "Wash; Elapse(800) || Program" LINK controller)
cordon_add_tests(google MODEL wiper_model MACHINE Slice FRAMEWORK googletest LINK controller)
