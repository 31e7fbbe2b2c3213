# With RETRYSIM_FUZZ these are libFuzzer programs. Otherwise they replay inputs/NAME, which holds
# the seeds and every input that once crashed.
add_library(fuzz_main INTERFACE)
if(RETRYSIM_FUZZ)
  target_link_options(fuzz_main INTERFACE -fsanitize=fuzzer)
else()
  add_library(replay_main STATIC replay_main.cpp)
  target_link_libraries(fuzz_main INTERFACE replay_main)
endif()

add_custom_target(fuzzers)
file(GLOB targets CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_fuzz.cpp)
list(TRANSFORM targets REPLACE "_fuzz\\.cpp$" "")
foreach(name IN LISTS targets)
  add_executable(${name}_fuzz ${name}_fuzz.cpp)
  target_compile_options(${name}_fuzz PRIVATE -O0)
  target_link_libraries(${name}_fuzz PRIVATE retrysim_library fuzz_main)
  add_dependencies(fuzzers ${name}_fuzz)
  add_test(NAME fuzz/${name}
           COMMAND ${name}_fuzz ${CMAKE_CURRENT_SOURCE_DIR}/inputs/${name} -runs=0)
endforeach()
