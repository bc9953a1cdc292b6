cmake_minimum_required(VERSION 3.21)
project(consumer CXX)

if(FROM_GIT)
  include(FetchContent)
  FetchContent_Declare(tputopo GIT_REPOSITORY ${FROM_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(tputopo)
elseif(FROM_DIRECTORY)
  add_subdirectory(${FROM_DIRECTORY} tputopo)
else()
  find_package(tputopo 0.4 REQUIRED)
endif()

add_executable(consumer main.cpp other.cpp)
target_link_libraries(consumer PRIVATE tputopo::tputopo)

if(TARGET tputopo::cli)
  tputopo_add_env_files(job_env SLICE v4-16 HOSTS a b FORMAT dotenv OPTIONS --set "GREETING=it's a b")
endif()
