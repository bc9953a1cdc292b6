# Everything but main() is a library, so that benchmarks and fuzzers can call it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(main|yaml_libyaml|yaml_absent)\\.cpp$")
add_library(tputopo_cli_core STATIC ${sources})
tputopo_configure_target(tputopo_cli_core)
target_include_directories(tputopo_cli_core PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
# The library needs no exceptions, but the command reports a failure with one.
target_compile_options(tputopo_cli_core PUBLIC -fexceptions)
set_target_properties(tputopo_cli_core PROPERTIES UNITY_BUILD ${TPUTOPO_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 22)

find_path(TPUTOPO_YAML_INCLUDE_DIR yaml.h)
find_library(TPUTOPO_YAML_LIBRARY NAMES libyaml.a yaml)
if(TPUTOPO_YAML_INCLUDE_DIR AND TPUTOPO_YAML_LIBRARY)
  set(TPUTOPO_HAS_YAML ON PARENT_SCOPE)
  target_sources(tputopo_cli_core PRIVATE io/yaml_libyaml.cpp)
  target_include_directories(tputopo_cli_core SYSTEM PUBLIC ${TPUTOPO_YAML_INCLUDE_DIR})
  target_link_libraries(tputopo_cli_core PUBLIC ${TPUTOPO_YAML_LIBRARY})
else()
  tputopo_left_out("reading YAML and JSON in the command" libyaml-dev)
  target_sources(tputopo_cli_core PRIVATE io/yaml_absent.cpp)
endif()

add_executable(tputopo_cli main.cpp)
add_executable(tputopo::cli ALIAS tputopo_cli)
tputopo_configure_target(tputopo_cli)
target_link_libraries(tputopo_cli PRIVATE tputopo_cli_core)
set_target_properties(tputopo_cli PROPERTIES OUTPUT_NAME tputopo EXPORT_NAME cli
                                             RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# With the C++ runtime inside, the command needs no package and starts as fast as a C program.
include(CheckLinkerFlag)
set(static_runtime -static-libstdc++ -static-libgcc -Wl,--as-needed -Wl,--gc-sections)
check_linker_flag(CXX "${static_runtime}" TPUTOPO_HAS_STATIC_RUNTIME)
if(TPUTOPO_HAS_STATIC_RUNTIME AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_link_options(tputopo_cli PRIVATE ${static_runtime})
endif()

if(TPUTOPO_INSTALL AND NOT CMAKE_CROSSCOMPILING)
  set(completion_dir ${PROJECT_BINARY_DIR}/completion)
  file(MAKE_DIRECTORY ${completion_dir})
  add_custom_command(TARGET tputopo_cli POST_BUILD
                     COMMAND tputopo_cli completion bash > ${completion_dir}/tputopo
                     COMMAND tputopo_cli completion zsh > ${completion_dir}/_tputopo VERBATIM)
endif()
