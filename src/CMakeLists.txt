add_library(strictmpi_runtime STATIC ${PROJECT_BINARY_DIR}/generated/catalogue.cpp)
strictmpi_layer(strictmpi_runtime runtime)
target_include_directories(strictmpi_runtime PUBLIC ${PROJECT_BINARY_DIR})
# Hashing a few words then takes no call, and the library needs no other.
target_compile_definitions(strictmpi_runtime PUBLIC XXH_INLINE_ALL)
target_link_libraries(strictmpi_runtime
  PUBLIC absl::cleanup absl::flat_hash_map absl::flat_hash_set absl::inlined_vector absl::strings PkgConfig::xxhash
  Threads::Threads
  PRIVATE llvm_unwind nlohmann_json::nlohmann_json)
# They are loaded only when a job needs them.
target_include_directories(strictmpi_runtime SYSTEM PRIVATE ${libfabric_INCLUDE_DIRS} ${pmix_INCLUDE_DIRS})
target_precompile_headers(strictmpi_runtime PRIVATE
  <absl/container/flat_hash_map.h> <absl/container/inlined_vector.h> <absl/strings/str_cat.h>
  <algorithm> <chrono> <deque> <filesystem> <functional> <map> <mutex> <optional> <span> <thread> <variant>)
# gcc 12 vectorizes loops of unknown length only at -O3, and crashes on this file if sanitizers are on as well.
if(CMAKE_BUILD_TYPE STREQUAL Release AND NOT STRICTMPI_SANITIZERS)
  set_source_files_properties(runtime/reductions/kernels.cpp PROPERTIES COMPILE_OPTIONS -O3)
endif()

add_library(strictmpi_checks STATIC)
strictmpi_layer(strictmpi_checks checks)
target_link_libraries(strictmpi_checks PUBLIC strictmpi_runtime PRIVATE nlohmann_json::nlohmann_json)
strictmpi_precompile(strictmpi_checks)

add_subdirectory(api)
add_subdirectory(interposers)
