// Converts Fortran's arguments for the C entry points, without validating them. This header declares everything that
// the expressions of table/fortran.toml can name. A temporary in such an expression lasts until the C function has
// returned, so its destructor can copy a result back.
#pragma once

#include <mpi.h>

#include <vector>

#include "api/c/integer_handles.h"
#include "api/fortran/strings.h"
#include "runtime/calls/fortran_call.h"

namespace strictmpi::api::fortran {

// The ierror argument is optional in mpi_f08.
inline void set_ierror(int* ierror, int code) {
  if (ierror != nullptr) *ierror = code;
}

// Announces to the C library that the thread's next call comes from Fortran, with the details that C's arguments lack.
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

// The announcement for a function that can return without entering the library, which would leave the announcement
// unconsumed. In a signal handler, such a call can also come between another call's announcement and that call's entry.
// So the earlier announcement is restored.
class LockFreeCall : public FortranCall {
 public:
  explicit LockFreeCall(EntryFrame frame) : FortranCall(frame, 0), earlier_(strictmpi_announce_fortran(this)) {}
  LockFreeCall(const LockFreeCall&) = delete;
  ~LockFreeCall() { strictmpi_announce_fortran(earlier_); }

 private:
  const FortranCall* earlier_;
};

// Whether a profiler has replaced the mpi_ function. By default the two functions are aliases, which the compiler must
// not rely on.
template <class Function>
bool is_replaced(Function* usual, Function* profiling) {
  Function* volatile const loaded = usual;
  return loaded != profiling;
}

// Records an argument that has to be an 8-byte integer, so that the checks can verify that it is one.
inline void* wide(FortranCall& call, const char* parameter, void* raw) {
  call.add({.parameter = parameter, .wide_integer = address_of(raw)});
  return raw;
}

template <class T>
T value(const void* raw) {
  if constexpr (std::is_pointer_v<T>) {
    return handle_from_int<T>(*static_cast<const int*>(raw));
  } else {
    return *static_cast<const T*>(raw);
  }
}

struct AnyPointer {
  template <class T>
  operator T*() const {
    return reinterpret_cast<T*>(address);
  }

  void* address;
};

// The following functions replace Fortran's sentinels, such as MPI_IN_PLACE, by C's.
void* location(void* raw);
MPI_Status* status(void* raw);
// MPI_STATUS_IGNORE is left as it is, for the C side to report.
MPI_Status* statuses(void* raw);
int* weights(void* raw);
int* error_codes(void* raw);
AnyPointer conversion_function(void* raw);
AnyPointer words(FortranCall& call, const char* parameter, void* raw, std::size_t length);

inline const ArrayDescriptor& descriptor(const void* raw) {
  return *static_cast<const ArrayDescriptor*>(raw);
}

ArrayDescriptor from_c_descriptor(const void* raw);
void* described_buffer(FortranCall& call, const char* parameter, const void* raw);

// A contiguous copy of a noncontiguous section, for packed data, which a blocking call needs in one piece. If
// `is_written`, the destructor copies the data back.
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

// Receives a pointer that C returns and that Fortran has no argument for.
class Discarded {
 public:
  explicit Discarded(void* /*raw*/) {}

  operator void*() { return &pointer_; }

 private:
  void* pointer_ = nullptr;
};

// An output that is a default integer in Fortran and an address in C. Fortran gets the low bits.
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

// An output string. The destructor copies the text that C has written to Fortran's string, and pads it with blanks.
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
