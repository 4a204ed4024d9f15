find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
find_package(Threads REQUIRED)
find_package(absl REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(cereal REQUIRED)
find_package(CLI11 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw)
pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
# Only clusters need these two.
pkg_check_modules(libfabric libfabric)
pkg_check_modules(pmix pmix)

# A rank should not need Abseil's shared libraries, which another toolchain cannot find, or has in another version.
cmake_path(SET abseil_folder NORMALIZE ${absl_DIR}/../..)
file(GLOB abseil_archives ${abseil_folder}/libabsl_*.a)
# Debian's hash tables are not position-independent. runtime/base/abseil_tables.cpp makes up for that in version 12.
include(CheckLinkerFlag)
check_linker_flag(CXX "-shared;-Wl,--whole-archive,${abseil_folder}/libabsl_raw_hash_set.a,--no-whole-archive"
  STRICTMPI_ABSEIL_IS_PIC)
if(abseil_archives AND (STRICTMPI_ABSEIL_IS_PIC OR absl_VERSION VERSION_EQUAL 20220623))
  set(STRICTMPI_STATIC_CXX ON)
endif()
add_library(strictmpi_abseil INTERFACE IMPORTED)
target_compile_definitions(strictmpi_abseil INTERFACE NDEBUG)
if(STRICTMPI_STATIC_CXX)
  list(JOIN abseil_archives "," abseil_archives)
  target_link_libraries(strictmpi_abseil INTERFACE absl::config "$<LINK_GROUP:RESCAN,${abseil_archives}>")
else()
  message(NOTICE "Abseil cannot be linked statically here, so ranks will load it, and the system's C++ library. "
    "For programs that need a newer C++ library, such as conda's, use StrictMPI's archive.")
  target_link_libraries(strictmpi_abseil INTERFACE absl::flat_hash_map absl::node_hash_map absl::str_format)
endif()

# LLVM's libunwind. Its shared library would replace libgcc's unwinder and crash pthread_exit, so it is linked
# statically, and after libgcc_s.
file(GLOB llvm_folders /usr/lib/llvm-* /usr/lib64/llvm-unwind)
find_library(LLVM_UNWIND_LIBRARY libunwind.a HINTS ${llvm_folders} PATH_SUFFIXES lib REQUIRED)
find_path(LLVM_UNWIND_HEADERS __libunwind_config.h PATH_SUFFIXES libunwind llvm-libunwind REQUIRED)
add_library(llvm_unwind INTERFACE IMPORTED)
target_link_libraries(llvm_unwind INTERFACE gcc_s ${LLVM_UNWIND_LIBRARY} ${CMAKE_DL_LIBS} Threads::Threads)
target_include_directories(llvm_unwind INTERFACE ${LLVM_UNWIND_HEADERS})
