set(generated ${PROJECT_BINARY_DIR}/generated)
configure_file(include/strictmpi.h ${PROJECT_BINARY_DIR}/include/strictmpi.h COPYONLY)
install(DIRECTORY ${PROJECT_BINARY_DIR}/include/ DESTINATION include)

# Further arguments are the subfolders that it is made of. The first has the list of its exports.
function(add_abi_library target abi first_folder)
  set(folders ${first_folder} ${ARGN})
  list(TRANSFORM folders PREPEND api/)
  strictmpi_expose(${target} api)
  strictmpi_compile_folders(${target} ${folders})
  target_include_directories(${target} PRIVATE ${abi} ${generated}/${abi} include)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/${first_folder}/exports.map)
  # nodelete: the library's exit handler and service thread must survive a dlclose.
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports},--exclude-libs,ALL,-z,nodelete,-z,defs)
  # The system's C++ library would be loaded ahead of a newer one that the program needs.
  # Its unused parts are dropped, since they would need a newer C library than ours do.
  target_link_options(${target} PRIVATE $<$<BOOL:${STRICTMPI_STATIC_CXX}>:-static-libstdc++> LINKER:--gc-sections)
  target_compile_definitions(${target} PRIVATE $<$<BOOL:${STRICTMPI_STATIC_CXX}>:STRICTMPI_STATIC_CXX>)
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
  if(STRICTMPI_UNITY)
    strictmpi_precompile(${target})
  else()
    target_precompile_headers(${target} PRIVATE <api/c/vocabulary.h>)
  endif()
endfunction()

# It is a library of its own so that its common blocks are bound when the program's Fortran code is loaded, which under
# Python can be later than the C library.
function(add_fortran_library target abi c_library)
  add_library(${target} SHARED ${generated}/${abi}/fortran.cpp)
  add_abi_library(${target} ${abi} fortran ${abi}/fortran)
  target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/layers/strictmpi_protocol)
  target_link_libraries(${target} PRIVATE ${c_library})
endfunction()

add_c_library(mpi_abi standard)
target_include_directories(mpi_abi INTERFACE ${PROJECT_BINARY_DIR}/include)
set_target_properties(mpi_abi PROPERTIES SOVERSION 1)

# What a project links if it builds StrictMPI with FetchContent. The flags are those of the wrappers.
add_library(strictmpi_mpi INTERFACE)
target_link_libraries(strictmpi_mpi INTERFACE mpi_abi)
target_compile_options(strictmpi_mpi INTERFACE -g -fno-optimize-sibling-calls)
add_library(StrictMPI::mpi ALIAS strictmpi_mpi)

# A prebuilt program cannot load a library that has sanitizers.
if(NOT STRICTMPI_SANITIZERS)
  add_c_library(strictmpi_mpich mpich)
  add_fortran_library(strictmpi_mpichfort mpich strictmpi_mpich)

  add_c_library(strictmpi_openmpi openmpi)
  target_sources(strictmpi_openmpi PRIVATE ${generated}/openmpi/predefined_objects.cpp)
  add_fortran_library(strictmpi_openmpifort openmpi strictmpi_openmpi)
  target_sources(strictmpi_openmpifort PRIVATE ${generated}/openmpi/module_symbols.cpp)
  if(STRICTMPI_FORTRAN)
    add_library(strictmpi_openmpi_types OBJECT ${generated}/openmpi/type_modules.f90)
    set_target_properties(strictmpi_openmpi_types PROPERTIES Fortran_MODULE_DIRECTORY ${generated}/openmpi)
    target_sources(strictmpi_openmpifort PRIVATE $<TARGET_OBJECTS:strictmpi_openmpi_types>)
  endif()
endif()

if(STRICTMPI_FORTRAN)
  add_library(strictmpi_modules OBJECT ${generated}/modules.f90)
  target_compile_options(strictmpi_modules PRIVATE -ffree-line-length-none -Wno-c-binding-type)
  set_target_properties(strictmpi_modules PROPERTIES Fortran_MODULE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
  # mpifort compiles the modules again for another gfortran.
  configure_file(${generated}/modules.f90 ${PROJECT_BINARY_DIR}/share/strictmpi/modules.f90 COPYONLY)
  add_fortran_library(mpifort_abi standard mpi_abi)
  target_sources(mpifort_abi PRIVATE $<TARGET_OBJECTS:strictmpi_modules>)
  set_target_properties(mpifort_abi PROPERTIES SOVERSION 1)
endif()
