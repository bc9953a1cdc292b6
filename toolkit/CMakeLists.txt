# What touches every byte of a file, and the rest.
file(GLOB_RECURSE readers CONFIGURE_DEPENDS base/*.cpp source/*.cpp syntax/*.cpp check/mentions.cpp check/read/*.cpp)
file(GLOB_RECURSE others CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM others ${readers})
list(FILTER readers EXCLUDE REGEX "/(yaml_libyaml|yaml_absent)\\.cpp$")
add_library(tputopo_toolkit_others OBJECT ${others})
tputopo_optimize_lightly(tputopo_toolkit_others)
add_library(tputopo_toolkit STATIC ${readers} $<TARGET_OBJECTS:tputopo_toolkit_others>)
add_library(tputopo::toolkit ALIAS tputopo_toolkit)
foreach(target tputopo_toolkit tputopo_toolkit_others)
  tputopo_configure_target(${target})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}
                             PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  # Its readers give up with an exception, which never leaves the library.
  target_compile_options(${target} PRIVATE -fexceptions -ffunction-sections -fdata-sections)
  # Or position-independent code inlines none of its own functions.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON
                                             UNITY_BUILD ${TPUTOPO_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 36)
endforeach()
set_target_properties(tputopo_toolkit PROPERTIES EXPORT_NAME toolkit)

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
