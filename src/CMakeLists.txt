# The folders of each layer are listed from the lowest up, and so are the layers. No include may go up.

# gcc packs pairs of fields into vector registers, which only lengthens the path of a message.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-tree-slp-vectorize>)

# What ranks and the tools share: options, findings, the messages to the monitor, shared memory and the network.
add_library(strictmpi_protocol STATIC ${PROJECT_BINARY_DIR}/generated/catalogue.cpp)
strictmpi_layer(strictmpi_protocol runtime base config calls errors protocol network transport launchers)
target_include_directories(strictmpi_protocol PUBLIC ${PROJECT_BINARY_DIR})
# Hashing a few words then takes no call, and the library needs no other.
target_compile_definitions(strictmpi_protocol PUBLIC XXH_INLINE_ALL)
target_link_libraries(strictmpi_protocol
  PUBLIC strictmpi_abseil PkgConfig::xxhash Threads::Threads
  PRIVATE cereal::cereal llvm_unwind)
# libfabric and PMIx are loaded only when a job needs them.
target_include_directories(strictmpi_protocol SYSTEM PRIVATE ${libfabric_INCLUDE_DIRS} ${pmix_INCLUDE_DIRS})
target_compile_definitions(strictmpi_protocol PUBLIC
  STRICTMPI_HAS_LIBFABRIC=$<BOOL:${libfabric_FOUND}> STRICTMPI_HAS_PMIX=$<BOOL:${pmix_FOUND}>)
target_precompile_headers(strictmpi_protocol PRIVATE
  <absl/container/inlined_vector.h> <runtime/base/hash_tables.h>
  <absl/functional/function_ref.h> <absl/strings/str_cat.h> <absl/strings/str_join.h>
  <absl/strings/str_split.h> <algorithm> <chrono> <deque> <filesystem> <fstream> <functional> <list> <map> <mutex>
  <optional> <set> <span> <sstream> <thread> <variant>
  <generated/catalogue.h> <runtime/config/options.h> <runtime/protocol/monitor_protocol.h>
  <runtime/transport/job_memory.h>)

add_library(strictmpi_engine STATIC)
strictmpi_layer(strictmpi_engine runtime
  state clocks objects groups datatypes reductions progress buffering scheduler replay requests communicators p2p
  collectives comm_constructors topologies windows files processes lifecycle)
target_link_libraries(strictmpi_engine PUBLIC strictmpi_protocol)
# gcc 12 vectorizes loops of unknown length only at -O3, and crashes on this file if sanitizers are on as well.
if(CMAKE_BUILD_TYPE STREQUAL Release AND NOT STRICTMPI_SANITIZERS)
  set_source_files_properties(runtime/reductions/kernels.cpp PROPERTIES COMPILE_OPTIONS "-O3;-ftree-slp-vectorize")
endif()

add_library(strictmpi_checks STATIC)
strictmpi_layer(strictmpi_checks checks
  reports common signatures lifetimes intervals memory variables placement packing happens_before races pending
  instrumented arguments crashes threads state plans files windows messages collectives hangs reductions observer)
target_link_libraries(strictmpi_checks PUBLIC strictmpi_engine PRIVATE cereal::cereal)

strictmpi_precompile(strictmpi_engine strictmpi_checks)
strictmpi_check_includes()

add_subdirectory(api)
add_subdirectory(interposers)
