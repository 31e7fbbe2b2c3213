include(GNUInstallDirs)

set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(fmt 8 REQUIRED)
find_package(yaml-cpp REQUIRED)
set(yaml_target yaml-cpp::yaml-cpp)
if(NOT TARGET ${yaml_target}) # its name before version 0.8
  set(yaml_target yaml-cpp)
endif()
set(fmt_target fmt::fmt)
if(RETRYSIM_STATIC)
  set(fmt_target fmt::fmt-header-only) # slower to compile, but Debian has no static fmt
  find_library(YAML_ARCHIVE libyaml-cpp.a REQUIRED)
  set(yaml_target ${YAML_ARCHIVE})
  add_link_options(-static)
endif()
find_package(Threads REQUIRED)
find_path(PCG_INCLUDE_DIR pcg_random.hpp REQUIRED DOC "pcg-cpp (libpcg-cpp-dev on Debian)")

file(GLOB core_sources CONFIGURE_DEPENDS engine/*.cpp policy/*.cpp world/*.cpp)
file(GLOB_RECURSE other_sources CONFIGURE_DEPENDS
     json/*.cpp analysis/*.cpp input/*.cpp report/*.cpp serve/*.cpp)
file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
file(GLOB built_in_files CONFIGURE_DEPENDS ../policies/*.json ../scenarios/*.json)

add_custom_command(
  OUTPUT built_ins.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=built_ins.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/input/embed.cmake
  DEPENDS input/embed.cmake ${built_in_files}
  VERBATIM)

add_library(retrysim_library STATIC ${core_sources} ${other_sources} built_ins.cpp)
add_library(retrysim::retrysim ALIAS retrysim_library)
set_target_properties(retrysim_library PROPERTIES
  OUTPUT_NAME retrysim EXPORT_NAME retrysim UNITY_BUILD ${RETRYSIM_UNITY} UNITY_BUILD_MODE GROUP)
set_source_files_properties(${core_sources} PROPERTIES UNITY_GROUP core)
# Only the core needs -O3; the rest builds faster without it.
set_source_files_properties(${other_sources} ${cli_sources} PROPERTIES
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
target_compile_features(retrysim_library PUBLIC cxx_std_20)
target_compile_definitions(retrysim_library PUBLIC RETRYSIM_VERSION="${PROJECT_VERSION}")
target_include_directories(retrysim_library PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/retrysim>)
target_include_directories(retrysim_library SYSTEM PRIVATE ${PCG_INCLUDE_DIR})
target_link_libraries(retrysim_library PRIVATE
  ${fmt_target} ${yaml_target} Threads::Threads
  $<BUILD_INTERFACE:Boost::headers>
  $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

add_executable(retrysim ${cli_sources})
set_target_properties(retrysim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(retrysim PRIVATE retrysim_library Boost::program_options ${fmt_target})

include(install.cmake)
