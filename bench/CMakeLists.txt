find_package(benchmark QUIET)
if(NOT benchmark_FOUND)
  tputopo_left_out("the benchmarks" libbenchmark-dev)
  return()
endif()

add_executable(tputopo_bench main.cpp library_bench.cpp mesh_bench.cpp)
tputopo_configure_target(tputopo_bench)
target_link_libraries(tputopo_bench PRIVATE benchmark::benchmark)
set_target_properties(tputopo_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(TPUTOPO_HAS_YAML AND CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_sources(tputopo_bench PRIVATE command_bench.cpp doctor_bench.cpp queue_bench.cpp)
  target_include_directories(tputopo_bench SYSTEM PRIVATE ${TPUTOPO_YAML_INCLUDE_DIR})
  target_link_libraries(tputopo_bench PRIVATE ${TPUTOPO_YAML_LIBRARY})
  add_dependencies(tputopo_bench tputopo_cli)
  target_compile_definitions(tputopo_bench PRIVATE TPUTOPO_COMMAND="$<TARGET_FILE:tputopo_cli>"
                             TPUTOPO_COMPILER="${CMAKE_CXX_COMPILER}" TPUTOPO_INCLUDE="${PROJECT_SOURCE_DIR}/include")
endif()
