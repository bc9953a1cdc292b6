# Builds a project's `tputopo_cli` for this machine now, because the files must be listed while configuring.
function(_tputopo_build_now result name source)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "" "INPUTS;OPTIONS")
  set(folder "${CMAKE_BINARY_DIR}/CMakeFiles/tputopo-${name}")
  set(${result} "${folder}/bin/tputopo${CMAKE_HOST_EXECUTABLE_SUFFIX}" PARENT_SCOPE)
  get_property(is_built GLOBAL PROPERTY tputopo_built_${name})
  if(is_built)
    return()
  endif()
  set_property(GLOBAL PROPERTY tputopo_built_${name} ON)
  file(GLOB_RECURSE inputs ${arg_INPUTS})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs})

  if(CMAKE_CXX_COMPILER AND NOT CMAKE_CROSSCOMPILING)
    list(APPEND arg_OPTIONS "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}" "-DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS}")
  endif()
  message(STATUS "tputopo: building the ${name} that writes env files")
  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
  execute_process(COMMAND "${CMAKE_COMMAND}" -S "${source}" -B "${folder}" -G "${CMAKE_GENERATOR}"
                          "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}" -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG=
                          "-DCMAKE_RUNTIME_OUTPUT_DIRECTORY_DEBUG=${folder}/bin" ${arg_OPTIONS}
                  RESULT_VARIABLE failed OUTPUT_VARIABLE log ERROR_VARIABLE log)
  if(NOT failed)
    execute_process(COMMAND "${CMAKE_COMMAND}" --build "${folder}" --config Debug --target tputopo_cli --parallel ${cores}
                    RESULT_VARIABLE failed OUTPUT_VARIABLE log ERROR_VARIABLE log)
  endif()
  if(failed)
    message(FATAL_ERROR "${log}\ntputopo cannot build its ${name} for this machine; set TPUTOPO_EXECUTABLE to a tputopo that runs here")
  endif()
endfunction()

# A program that runs here and takes the arguments of `tputopo env`, or if `is_plain` those that need only the headers.
function(_tputopo_find_generator result is_plain)
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH root)
  set(include "${root}/include")
  foreach(part tputopo cli)
    if(TARGET tputopo::${part})
      get_target_property(${part}_is_installed tputopo::${part} IMPORTED)
    endif()
  endforeach()
  if(tputopo_is_installed)
    get_target_property(include tputopo::tputopo INTERFACE_INCLUDE_DIRECTORIES)
  endif()

  if(TPUTOPO_EXECUTABLE)
    find_program(_tputopo_tool "${TPUTOPO_EXECUTABLE}" NO_CACHE NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  elseif(cli_is_installed AND NOT CMAKE_CROSSCOMPILING)
    get_target_property(_tputopo_tool tputopo::cli LOCATION)
  elseif(is_plain)
    _tputopo_build_now(_tputopo_tool generator "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/env_files"
                       INPUTS "${include}/tputopo/*.hpp" OPTIONS "-DTPUTOPO_INCLUDE_DIR=${include}")
  elseif(EXISTS "${root}/toolkit/CMakeLists.txt")
    set(off C TESTS BENCHMARKS EXAMPLES)
    list(TRANSFORM off REPLACE "(.+)" "-DTPUTOPO_BUILD_\\1=OFF")
    _tputopo_build_now(_tputopo_tool command "${root}" OPTIONS ${off} -DTPUTOPO_INSTALL=OFF
                       INPUTS "${include}/*.hpp" "${root}/toolkit/*pp" "${root}/cli/*pp")
  else()
    message(FATAL_ERROR "HOSTS_FILE, HOST_PATTERN and OPTIONS need the tputopo command, and this copy has only the "
                        "headers; give HOSTS, or set TPUTOPO_EXECUTABLE")
  endif()
  set(${result} "${_tputopo_tool}" PARENT_SCOPE)
endfunction()

# tputopo_add_env_files(<target> SLICE <name> [OUT_DIR <dir>] [OUT_VAR <variable>] [PROFILE <name>] [FORMAT <name>]
#                       [HOSTS <host>... | HOSTS_FILE <file> | HOST_PATTERN <pattern>] [OPTIONS <argument>...])
#
# Adds a target, built by default, that writes one file for each process of a job into OUT_DIR, which defaults to
# <target> in the current binary directory. OUT_VAR gets their paths. OPTIONS go to `tputopo env` as they are. A job
# that cannot work stops the configuration. docs/embedding.md has the rest.
function(tputopo_add_env_files target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SLICE;OUT_DIR;OUT_VAR;PROFILE;FORMAT;HOSTS_FILE;HOST_PATTERN" "HOSTS;OPTIONS")
  if(NOT arg_SLICE OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "tputopo_add_env_files(${target}) needs SLICE, and takes only OUT_DIR, OUT_VAR, PROFILE, "
                        "FORMAT, HOSTS, HOSTS_FILE, HOST_PATTERN and OPTIONS besides")
  endif()
  set(is_plain ON)
  if(DEFINED arg_HOSTS_FILE OR DEFINED arg_HOST_PATTERN OR DEFINED arg_OPTIONS)
    set(is_plain OFF)
  endif()
  _tputopo_find_generator(tool ${is_plain})

  if(NOT arg_OUT_DIR)
    set(arg_OUT_DIR "${target}")
  endif()
  cmake_path(ABSOLUTE_PATH arg_OUT_DIR BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)
  if(arg_HOSTS_FILE)
    cmake_path(ABSOLUTE_PATH arg_HOSTS_FILE)
  endif()
  list(JOIN arg_HOSTS "," arg_HOSTS)
  set(options "")
  foreach(keyword PROFILE FORMAT HOSTS HOSTS_FILE HOST_PATTERN)
    if(NOT "${arg_${keyword}}" STREQUAL "")
      string(TOLOWER "${keyword}" flag)
      string(REPLACE "_" "-" flag "${flag}")
      list(APPEND options "--${flag}" "${arg_${keyword}}")
    endif()
  endforeach()

  # A file that an argument names, such as the hosts or a worker map, may change which files there are.
  set(inputs "${tool}")
  foreach(argument IN LISTS arg_HOSTS_FILE arg_OPTIONS)
    string(REGEX REPLACE "^--[a-z-]+=" "" path "${argument}")
    cmake_path(ABSOLUTE_PATH path BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    if(EXISTS "${path}" AND NOT IS_DIRECTORY "${path}")
      list(APPEND inputs "${path}")
    endif()
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs})

  set(state "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.tputopo")
  file(REMOVE_RECURSE "${state}/trial")
  file(MAKE_DIRECTORY "${state}/trial")
  execute_process(COMMAND "${tool}" env "${arg_SLICE}" --out-dir "${state}/trial" ${options} ${arg_OPTIONS}
                  WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" RESULT_VARIABLE failed ERROR_VARIABLE reason)
  if(failed)
    message(FATAL_ERROR "tputopo_add_env_files(${target}):\n ${reason}")
  endif()
  # Brackets in the path would count as a pattern.
  string(REGEX REPLACE "([[*?])" "[\\1]" pattern "${state}/trial")
  file(GLOB names RELATIVE "${state}/trial" "${pattern}/*")
  file(REMOVE_RECURSE "${state}/trial")
  list(SORT names COMPARE NATURAL)
  set(files "")
  foreach(name IN LISTS names)
    cmake_path(APPEND arg_OUT_DIR "${name}" OUTPUT_VARIABLE file)
    list(APPEND files "${file}")
  endforeach()

  if(EXISTS "${state}/files")
    file(READ "${state}/files" stale)
    list(REMOVE_ITEM stale ${files})
    if(stale)
      file(REMOVE ${stale})
    endif()
  endif()
  file(WRITE "${state}/files" "${files}")
  # Make does not notice by itself that a command has changed.
  string(SHA256 digest "${tool};${arg_SLICE};${options};${arg_OPTIONS}")
  file(CONFIGURE OUTPUT "${state}/arguments" CONTENT "${digest}")

  add_custom_command(OUTPUT ${files} DEPENDS ${inputs} "${state}/arguments"
                     COMMAND "${CMAKE_COMMAND}" -E make_directory "${arg_OUT_DIR}"
                     COMMAND "${tool}" env "${arg_SLICE}" --out-dir "${arg_OUT_DIR}" ${options} ${arg_OPTIONS}
                     COMMENT "Writing the environments of ${arg_SLICE} to ${arg_OUT_DIR}" VERBATIM)
  add_custom_target(${target} ALL DEPENDS ${files})
  if(arg_OUT_VAR)
    set(${arg_OUT_VAR} ${files} PARENT_SCOPE)
  endif()
endfunction()
