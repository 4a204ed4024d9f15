// The C library is not instrumented, so these wrappers report the loads and stores of the functions that copy, set or
// compare memory.

#include <cstring>

#include "interposers/hooks/wrap.h"

using std::size_t;
using enum strictmpi::hooks::Touch;

#define WRAP_COPY(name)                                         \
  WRAP(name, void*, void* to, const void* from, size_t bytes) { \
    STRICTMPI_TOUCH(from, bytes, kLoad);                        \
    STRICTMPI_TOUCH(to, bytes, kStore);                         \
    return REAL(name)(to, from, bytes);                         \
  }

WRAP_COPY(memcpy)
WRAP_COPY(memmove)
WRAP_COPY(mempcpy)

WRAP(memset, void*, void* to, int value, size_t bytes) {
  STRICTMPI_TOUCH(to, bytes, kStore);
  return REAL(memset)(to, value, bytes);
}

WRAP(bzero, void, void* to, size_t bytes) {
  STRICTMPI_TOUCH(to, bytes, kStore);
  REAL(bzero)(to, bytes);
}

WRAP(memcmp, int, const void* one, const void* other, size_t bytes) {
  STRICTMPI_TOUCH(one, bytes, kLoad);
  STRICTMPI_TOUCH(other, bytes, kLoad);
  return REAL(memcmp)(one, other, bytes);
}

WRAP(strlen, size_t, const char* text) {
  const size_t length = REAL(strlen)(text);
  STRICTMPI_TOUCH(text, length + 1, kLoad);
  return length;
}

WRAP(strcmp, int, const char* one, const char* other) {
  size_t common = 0;
  while (one[common] != '\0' && one[common] == other[common]) ++common;
  STRICTMPI_TOUCH(one, common + 1, kLoad);
  STRICTMPI_TOUCH(other, common + 1, kLoad);
  return REAL(strcmp)(one, other);
}

WRAP(strcpy, char*, char* to, const char* from) {
  const size_t bytes = REAL(strlen)(from) + 1;
  STRICTMPI_TOUCH(from, bytes, kLoad);
  STRICTMPI_TOUCH(to, bytes, kStore);
  return REAL(strcpy)(to, from);
}

WRAP(strcat, char*, char* to, const char* from) {
  const size_t bytes = REAL(strlen)(from) + 1;
  STRICTMPI_TOUCH(from, bytes, kLoad);
  STRICTMPI_TOUCH(to + REAL(strlen)(to), bytes, kStore);
  return REAL(strcat)(to, from);
}

WRAP(strncpy, char*, char* to, const char* from, size_t bytes) {
  STRICTMPI_TOUCH(from, strnlen(from, bytes), kLoad);
  STRICTMPI_TOUCH(to, bytes, kStore);
  return REAL(strncpy)(to, from, bytes);
}

// clang 16 and later call these in place of the functions that they name.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" [[gnu::alias("__wrap_memcpy")]] void* __tsan_memcpy(void* to, const void* from, size_t bytes);
extern "C" [[gnu::alias("__wrap_memmove")]] void* __tsan_memmove(void* to, const void* from, size_t bytes);
extern "C" [[gnu::alias("__wrap_memset")]] void* __tsan_memset(void* to, int value, size_t bytes);
// NOLINTEND(bugprone-reserved-identifier)
