find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS *_test.cpp)
add_executable(unit_tests ${unit_tests})
target_include_directories(unit_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(unit_tests PRIVATE strictmpi_tools strictmpi_checks GTest::gtest_main rapidcheck)
target_compile_options(unit_tests PRIVATE -O0)
strictmpi_unite(unit_tests)

function(add_bad_values target abi library)
  add_executable(${target} api/bad_values/fixture.cpp api/bad_values/tools.cpp
    ${PROJECT_BINARY_DIR}/generated/bad_values.cpp)
  target_include_directories(${target} BEFORE PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/generated/${abi}
    ${PROJECT_BINARY_DIR}/include)
  target_link_libraries(${target} PRIVATE ${library})
  target_compile_options(${target} PRIVATE -O0 -g1)
endfunction()

add_bad_values(bad_values standard mpi_abi)
if(TARGET strictmpi_openmpi)
  add_bad_values(bad_values_openmpi openmpi strictmpi_openmpi)
endif()
