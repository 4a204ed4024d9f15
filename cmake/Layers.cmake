# A layer is a part of src/ that is built as one target. Its include path holds only links to its own folders, so it can
# include only itself and the layers that it links to.
function(strictmpi_expose target path)
  set(link ${PROJECT_BINARY_DIR}/layers/${target}/${path})
  cmake_path(GET link PARENT_PATH parent)
  file(MAKE_DIRECTORY ${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/${path} ${link} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${PROJECT_BINARY_DIR}/layers/${target})
endfunction()

# Further arguments are folders of src/, whose files are compiled.
function(strictmpi_compile_folders target)
  list(TRANSFORM ARGN REPLACE "^.+$" "${PROJECT_SOURCE_DIR}/src/\\0/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  target_sources(${target} PRIVATE ${sources})
  strictmpi_unite(${target})
endfunction()

# Further arguments are the layer's folders within src/TOP, from the lowest up. Each may include only those before it.
function(strictmpi_layer target top)
  list(TRANSFORM ARGN PREPEND ${top}/ OUTPUT_VARIABLE folders)
  foreach(folder IN LISTS folders)
    strictmpi_expose(${target} ${folder})
  endforeach()
  strictmpi_compile_folders(${target} ${folders})
  set_property(GLOBAL APPEND PROPERTY STRICTMPI_FOLDER_ORDER ${folders})
  add_dependencies(${target} check_includes)
endfunction()

# The files of a layer are compiled as one, so no include path could keep its folders apart. A script does.
function(strictmpi_check_includes)
  get_property(order GLOBAL PROPERTY STRICTMPI_FOLDER_ORDER)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/runtime/* ${PROJECT_SOURCE_DIR}/src/checks/*)
  set(script ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake)
  add_custom_command(OUTPUT includes.checked
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/src "-DORDER=${order}" -P ${script}
    COMMAND ${CMAKE_COMMAND} -E touch includes.checked
    DEPENDS ${files} ${script}
    COMMENT "Checking that no include goes up"
    VERBATIM)
  add_custom_target(check_includes DEPENDS includes.checked)
endfunction()

# The files of a target instantiate the same templates, so compiling them as one takes a fraction of the time.
function(strictmpi_unite target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${STRICTMPI_UNITY} UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# Parsing the standard library is most of the time that a file takes.
function(strictmpi_precompile)
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE -fPIC)
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
    target_precompile_headers(${target} REUSE_FROM strictmpi_protocol)
  endforeach()
endfunction()
