# The tools mostly wait, so a quick build matters more than their speed.
if(CMAKE_BUILD_TYPE STREQUAL Release AND NOT STRICTMPI_SANITIZERS)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
    # At -Og it cannot inline xxHash, and it refuses headers that were precompiled at another level.
    add_compile_options(-O1)
    set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
  else()
    add_compile_options(-Og)
  endif()
endif()

function(add_tool name folder)
  add_executable(${name} ${name}/main.cpp)
  target_link_libraries(${name} PRIVATE strictmpi_tools)
  # Each takes from the one library only the functions that it uses.
  target_link_options(${name} PRIVATE LINKER:--gc-sections)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  strictmpi_precompile(${name})
  install(TARGETS ${name} DESTINATION ${folder})
endfunction()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS reports/html/page.css reports/html/page.js)
file(READ reports/html/page.css page_style)
file(READ reports/html/page.js page_script)
configure_file(reports/html/assets.h.in ${PROJECT_BINARY_DIR}/generated/html_assets.h @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main[.]cpp$")
add_library(strictmpi_tools STATIC ${sources} ${PROJECT_BINARY_DIR}/generated/explanations.cpp)
target_include_directories(strictmpi_tools PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(strictmpi_tools PRIVATE -ffunction-sections -fdata-sections)
target_link_libraries(strictmpi_tools
  PUBLIC strictmpi_protocol
  PRIVATE cereal::cereal nlohmann_json::nlohmann_json pugixml::pugixml tomlplusplus::tomlplusplus PkgConfig::libdw
    PkgConfig::libelf PkgConfig::zstd)
strictmpi_unite(strictmpi_tools)
strictmpi_precompile(strictmpi_tools)

add_tool(mpiexec bin)
add_executable(StrictMPI::mpiexec ALIAS mpiexec)
add_tool(monitor libexec/strictmpi)
add_tool(host-monitor libexec/strictmpi)
add_tool(strictmpi bin)
target_link_libraries(strictmpi PRIVATE CLI11::CLI11)
configure_file(mpiexec/valgrind.supp ${PROJECT_BINARY_DIR}/libexec/strictmpi/valgrind.supp COPYONLY)
install(FILES mpiexec/valgrind.supp DESTINATION libexec/strictmpi)

list(JOIN STRICTMPI_SANITIZER_FLAGS " " SANITIZER_FLAGS)

function(add_wrapper name LANGUAGE VARIABLE COMPILER)
  configure_file(wrappers/compile.in ${PROJECT_BINARY_DIR}/bin/${name} @ONLY)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/${name} DESTINATION bin)
endfunction()

add_wrapper(mpicc C STRICTMPI_CC cc)
add_wrapper(mpicxx C++ STRICTMPI_CXX c++)

function(add_alias folder alias original)
  file(CREATE_LINK ${original} ${PROJECT_BINARY_DIR}/${folder}/${alias} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/${folder}/${alias} DESTINATION ${folder})
endfunction()

add_alias(bin mpirun mpiexec)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/strictmpi/lib)
foreach(library libmpi_abi.so.1 libstrictmpi_heap.so)
  add_alias(libexec/strictmpi/lib ${library} ../../../lib/${library})
endforeach()
# Build systems look for these names too, and would find another MPI's.
add_alias(bin mpic++ mpicxx)
add_alias(bin mpiCC mpicxx)

configure_file(wrappers/StrictMPIConfig.cmake ${PROJECT_BINARY_DIR}/lib/cmake/StrictMPI/StrictMPIConfig.cmake COPYONLY)
install(FILES wrappers/StrictMPIConfig.cmake DESTINATION lib/cmake/StrictMPI)

configure_file(wrappers/strictmpi.pc.in ${PROJECT_BINARY_DIR}/lib/pkgconfig/strictmpi.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/lib/pkgconfig/strictmpi.pc DESTINATION lib/pkgconfig)
# Meson asks only for Open MPI's names.
foreach(name mpi mpi-c mpi-cxx ompi-c ompi-cxx)
  add_alias(lib/pkgconfig ${name}.pc strictmpi.pc)
endforeach()

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/man/man1)

# A page is made from its command's help, so the command has to run here.
function(add_man_page name summary)
  if(CMAKE_CROSSCOMPILING AND NOT CMAKE_SYSTEM_PROCESSOR STREQUAL CMAKE_HOST_SYSTEM_PROCESSOR)
    return()
  endif()
  set(page ${PROJECT_BINARY_DIR}/share/man/man1/${name}.1)
  add_custom_command(OUTPUT ${page}
    COMMAND ${Python3_EXECUTABLE} -B -m generator.man_page ${page} ${summary} ${PROJECT_BINARY_DIR}/bin/${name} ${ARGN}
    DEPENDS mpiexec strictmpi wrappers/compile.in generator/man_page.py
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    VERBATIM)
  add_custom_target(${name}_page ALL DEPENDS ${page})
  install(FILES ${page} DESTINATION share/man/man1)
endfunction()

add_man_page(mpicc "compile a C program for StrictMPI" --showme:help)
add_man_page(mpicxx "compile a C++ program for StrictMPI" --showme:help)
add_man_page(mpiexec "run an MPI job and report its mistakes" --help)
add_man_page(strictmpi "merge reports, take baselines and explain findings"
  --help "report --help" "baseline --help" "explain --help" "run --help")
add_alias(share/man/man1 mpirun.1 mpiexec.1)

if(STRICTMPI_FORTRAN)
  string(REGEX MATCH "^[0-9]+" FORTRAN_MAJOR_VERSION ${CMAKE_Fortran_COMPILER_VERSION})
  add_wrapper(mpifort Fortran STRICTMPI_FC gfortran)
  add_alias(bin mpif90 mpifort)
  add_alias(bin mpif77 mpifort)
  add_alias(libexec/strictmpi/lib libmpifort_abi.so.1 ../../../lib/libmpifort_abi.so.1)
  configure_file(wrappers/strictmpi-fort.pc.in ${PROJECT_BINARY_DIR}/lib/pkgconfig/strictmpi-fort.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/lib/pkgconfig/strictmpi-fort.pc DESTINATION lib/pkgconfig)
  add_alias(lib/pkgconfig mpi-fort.pc strictmpi-fort.pc)
  add_alias(lib/pkgconfig ompi-fort.pc strictmpi-fort.pc)
  add_man_page(mpifort "compile a Fortran program for StrictMPI" --showme:help)
endif()
