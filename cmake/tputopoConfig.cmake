include("${CMAKE_CURRENT_LIST_DIR}/tputopoTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/tputopoEnvFiles.cmake")
