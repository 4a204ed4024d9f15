cmake_minimum_required(VERSION 3.25)
project(StrictMPI VERSION 0.1.0 LANGUAGES CXX)

option(STRICTMPI_TESTS "Build the tests" OFF)
option(STRICTMPI_FORTRAN "Build mpifort and the modules, which needs gfortran" ON)
option(STRICTMPI_WERROR "Treat warnings as errors" OFF)
option(STRICTMPI_UNITY "Compile the files of a target as one" ON)
set(STRICTMPI_SANITIZERS "" CACHE STRING "Sanitizers for the library, the tools and the wrappers: address,undefined")

if(NOT PROJECT_IS_TOP_LEVEL)
  # As part of another project, StrictMPI leaves the build type alone, and stays out of that project's installation.
  add_compile_options($<$<CONFIG:>:-O2>)
  install(CODE "return()")
elseif(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# Reports show none of the library's own frames, so it needs no debug information, which would slow the build.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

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
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  # These guess wrongly about references to cached values, and about the unused parts of Abseil's and its own containers.
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wno-dangling-reference;-Wno-maybe-uninitialized>")
endif()
# clang warns of libstdc++ 12's own stable_sort, and of the 16-byte atomics that the hooks have to pass on.
add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-deprecated-declarations;-Wno-atomic-alignment>")
# gcc collects its garbage less often, which takes about 1 GB for each compiler and saves a tenth of the time.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=1000000>)
# gcc folds the identical destructors of different containers, and then warns of their bounds.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-ipa-icf>)
add_compile_definitions(STRICTMPI_VERSION="${PROJECT_VERSION}")
add_link_options(LINKER:--as-needed)

if(STRICTMPI_SANITIZERS)
  set(STRICTMPI_SANITIZER_FLAGS -fsanitize=${STRICTMPI_SANITIZERS} -fno-sanitize-recover=all)
  # ThreadSanitizer warns that it learns nothing from fences. Ours are for other processes, which it does not see.
  add_compile_options(${STRICTMPI_SANITIZER_FLAGS} -Og -g1 -Wno-tsan)
  # AddressSanitizer finds nearly all that these would, and they take much of the compiler's time.
  add_compile_options(-fno-sanitize=null,object-size,pointer-overflow,vptr)
  # With calls instead of inline checks, gcc takes a quarter less time.
  add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=asan-instrumentation-with-call-threshold=0>)
  add_compile_definitions(XXH_NO_INLINE_HINTS=1)
  add_link_options(${STRICTMPI_SANITIZER_FLAGS})
endif()

include(cmake/Dependencies.cmake)
include(cmake/Generator.cmake)
include(cmake/Layers.cmake)

add_subdirectory(src)
add_subdirectory(tools)
install(FILES README.md LICENSE DESTINATION share/doc/strictmpi)
install(DIRECTORY docs DESTINATION share/doc/strictmpi)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Package.cmake)
endif()
if(STRICTMPI_TESTS)
  add_subdirectory(tests)
endif()
