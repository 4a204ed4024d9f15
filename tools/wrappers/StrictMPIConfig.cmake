# find_package(StrictMPI) defines the target StrictMPI::sanitize. A target that links it is built with -fsanitize=mpi, and
# is linked with StrictMPI. The flags come from the compiler wrappers, since they depend on the compiler.

function(strictmpi_ask_wrapper result language wrapper variable part)
  execute_process(
    COMMAND ${CMAKE_COMMAND} -E env ${variable}=${CMAKE_${language}_COMPILER}
      ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../../bin/${wrapper} -fsanitize=mpi --showme:${part}
    OUTPUT_VARIABLE flags OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()

function(strictmpi_add_language language wrapper variable)
  if(NOT CMAKE_${language}_COMPILER_LOADED)
    return()
  endif()
  strictmpi_ask_wrapper(compiling ${language} ${wrapper} ${variable} compile)
  strictmpi_ask_wrapper(linking ${language} ${wrapper} ${variable} link)
  string(REPLACE "," "$<COMMA>" compiling "${compiling}")
  string(REPLACE "," "$<COMMA>" linking "${linking}")
  target_compile_options(StrictMPI::sanitize INTERFACE "$<$<COMPILE_LANGUAGE:${language}>:SHELL:${compiling}>")
  # The leading flag makes CMake pass the rest on as it is, after the objects.
  target_link_libraries(StrictMPI::sanitize INTERFACE "$<$<LINK_LANGUAGE:${language}>:-g ${linking}>")
endfunction()

if(NOT TARGET StrictMPI::sanitize)
  add_library(StrictMPI::sanitize INTERFACE IMPORTED)
  strictmpi_add_language(C mpicc STRICTMPI_CC)
  strictmpi_add_language(CXX mpicxx STRICTMPI_CXX)
  strictmpi_add_language(Fortran mpifort STRICTMPI_FC)
endif()
