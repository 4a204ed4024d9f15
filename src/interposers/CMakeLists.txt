# These run as part of the program, under none of the build's sanitizers, and need no C++ library.
function(add_interposer target kind folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${target} ${kind} ${sources} ${ARGN})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_options(${target} PRIVATE -O2 -fno-sanitize=all -fno-exceptions)
  set_target_properties(${target} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  install(TARGETS ${target} DESTINATION lib)
  add_dependencies(mpi_abi ${target})
endfunction()

add_interposer(strictmpi_heap SHARED heap ../runtime/calls/saved_words.cpp)
target_compile_options(strictmpi_heap PRIVATE -fno-threadsafe-statics -foptimize-sibling-calls)
strictmpi_unite(strictmpi_heap)
target_link_libraries(strictmpi_heap PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)
target_link_options(strictmpi_heap PRIVATE -fno-sanitize=all LINKER:--exclude-libs,ALL,-z,nodelete,-z,defs,-z,now)

add_interposer(strictmpi_new SHARED new)
target_link_libraries(strictmpi_new PRIVATE ${CMAKE_DL_LIBS})
target_link_options(strictmpi_new PRIVATE -fno-sanitize=all LINKER:--as-needed,-z,defs)

add_interposer(strictmpi_redirect SHARED redirect)
target_compile_options(strictmpi_redirect PRIVATE
  -fno-builtin -fno-stack-protector -fno-threadsafe-statics -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS)
target_link_options(strictmpi_redirect PRIVATE -fno-sanitize=all -nostdlib LINKER:-z,defs,-Bsymbolic)

# A program takes from an archive only the files that it needs, and calls them directly.
add_interposer(strictmpi_hooks STATIC hooks)
# The symbolizer knows the hooks' frames by their source files.
target_compile_options(strictmpi_hooks PRIVATE -g1 -fno-builtin -falign-functions=32)

file(GLOB hook_sources hooks/*.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${hook_sources})
set(wrap_flags "")
foreach(source IN LISTS hook_sources)
  file(STRINGS ${source} wrappers REGEX "^WRAP")
  list(TRANSFORM wrappers REPLACE "^WRAP[A-Z_]*\\(([A-Za-z_]+).*" "-Wl,--wrap=\\1\n")
  string(APPEND wrap_flags ${wrappers})
endforeach()
set(hook_files ${PROJECT_BINARY_DIR}/share/strictmpi)
file(CONFIGURE OUTPUT ${hook_files}/hooks.ldflags CONTENT ${wrap_flags})
configure_file(hooks/hooks.specs ${hook_files}/hooks.specs COPYONLY)
configure_file(hooks/clang_hooks.h ${hook_files}/clang_hooks.h COPYONLY)
install(DIRECTORY ${hook_files} DESTINATION share)
