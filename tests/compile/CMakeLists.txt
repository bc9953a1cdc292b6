if(NOT CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  return()
endif()
if(NOT CMAKE_CXX_STANDARD)
  set(CMAKE_CXX_STANDARD 17)
endif()
set(compile ${CMAKE_CXX_COMPILER} -std=c++${CMAKE_CXX_STANDARD} -fsyntax-only -I${PROJECT_SOURCE_DIR}/include)

function(must_not_compile case message)
  add_test(NAME compile.refuses_${case} COMMAND ${compile} -DCASE_${case} ${CMAKE_CURRENT_SOURCE_DIR}/must_not_compile.cpp)
  set_tests_properties(compile.refuses_${case} PROPERTIES PASS_REGULAR_EXPRESSION "error.*${message}")
endfunction()

must_not_compile(SIZE "tputopo: this generation has no slice of that size")
must_not_compile(GENERATION "tputopo: this release does not know that TPU generation")
must_not_compile(AMBIGUOUS "tputopo: v5 is ambiguous")
must_not_compile(SHAPE "tputopo: this generation has no slice of that shape")
must_not_compile(MALFORMED "tputopo: this is not an accelerator name")
must_not_compile(FORGED_SLICE "private")
must_not_compile(TEMPORARY_RESULT "keep the plan in a variable")
must_not_compile(TEMPORARY_PLAN "deleted")
must_not_compile(TEMPORARY_HOSTS "a Job views its hosts")
must_not_compile(UNORDERED_HOSTS "hosts must be in worker order")
must_not_compile(STREAM_OF_HOSTS "a range that it can read twice")
must_not_compile(NUMBER_AS_VALUE "name and value must both be strings")
must_not_compile(TEXT_AS_CHIPS "give the numbers as a list")
must_not_compile(FAILED_RESULT "no_such_size")

add_test(NAME compile.control COMMAND ${compile} ${CMAKE_CURRENT_SOURCE_DIR}/must_not_compile.cpp)
add_test(NAME compile.large_fixed_plan COMMAND ${compile} ${CMAKE_CURRENT_SOURCE_DIR}/large_fixed_plan.cpp)

add_executable(tputopo_failed_result failed_result.cpp)
tputopo_configure_target(tputopo_failed_result)
add_test(NAME library.failed_result_aborts COMMAND tputopo_failed_result)
set_tests_properties(library.failed_result_aborts PROPERTIES PASS_REGULAR_EXPRESSION "tputopo: there is no v4-12")

# It picks its own compilers and flags, so once is enough.
find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
if(Python3_FOUND AND NOT CMAKE_CROSSCOMPILING AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  add_test(NAME compile.programs COMMAND Python3::Interpreter -B -m unittest test_programs
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(compile.programs PROPERTIES TIMEOUT 900 COST 100 SKIP_REGULAR_EXPRESSION "OK \\(skipped"
                       ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli)
endif()
