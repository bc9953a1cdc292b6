cmake_minimum_required(VERSION 3.21)

file(STRINGS include/tputopo/version.hpp version_line REGEX "version = \"")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(tputopo VERSION ${version} LANGUAGES CXX
        DESCRIPTION "Cloud TPU slices, and the exact environment of every worker")

option(TPUTOPO_BUILD_TOOLS "Build the tputopo command" ${PROJECT_IS_TOP_LEVEL})
option(TPUTOPO_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TPUTOPO_BUILD_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(TPUTOPO_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(TPUTOPO_INSTALL "Install the headers, the command and the package files" ${PROJECT_IS_TOP_LEVEL})
option(TPUTOPO_STRICT "Treat warnings, and packages that the tests lack, as errors" OFF)
# Most of the build time goes to the same headers in every file.
option(TPUTOPO_UNITY_BUILD "Compile the command and the tests in a few large units" ON)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Targets.cmake)
include(cmake/tputopoEnvFiles.cmake)

add_library(tputopo INTERFACE)
add_library(tputopo::tputopo ALIAS tputopo)
target_include_directories(tputopo INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(tputopo INTERFACE cxx_std_17)

if(TPUTOPO_BUILD_TESTS)
  enable_testing()
endif()
if(TPUTOPO_BUILD_TOOLS)
  add_subdirectory(tools/cli)
endif()
if(TPUTOPO_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(TPUTOPO_BUILD_TESTS)
  add_subdirectory(tests)
endif()
if(TPUTOPO_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(TPUTOPO_INSTALL)
  include(cmake/Install.cmake)
endif()
