cmake_minimum_required(VERSION 3.25)
project(StrictMPI VERSION 0.1.0 LANGUAGES CXX)

option(STRICTMPI_TESTS "Build the tests" OFF)
option(STRICTMPI_FORTRAN "Build mpifort and the modules, which needs gfortran" ON)
option(STRICTMPI_WERROR "Treat warnings as errors" OFF)
option(STRICTMPI_UNITY "Compile the files of a target as one" ON)
set(STRICTMPI_SANITIZERS "" CACHE STRING "Sanitizers for the library, the tools and the wrappers: address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# Lines are enough to follow a stack through the library, and full debug information doubles the time of a build.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -g1 -DNDEBUG")

if(STRICTMPI_FORTRAN)
  enable_language(Fortran)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${STRICTMPI_WERROR})
add_compile_options(-Wall -Wextra)
add_compile_definitions(STRICTMPI_VERSION="${PROJECT_VERSION}")
add_link_options(LINKER:--as-needed)

if(STRICTMPI_SANITIZERS)
  set(STRICTMPI_SANITIZER_FLAGS -fsanitize=${STRICTMPI_SANITIZERS} -fno-sanitize-recover=all)
  # ThreadSanitizer warns that it learns nothing from fences. Ours are for other processes, which it does not see.
  add_compile_options(${STRICTMPI_SANITIZER_FLAGS} -Og -Wno-tsan)
  add_link_options(${STRICTMPI_SANITIZER_FLAGS})
endif()

include(cmake/Dependencies.cmake)
include(cmake/Generator.cmake)
include(cmake/Layers.cmake)

add_subdirectory(src)
add_subdirectory(tools)
install(FILES README.md LICENSE DESTINATION share/doc/strictmpi)
install(DIRECTORY docs DESTINATION share/doc/strictmpi)
include(cmake/Package.cmake)
if(STRICTMPI_TESTS)
  add_subdirectory(tests)
endif()
