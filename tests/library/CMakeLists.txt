find_package(Catch2 QUIET)
if(NOT Catch2_FOUND)
  tputopo_left_out("the library's tests" catch2)
  return()
endif()
find_package(Threads REQUIRED)

# Compiling Catch2 2's main ourselves works with every standard library; Debian's archive of it does not.
add_library(tputopo_catch_main OBJECT main.cpp)
target_compile_features(tputopo_catch_main PUBLIC cxx_std_17)
target_compile_definitions(tputopo_catch_main PUBLIC TPUTOPO_CATCH_MAJOR=${Catch2_VERSION_MAJOR})
target_link_libraries(tputopo_catch_main PUBLIC Catch2::Catch2)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(tputopo_tests ${sources})
tputopo_configure_target(tputopo_tests)
target_link_libraries(tputopo_tests PRIVATE tputopo_catch_main Threads::Threads)
target_compile_definitions(tputopo_tests PRIVATE TPUTOPO_TEST_DATA="${PROJECT_SOURCE_DIR}/tests/data")
set_target_properties(tputopo_tests PROPERTIES UNITY_BUILD "${TPUTOPO_UNITY_BUILD}" UNITY_BUILD_BATCH_SIZE 0
                                               RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  # Optimising the assertions takes far longer than running them.
  target_compile_options(tputopo_catch_main PUBLIC -O0)
endif()

foreach(source IN LISTS sources)
  get_filename_component(file ${source} NAME_WE)
  add_test(NAME library.${file} COMMAND tputopo_tests --filenames-as-tags --warn NoAssertions "[#${file}]~[exhaustive]")
  set_tests_properties(library.${file} PROPERTIES FAIL_REGULAR_EXPRESSION "No tests ran"
                       ENVIRONMENT ASAN_OPTIONS=detect_stack_use_after_return=1)
endforeach()
# It takes seconds here and minutes under a sanitizer, so it is a test of its own.
add_test(NAME exhaustive COMMAND tputopo_tests --warn NoAssertions "[exhaustive]")
set_tests_properties(exhaustive PROPERTIES FAIL_REGULAR_EXPRESSION "No tests ran")
