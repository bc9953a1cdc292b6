# tputopo_add_env_files builds this where there is no tputopo command.
cmake_minimum_required(VERSION 3.21)
project(tputopo_env_files CXX)

add_executable(tputopo_cli main.cpp)
target_compile_features(tputopo_cli PRIVATE cxx_std_17)
target_include_directories(tputopo_cli PRIVATE ${TPUTOPO_INCLUDE_DIR})
set_target_properties(tputopo_cli PROPERTIES OUTPUT_NAME tputopo)
