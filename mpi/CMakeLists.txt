# Only these two targets link MPI.
add_library(anyn_mpi SHARED ballot.c collectives.c)
target_link_libraries(anyn_mpi PUBLIC anyn MPI::MPI_C PRIVATE anyn_settings)
set_target_properties(anyn_mpi PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} INSTALL_RPATH $ORIGIN)

add_executable(anyn_mpi_cli main.c alarm.c cores.c exchange.c meeting.c world.c)
target_link_libraries(anyn_mpi_cli PRIVATE anyn_commands MPI::MPI_C)
set_target_properties(anyn_mpi_cli PROPERTIES OUTPUT_NAME anyn-mpi)
