# `cpack` makes a Debian package. The tree has a prefix of its own, so that it displaces nothing of the system's MPI.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME strictmpi)
set(CPACK_PACKAGING_INSTALL_PREFIX /usr/lib/strictmpi)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/PackageLinks.cmake)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_PACKAGE_CONTACT "The StrictMPI project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "MPI library that finds the mistakes in the program that uses it")
set(CPACK_PACKAGE_DESCRIPTION "It reports misuse, leaks, mismatches between ranks and deadlocks at their source
lines. Put /usr/lib/strictmpi/bin first on the PATH to use it in place of
another MPI.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gcc | c-compiler, libc6-dev | libc-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++ | c++-compiler, gfortran")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gdb, libfabric1, libpmix2, mpich | openmpi-bin | slurm-client")
include(CPack)
