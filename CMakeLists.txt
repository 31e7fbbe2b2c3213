cmake_minimum_required(VERSION 3.22)
project(retrysim VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Deterministic fault-injection simulator for retry policies")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(BUILD_TESTING "Build the tests" ON)
option(RETRYSIM_WERROR "Treat compiler warnings as errors" OFF)
option(RETRYSIM_STATIC "Link the program with no shared libraries" OFF)
option(RETRYSIM_FUZZ "Link the fuzz targets with libFuzzer" OFF)
option(RETRYSIM_UNITY "Compile the simulation core as one file, so that it is inlined" ON)

# Fused multiply-adds round differently, and only some CPUs have them.
add_compile_options(-ffp-contract=off)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                    $<$<BOOL:${RETRYSIM_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict) # g++ 12 misreports "text" + std::string (GCC bug 105329)
endif()

add_subdirectory(sim)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
