find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS *_test.cpp)
add_executable(unit_tests ${unit_tests})
target_include_directories(unit_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(unit_tests PRIVATE strictmpi_launcher GTest::gtest_main rapidcheck)
target_compile_options(unit_tests PRIVATE -O0)
strictmpi_unite(unit_tests)

add_executable(bad_values api/bad_values/fixture.cpp api/bad_values/tools.cpp
  ${PROJECT_BINARY_DIR}/generated/bad_values.cpp)
target_include_directories(bad_values PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(bad_values PRIVATE mpi_abi)
target_compile_options(bad_values PRIVATE -O0)
