# A layer is a folder of src/. Its target's include path holds only a link to that folder, so it can include
# only itself and the layers that it links to.
# Further arguments are the subfolders to compile, if not all.
function(strictmpi_layer target folder)
  set(view ${PROJECT_BINARY_DIR}/layers/${folder})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/${folder} ${view}/${folder} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${view})

  if(ARGN)
    list(TRANSFORM ARGN REPLACE "^.+$" "${PROJECT_SOURCE_DIR}/src/${folder}/\\0/*.cpp" OUTPUT_VARIABLE patterns)
    file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  else()
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${folder}/*.cpp)
  endif()
  target_sources(${target} PRIVATE ${sources})
  strictmpi_unite(${target})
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
    target_precompile_headers(${target} REUSE_FROM strictmpi_runtime)
  endforeach()
endfunction()
