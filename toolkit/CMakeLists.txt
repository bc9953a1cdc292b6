file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(yaml_libyaml|yaml_absent)\\.cpp$")
add_library(tputopo_toolkit STATIC ${sources})
add_library(tputopo::toolkit ALIAS tputopo_toolkit)
tputopo_configure_target(tputopo_toolkit)
target_include_directories(tputopo_toolkit PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}
                           PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
# Its readers give up with an exception, which never leaves the library.
target_compile_options(tputopo_toolkit PRIVATE -fexceptions -ffunction-sections -fdata-sections)
# Or position-independent code inlines none of its own functions.
target_compile_options(tputopo_toolkit PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
set_target_properties(tputopo_toolkit PROPERTIES EXPORT_NAME toolkit POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON
                                                 UNITY_BUILD ${TPUTOPO_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 36)

find_path(TPUTOPO_YAML_INCLUDE_DIR yaml.h)
find_library(TPUTOPO_YAML_LIBRARY NAMES libyaml.a yaml)
if(NOT TPUTOPO_YAML_INCLUDE_DIR OR NOT TPUTOPO_YAML_LIBRARY)
  tputopo_left_out("reading YAML" libyaml-dev)
  target_sources(tputopo_toolkit PRIVATE syntax/yaml_absent.cpp)
  return()
endif()

set(TPUTOPO_HAS_YAML ON PARENT_SCOPE)
target_sources(tputopo_toolkit PRIVATE syntax/yaml_libyaml.cpp)
# Only the header is copied, because its folder may hold another C library's headers too.
configure_file(${TPUTOPO_YAML_INCLUDE_DIR}/yaml.h libyaml/yaml.h COPYONLY)
target_include_directories(tputopo_toolkit SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/libyaml)

if(TPUTOPO_YAML_LIBRARY MATCHES "\\.a$")
  # Its objects join ours, so that a program that links the toolkit needs no libyaml.
  execute_process(COMMAND ${CMAKE_AR} x ${TPUTOPO_YAML_LIBRARY} WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/libyaml
                  COMMAND_ERROR_IS_FATAL ANY)
  file(GLOB yaml_objects ${CMAKE_CURRENT_BINARY_DIR}/libyaml/*.o)
  target_sources(tputopo_toolkit PRIVATE ${yaml_objects})
else()
  target_link_libraries(tputopo_toolkit PRIVATE ${TPUTOPO_YAML_LIBRARY})
  set(TPUTOPO_TOOLKIT_LIBS ${TPUTOPO_YAML_LIBRARY} PARENT_SCOPE)
endif()
