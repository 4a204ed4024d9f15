# The sources of a folder, apart from a program's main.
function(add_tool_library target folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main[.]cpp$")
  add_library(${target} STATIC ${sources})
  target_include_directories(${target} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  strictmpi_unite(${target})
  strictmpi_precompile(${target})
endfunction()

function(add_tool name folder library)
  add_executable(${name} ${name}/main.cpp)
  target_link_libraries(${name} PRIVATE ${library})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  strictmpi_precompile(${name})
  install(TARGETS ${name} DESTINATION ${folder})
endfunction()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS reports/html/page.css reports/html/page.js)
file(READ reports/html/page.css page_style)
file(READ reports/html/page.js page_script)
configure_file(reports/html/assets.h.in ${PROJECT_BINARY_DIR}/generated/html_assets.h @ONLY)

add_tool_library(strictmpi_reports reports)
target_sources(strictmpi_reports PRIVATE ${PROJECT_BINARY_DIR}/generated/explanations.cpp)
target_link_libraries(strictmpi_reports
  PUBLIC strictmpi_checks absl::flat_hash_set absl::str_format
  PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml)

add_tool_library(strictmpi_suppressions suppressions)
target_link_libraries(strictmpi_suppressions PUBLIC strictmpi_reports PRIVATE tomlplusplus::tomlplusplus)

add_tool_library(strictmpi_monitor monitor)
target_link_libraries(strictmpi_monitor PUBLIC strictmpi_suppressions PRIVATE PkgConfig::libdw)

add_tool_library(strictmpi_launcher mpiexec)
target_link_libraries(strictmpi_launcher PUBLIC strictmpi_monitor PRIVATE PkgConfig::libdw)
add_tool(mpiexec bin strictmpi_launcher)
add_tool(monitor libexec/strictmpi strictmpi_launcher)
configure_file(mpiexec/valgrind.supp ${PROJECT_BINARY_DIR}/libexec/strictmpi/valgrind.supp COPYONLY)
install(FILES mpiexec/valgrind.supp DESTINATION libexec/strictmpi)

add_tool_library(strictmpi_cluster cluster)
target_link_libraries(strictmpi_cluster PUBLIC strictmpi_launcher PRIVATE nlohmann_json::nlohmann_json)
add_tool(host-monitor libexec/strictmpi strictmpi_cluster)

add_tool_library(strictmpi_commands strictmpi)
target_link_libraries(strictmpi_commands PUBLIC strictmpi_launcher CLI11::CLI11)
add_tool(strictmpi bin strictmpi_commands)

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

configure_file(wrappers/strictmpi.pc.in ${PROJECT_BINARY_DIR}/lib/pkgconfig/strictmpi.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/lib/pkgconfig/strictmpi.pc DESTINATION lib/pkgconfig)
# Meson asks only for Open MPI's names.
foreach(name mpi mpi-c mpi-cxx ompi-c ompi-cxx)
  add_alias(lib/pkgconfig ${name}.pc strictmpi.pc)
endforeach()

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/man/man1)

function(add_man_page name summary)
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
