# find_package(anyn) gives the targets anyn::anyn and anyn::anyn_static.
include("${CMAKE_CURRENT_LIST_DIR}/anyn-targets.cmake")
