# Defines what `cmake --install` and CPack install. No file names its own prefix, so the tree can be moved.

include(CMakePackageConfigHelpers)

set(manual_directory ${PROJECT_BINARY_DIR}/manual)
file(MAKE_DIRECTORY ${manual_directory}/completions)
add_custom_target(cordon_manual ALL DEPENDS ${manual_directory}/cordon.1)
add_custom_command(OUTPUT ${manual_directory}/cordon.1 BYPRODUCTS ${manual_directory}/completions/cordon DEPENDS cordon VERBATIM
  COMMAND cordon manual man > ${manual_directory}/cordon.1
  COMMAND cordon manual bash > ${manual_directory}/completions/cordon)
write_basic_package_version_file(${manual_directory}/CordonConfigVersion.cmake COMPATIBILITY SameMinorVersion)

install(TARGETS cordon cordon_headers EXPORT Cordon RUNTIME DESTINATION bin INCLUDES DESTINATION include)
install(EXPORT Cordon NAMESPACE Cordon:: FILE CordonTargets.cmake DESTINATION lib/cmake/Cordon)
install(FILES cmake/CordonConfig.cmake cmake/CordonFunctions.cmake cmake/CordonTestNames.cmake ${manual_directory}/CordonConfigVersion.cmake DESTINATION lib/cmake/Cordon)
install(DIRECTORY include/cordon DESTINATION include)
install(FILES ${manual_directory}/cordon.1 DESTINATION share/man/man1)
install(DIRECTORY ${manual_directory}/completions DESTINATION share/bash-completion)
install(FILES editors/cord.tmLanguage.json DESTINATION share/cordon)
install(DIRECTORY docs samples DESTINATION share/doc/cordon PATTERN __pycache__ EXCLUDE)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE DESTINATION share/doc/cordon)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME cordon)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "model-based testing for C++")
set(CPACK_PACKAGE_CONTACT "The Cordon authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Models are compiled on the machine of the user. GCC 16 need not come from a package, so cordon/model.hpp checks the version.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++, libboost1.81-dev | libboost-dev (>= 1.81)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "graphviz, catch2")
include(CPack)
