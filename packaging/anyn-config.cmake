# find_package(anyn) gives the targets anyn::anyn and anyn::anyn_static.
include("${CMAKE_CURRENT_LIST_DIR}/anyn-targets.cmake")

# With COMPONENTS mpi, it also gives anyn::anyn_mpi.
if("mpi" IN_LIST anyn_FIND_COMPONENTS)
  include(CMakeFindDependencyMacro)
  find_dependency(MPI COMPONENTS C)
  include("${CMAKE_CURRENT_LIST_DIR}/anyn-mpi-targets.cmake" OPTIONAL RESULT_VARIABLE anyn_mpi_FOUND)
  if(anyn_FIND_REQUIRED_mpi AND NOT anyn_mpi_FOUND)
    set(anyn_FOUND FALSE)
    set(anyn_NOT_FOUND_MESSAGE "This anyn was installed without MPI")
  endif()
endif()
