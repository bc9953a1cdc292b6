# What the project's own programs share. None of it reaches a consumer of tputopo::tputopo.

if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  set(tputopo_warnings -Wall -Wextra -Wconversion -Wshadow -pedantic-errors $<$<BOOL:${TPUTOPO_STRICT}>:-Werror>)
endif()

function(tputopo_configure_target target)
  target_link_libraries(${target} PUBLIC tputopo::tputopo)
  target_compile_options(${target} PRIVATE ${tputopo_warnings})
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
endfunction()

function(tputopo_left_out what package)
  set(level WARNING)
  if(TPUTOPO_STRICT)
    set(level FATAL_ERROR)
  endif()
  message(${level} "tputopo: left out: ${what}. On Debian and Ubuntu, install ${package}.")
endfunction()
