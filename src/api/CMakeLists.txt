set(generated ${PROJECT_BINARY_DIR}/generated)
configure_file(include/strictmpi.h ${PROJECT_BINARY_DIR}/include/strictmpi.h COPYONLY)
install(DIRECTORY ${PROJECT_BINARY_DIR}/include/ DESTINATION include)

# Further arguments are the subfolders that it is made of. The first has the list of its exports.
function(add_abi_library target abi first_folder)
  strictmpi_layer(${target} api ${first_folder} ${ARGN})
  target_include_directories(${target} PRIVATE ${abi} ${generated}/${abi} include)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/${first_folder}/exports.map)
  # nodelete: the library's exit handler and service thread must survive a dlclose.
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports},--exclude-libs,ALL,-z,nodelete,-z,defs)
  # As a filter, the heap tracker comes just ahead of the library in every program's search for malloc.
  target_link_options(${target} PRIVATE LINKER:--auxiliary=libstrictmpi_heap.so)
  set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN
    LINK_DEPENDS ${exports} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  install(TARGETS ${target} DESTINATION lib)
endfunction()

function(add_c_library target abi)
  file(GLOB entry_points CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/table/chapters table/chapters/*.toml)
  list(TRANSFORM entry_points REPLACE "^(.+)[.]toml$" "${generated}/${abi}/chapters/\\1.cpp")
  add_library(${target} SHARED ${entry_points})
  add_abi_library(${target} ${abi} c c/tools ${abi})
  target_link_libraries(${target} PRIVATE strictmpi_checks)
  if(NOT STRICTMPI_UNITY)
    target_precompile_headers(${target} PRIVATE <api/c/vocabulary.h>)
  endif()
endfunction()

# It is a library of its own so that its common blocks are bound when the program's Fortran code is loaded, which under
# Python can be later than the C library.
function(add_fortran_library target abi c_library)
  add_library(${target} SHARED ${generated}/${abi}/fortran.cpp)
  add_abi_library(${target} ${abi} fortran ${abi}/fortran)
  target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/layers/runtime)
  target_link_libraries(${target} PRIVATE ${c_library})
endfunction()

add_c_library(mpi_abi standard)
target_include_directories(mpi_abi INTERFACE ${PROJECT_BINARY_DIR}/include)
set_target_properties(mpi_abi PROPERTIES SOVERSION 1)

# A prebuilt program cannot load a library that has sanitizers.
if(NOT STRICTMPI_SANITIZERS)
  add_c_library(strictmpi_mpich mpich)
  add_fortran_library(strictmpi_mpichfort mpich strictmpi_mpich)
endif()

if(STRICTMPI_FORTRAN)
  add_library(strictmpi_modules OBJECT ${generated}/modules.f90)
  target_compile_options(strictmpi_modules PRIVATE -ffree-line-length-none -Wno-c-binding-type)
  set_target_properties(strictmpi_modules PROPERTIES Fortran_MODULE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
  add_fortran_library(mpifort_abi standard mpi_abi)
  target_sources(mpifort_abi PRIVATE $<TARGET_OBJECTS:strictmpi_modules>)
  set_target_properties(mpifort_abi PROPERTIES SOVERSION 1)
endif()
