# What `cmake --install` installs, and the .deb of the same files. None of them names the prefix, so
# an installed tree can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

add_custom_target(installable ALL)
add_dependencies(installable anyn anyn_static anyn_cli)

install(TARGETS anyn_cli)
install(TARGETS anyn anyn_static EXPORT anyn INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ../include/ TYPE INCLUDE PATTERN mpi.h EXCLUDE)
install(DIRECTORY ../docs TYPE DOC)
install(FILES ../README.md ../CHANGELOG.md ../LICENSE TYPE DOC)

set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/anyn)
install(EXPORT anyn NAMESPACE anyn:: FILE anyn-targets.cmake DESTINATION ${cmake_folder})
write_basic_package_version_file(anyn-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES anyn-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/anyn-config-version.cmake
  DESTINATION ${cmake_folder})

file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(anyn.pc.in anyn.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/anyn.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# A cluster's MPI is its own, so these are a component that the .deb leaves out.
if(TARGET anyn_mpi)
  add_dependencies(installable anyn_mpi anyn_mpi_cli)
  configure_file(anyn-mpi.pc.in anyn-mpi.pc @ONLY)
  install(TARGETS anyn_mpi_cli COMPONENT mpi)
  install(TARGETS anyn_mpi EXPORT anyn-mpi COMPONENT mpi)
  install(EXPORT anyn-mpi NAMESPACE anyn:: FILE anyn-mpi-targets.cmake DESTINATION ${cmake_folder}
    COMPONENT mpi)
  install(FILES ../include/anyn/mpi.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/anyn COMPONENT mpi)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/anyn-mpi.pc
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT mpi)
endif()

install(FILES completion.bash RENAME anyn
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES completion.zsh RENAME _anyn DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)

# The program writes its own man page, so it must be able to run here.
if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT anyn.1 COMMAND anyn_cli --manual > anyn.1 DEPENDS anyn_cli VERBATIM)
  add_custom_target(manual DEPENDS anyn.1)
  add_dependencies(installable manual)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/anyn.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} anyn Unspecified /)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The anyn authors")
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/DebianLayout.cmake)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "Min, max and exact sums, comparisons, primes and launch geometry, with the same\nbits on every device. This has the command line, the C library and its headers.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
# dpkg-shlibdeps cannot see the libraries that are loaded on first use.
get_property(loaded GLOBAL PROPERTY ANYN_LOADED_FILES)
list(TRANSFORM loaded PREPEND */${CMAKE_LIBRARY_ARCHITECTURE}/)
execute_process(COMMAND dpkg-query --search ${loaded} OUTPUT_VARIABLE owners ERROR_QUIET)
string(REGEX REPLACE ":[^\n]*\n" ", " owners "${owners}")
string(REGEX REPLACE ", $" "" CPACK_DEBIAN_PACKAGE_DEPENDS "${owners}")
if(ANYN_HAS_CUDA)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS libcuda1)
endif()
include(CPack)
