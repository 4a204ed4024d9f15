#pragma once

// Everything that the expressions of table/fortran.toml can name. A temporary lasts until the C function has returned.

#include <mpi.h>

#include <vector>

#include "api/c/words.h"
#include "api/fortran/strings.h"
#include "runtime/calls/fortran_call.h"

namespace strictmpi::api::fortran {

// It is optional in mpi_f08.
inline void set_ierror(int* ierror, int code) {
  if (ierror != nullptr) *ierror = code;
}

class AnnouncedCall : public FortranCall {
 public:
  explicit AnnouncedCall(EntryFrame frame, int* ierror = nullptr, int arguments = 0)
      : FortranCall(frame, arguments), ierror_(ierror) {
    strictmpi_announce_fortran(this);
  }

  void finish(int code) const {
    if (!lacks_ierror) set_ierror(ierror_, code);
  }

 private:
  int* ierror_;
};

// One is an alias of the other, which the compiler must not rely on.
template <class Function>
bool is_replaced(Function* usual, Function* profiling) {
  Function* volatile const loaded = usual;
  return loaded != profiling;
}

inline void* wide(FortranCall& call, const char* parameter, void* raw) {
  call.add({.parameter = parameter, .wide_integer = address_of(raw)});
  return raw;
}

template <class T>
T value(const void* raw) {
  return from_word<T>(*static_cast<const std::conditional_t<std::is_pointer_v<T>, int, T>*>(raw));
}

struct AnyPointer {
  template <class T>
  operator T*() const {
    return reinterpret_cast<T*>(address);
  }

  void* address;
};

// These put C's special values in the place of Fortran's.
void* location(void* raw);
MPI_Status* status(void* raw);
int* weights(void* raw);
int* error_codes(void* raw);
AnyPointer conversion_function(void* raw);
AnyPointer words(FortranCall& call, const char* parameter, void* raw, std::size_t length);

inline const ArrayDescriptor& descriptor(const void* raw) {
  return *static_cast<const ArrayDescriptor*>(raw);
}

ArrayDescriptor from_c_descriptor(const void* raw);
void* described_buffer(FortranCall& call, const char* parameter, const void* raw);

// For packed data, which a blocking call needs in one piece.
class GatheredBuffer {
 public:
  GatheredBuffer(FortranCall& call, const char* parameter, const void* raw, bool is_written);
  GatheredBuffer(const GatheredBuffer&) = delete;
  ~GatheredBuffer();

  operator void*() const { return address_; }

 private:
  const ArrayDescriptor& section_;
  bool is_written_;
  std::vector<std::byte> copy_;
  void* address_;
};

class Discarded {
 public:
  explicit Discarded(void* /*raw*/) {}

  operator void*() { return &pointer_; }

 private:
  void* pointer_ = nullptr;
};

// A default integer, where C writes an address. It gets the low bits.
class NarrowOut {
 public:
  explicit NarrowOut(void* raw) : narrow_(*static_cast<int*>(raw)), wide_(narrow_) {}
  NarrowOut(const NarrowOut&) = delete;
  ~NarrowOut() { narrow_ = static_cast<int>(wide_); }

  operator MPI_Aint*() { return &wide_; }

 private:
  int& narrow_;
  MPI_Aint wide_;
};

class TextOut {
 public:
  TextOut(FortranCall& call, const char* parameter, void* raw, std::size_t length);
  TextOut(const TextOut&) = delete;
  ~TextOut();

  operator char*() { return terminated_.data(); }

 private:
  std::span<char> characters_;
  std::vector<char> terminated_;
};

}  // namespace strictmpi::api::fortran
