# The program with its manual, the library with its CMake package, and the packages of the first.
include(CMakePackageConfigHelpers)

set(made ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(TARGET retrysim POST_BUILD
  COMMAND retrysim help --format man -o ${made}/retrysim.1
  COMMAND retrysim help --format bash -o ${made}/retrysim.bash
  COMMAND retrysim help --format zsh -o ${made}/_retrysim)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
install(TARGETS retrysim)
install(FILES ${made}/retrysim.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${made}/retrysim.bash RENAME retrysim
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${made}/_retrysim DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install(FILES ../README.md ../CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY ../docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/retrysim)
install(TARGETS retrysim_library EXPORT retrysim)
install(DIRECTORY . DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/retrysim/sim
        FILES_MATCHING PATTERN *.hpp PATTERN cli EXCLUDE)
install(EXPORT retrysim NAMESPACE retrysim:: FILE targets.cmake DESTINATION ${package_folder})
file(WRITE ${made}/retrysim-config.cmake [[
include(CMakeFindDependencyMacro)
find_dependency(fmt)
find_dependency(yaml-cpp)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/targets.cmake)
]])
write_basic_package_version_file(${made}/retrysim-config-version.cmake
                                 COMPATIBILITY SameMinorVersion)
install(FILES ${made}/retrysim-config.cmake ${made}/retrysim-config-version.cmake
        DESTINATION ${package_folder})

# cpack makes a static build of its own, so that a package never depends on shared libraries.
set(static_build ${PROJECT_BINARY_DIR}/static)
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_COMMANDS
    "\"${CMAKE_COMMAND}\" -S \"${PROJECT_SOURCE_DIR}\" -B \"${static_build}\" -G \"${CMAKE_GENERATOR}\" -DBUILD_TESTING=OFF -DRETRYSIM_STATIC=ON"
    "\"${CMAKE_COMMAND}\" --build \"${static_build}\" --parallel ${cores}")
set(CPACK_INSTALL_CMAKE_PROJECTS "${static_build};retrysim;program;/")
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_MONOLITHIC_INSTALL ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The retrysim maintainers")
set(CPACK_PACKAGE_FILE_NAME retrysim-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "It replays dependency faults against retry policies on a virtual clock.")
include(CPack)
