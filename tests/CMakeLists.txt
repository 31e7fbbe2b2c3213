find_package(Catch2 REQUIRED)
find_package(fmt REQUIRED)

file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS *_test.cpp)
add_executable(unit_tests ${unit_tests} support/generate.cpp support/simulate.cpp)
target_link_libraries(unit_tests PRIVATE retrysim_library fmt::fmt)
target_compile_definitions(unit_tests PRIVATE
  CATCH2_MAJOR=${Catch2_VERSION_MAJOR} TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_options(unit_tests PRIVATE -O0) # the time goes into the library, or the compiler
target_precompile_headers(unit_tests PRIVATE support/catch.hpp)
if(Catch2_VERSION_MAJOR GREATER 2)
  target_link_libraries(unit_tests PRIVATE Catch2::Catch2WithMain)
else()
  target_sources(unit_tests PRIVATE support/catch_main.cpp)
  set_source_files_properties(support/catch_main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
  target_link_libraries(unit_tests PRIVATE Catch2::Catch2)
endif()

# One ctest entry for each file. With -#, Catch2 tags each test case with its file's name.
foreach(path IN LISTS unit_tests)
  get_filename_component(stem ${path} NAME_WE)
  file(RELATIVE_PATH name ${CMAKE_CURRENT_SOURCE_DIR} ${path})
  add_test(NAME ${name} COMMAND unit_tests "-#" "[#${stem}]~[.]" --warn NoAssertions)
  set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "No tests? (ran|cases matched)")
endforeach()

add_subdirectory(fuzz)

add_executable(print_digests EXCLUDE_FROM_ALL portability/print_digests.cpp support/generate.cpp)
target_link_libraries(print_digests PRIVATE retrysim_library fmt::fmt)

# The install test builds this against the installed library; here it is only compiled, for lint.
add_library(consumer_lint OBJECT EXCLUDE_FROM_ALL package/consumer/main.cpp)
target_link_libraries(consumer_lint PRIVATE retrysim_library)

add_test(NAME scenarios COMMAND retrysim test ${PROJECT_SOURCE_DIR}/scenarios)
add_test(NAME acceptance COMMAND retrysim test ${CMAKE_CURRENT_SOURCE_DIR}/acceptance)

# The system's Python comes first, since that is where its packages are.
find_program(TEST_PYTHON python3 HINTS /usr/bin REQUIRED)
file(GLOB cli_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} cli/test_*.py)
foreach(name IN LISTS cli_tests)
  add_test(NAME ${name} COMMAND ${TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
    "RETRYSIM=$<TARGET_FILE:retrysim>;CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS}")
endforeach()
