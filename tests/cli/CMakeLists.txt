find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  tputopo_left_out("the command's tests" python3)
  return()
endif()

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(file IN LISTS modules)
  string(REGEX REPLACE "^test_|\\.py$" "" name ${file})
  add_test(NAME cli.${name} COMMAND Python3::Interpreter -B -m unittest test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(cli.${name} PROPERTIES TIMEOUT 600 SKIP_REGULAR_EXPRESSION "OK \\(skipped"
                       ENVIRONMENT "TPUTOPO=$<TARGET_FILE:tputopo_cli>;CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS}")
endforeach()

if(NOT TPUTOPO_HAS_YAML)
  set_tests_properties(cli.carriers cli.cases cli.verdicts cli.check cli.config cli.corpus cli.folders cli.options cli.references cli.scripts
                       cli.script_doubts cli.docs cli.edits cli.edit_cases cli.hosts cli.launch cli.subslices cli.targets cli.limits cli.workloads PROPERTIES DISABLED ON)
endif()
