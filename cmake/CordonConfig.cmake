include(CMakeFindDependencyMacro)
find_dependency(Boost 1.81 CONFIG)

include(${CMAKE_CURRENT_LIST_DIR}/CordonTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/CordonFunctions.cmake)
