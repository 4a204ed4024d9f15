# Usage: cmake -DROOT=src -DORDER="runtime/base;..." -P CheckIncludes.cmake
# Fails if a file of src/runtime or src/checks lies in no folder of the order, or includes one that comes later.
cmake_minimum_required(VERSION 3.25)

file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/runtime/*.h ${ROOT}/runtime/*.cpp ${ROOT}/checks/*.h ${ROOT}/checks/*.cpp)
foreach(file IN LISTS files)
  cmake_path(GET file PARENT_PATH folder)
  list(FIND ORDER ${folder} level)
  if(level EQUAL -1)
    message(SEND_ERROR "${file} lies in ${folder}, which has no place in the order in src/CMakeLists.txt")
    continue()
  endif()

  file(STRINGS ${ROOT}/${file} lines REGEX "^ *# *include *(\"|<runtime/|<checks/)")
  foreach(line IN LISTS lines)
    string(REGEX REPLACE "^[^\"<]*[\"<]([^\">]*).*" "\\1" header "${line}")
    cmake_path(GET header PARENT_PATH included_folder)
    # The catalogue includes runtime/errors. The other generated headers include nothing.
    if(header STREQUAL generated/catalogue.h)
      set(included_folder runtime/errors)
    elseif(included_folder STREQUAL generated)
      continue()
    endif()
    list(FIND ORDER "${included_folder}" included_level)
    if(included_level EQUAL -1 OR included_level GREATER level)
      message(SEND_ERROR "${file} may not include ${header}: see the order of folders in src/CMakeLists.txt")
    endif()
  endforeach()
endforeach()
