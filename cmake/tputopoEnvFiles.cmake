# tputopo_add_env_files(<target> SLICE <name> [OUT_DIR <dir>] [PROFILE <name>] [FORMAT <name>]
#                       [HOSTS <host>... | HOSTS_FILE <file> | HOST_PATTERN <pattern>] [OPTIONS <argument>...])
#
# Adds a target, built by default, that writes one file for each process of a job into OUT_DIR, which defaults
# to <target> in the current binary directory. OPTIONS go to `tputopo env` as they are. A job that cannot work
# fails the build. When cross-compiling, set TPUTOPO_EXECUTABLE to a tputopo that runs on the build machine.
function(tputopo_add_env_files target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SLICE;OUT_DIR;PROFILE;FORMAT;HOSTS_FILE;HOST_PATTERN" "HOSTS;OPTIONS")
  if(NOT arg_SLICE OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "tputopo_add_env_files(${target}) needs SLICE, and takes only OUT_DIR, PROFILE, FORMAT, "
                        "HOSTS, HOSTS_FILE, HOST_PATTERN and OPTIONS besides")
  endif()
  if(TPUTOPO_EXECUTABLE)
    set(tool "${TPUTOPO_EXECUTABLE}")
  elseif(TARGET tputopo::cli)
    set(tool tputopo::cli)
  else()
    message(FATAL_ERROR "tputopo_add_env_files needs the tputopo command: build tputopo with "
                        "TPUTOPO_BUILD_TOOLS=ON, or set TPUTOPO_EXECUTABLE")
  endif()

  if(NOT arg_OUT_DIR)
    set(arg_OUT_DIR "${target}")
  endif()
  cmake_path(ABSOLUTE_PATH arg_OUT_DIR BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  if(arg_HOSTS_FILE)
    cmake_path(ABSOLUTE_PATH arg_HOSTS_FILE)
  endif()
  list(JOIN arg_HOSTS "," arg_HOSTS)

  set(options "")
  foreach(keyword OUT_DIR PROFILE FORMAT HOSTS HOSTS_FILE HOST_PATTERN)
    if(arg_${keyword})
      string(TOLOWER "${keyword}" flag)
      string(REPLACE "_" "-" flag "${flag}")
      list(APPEND options "--${flag}" "${arg_${keyword}}")
    endif()
  endforeach()

  # It runs on every build: that takes milliseconds, and restores a file that was deleted or edited.
  add_custom_target(${target} ALL COMMAND ${tool} env "${arg_SLICE}" ${options} ${arg_OPTIONS}
                    COMMENT "Writing the environments of ${arg_SLICE} to ${arg_OUT_DIR}" VERBATIM)
endfunction()
