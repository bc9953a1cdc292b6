file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
# As objects of their own, these compile beside the toolkit, and not after it.
add_library(tputopo_cli_objects OBJECT ${sources})
tputopo_configure_target(tputopo_cli_objects)
target_link_libraries(tputopo_cli_objects PUBLIC tputopo::toolkit)
target_include_directories(tputopo_cli_objects PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
# The headers need no exceptions, but the command reports a failure with one.
target_compile_options(tputopo_cli_objects PRIVATE -fexceptions)
set_target_properties(tputopo_cli_objects PROPERTIES OPTIMIZE_DEPENDENCIES ON UNITY_BUILD ${TPUTOPO_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)

add_executable(tputopo_cli $<TARGET_OBJECTS:tputopo_cli_objects>)
add_executable(tputopo::cli ALIAS tputopo_cli)
target_link_libraries(tputopo_cli PRIVATE tputopo::toolkit)
set_target_properties(tputopo_cli PROPERTIES OUTPUT_NAME tputopo EXPORT_NAME cli RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# A file that is copied from host to host must carry the notices of what it embeds.
if(TPUTOPO_NOTICES)
  file(READ ${TPUTOPO_NOTICES} notices)
  file(CONFIGURE OUTPUT notices.hpp CONTENT "constexpr const char* embedded_notices = R\"text(@notices@)text\";\n" @ONLY)
  target_include_directories(tputopo_cli_objects PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endif()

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
