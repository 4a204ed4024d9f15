// The object behind an MPI_File handle, and the calls of MPI-IO other than reads and writes. Each rank opens the file
// itself. The shared file pointer lies in a window on the first rank and is updated by RMA; that window's communicator
// also serves the file's collectives.
#pragma once

#include "runtime/base/hash_tables.h"
#include "runtime/files/view.h"
#include "runtime/reductions/kernels.h"
#include "runtime/requests/request.h"
#include "runtime/windows/window.h"

namespace strictmpi {

enum AccessMode : unsigned {
  kReadOnly = 1,
  kReadWrite = 2,
  kWriteOnly = 4,
  kCreate = 8,
  kExclusive = 16,
  kDeleteOnClose = 32,
  kUniqueOpen = 64,
  kSequential = 128,
  kAppend = 256,
};

enum class Whence { kStart, kCurrent, kEnd };

// The engine's value for MPI_DISPLACEMENT_CURRENT.
inline constexpr Count kCurrentDisplacement = INT64_MIN;

class File : public ErrorTarget {
 public:
  static constexpr Kind kKind = Kind::kFile;

  File(Comm& parent, std::string_view file_name, unsigned mode);

  Comm& comm() const { return *window_->comm; }
  bool has_mode(AccessMode flag) const { return (mode & flag) != 0; }
  // The first function is for the program, which can learn from the size what other ranks have done.
  Count size() const;
  Count current_size() const;
  // Returns the inode number, which is the same on all hosts. Returns 0 for FUSE, which may make up different numbers
  // on each host.
  std::uint64_t inode() const;

  // Returns the previous value of the shared pointer.
  Count advance_shared_pointer(Count etypes) const;
  void set_shared_pointer(Count position) const;

  // A stream cannot seek, so its ranks access it in the order of their positions.
  void await_stream_at(Count position) const;
  void advance_stream(Count etypes) const { update(kStreamPosition, etypes, Builtin::kSum); }

  // Refuses the call for a system call that has set errno to `error`, if that is not 0.
  void throw_if_failed(int error) const;

  const unsigned mode;
  // The path is absolute, since the program can change its working directory.
  const std::string path;
  Descriptor descriptor;
  Hints hints;
  View view;
  Site view_set_at;
  // All ranks have the same view.
  bool is_view_common = true;
  // The individual file pointer, in etypes.
  Count pointer = 0;
  // The file has been opened with MPI_MODE_SEQUENTIAL, and is a pipe, a socket or a terminal.
  bool is_stream = false;
  bool is_atomic = false;
  bool is_written = false;
  // The reads and writes that the program has not completed.
  HashSet<const Request*> accesses;
  // The access that a split collective has begun.
  Ref<Request> split;
  const void* split_thread = nullptr;
  const void* split_buffer = nullptr;

 private:
  enum SharedPosition { kSharedPointer, kStreamPosition, kSharedPositions };

  // Applies `op` to the shared position atomically, and returns the previous value.
  Count update(SharedPosition which, Count operand, Builtin op) const;

  // The window exposes these positions. Only those of the first rank are used.
  std::array<Count, kSharedPositions> shared_positions_{};
  const Ref<Window> window_;
};

// Returns the object for MPI_FILE_NULL. Its error handler gets the errors that have no file, and new files inherit it.
ErrorTarget& file_null();

Ref<File> file_open(Comm& comm, std::string_view name, unsigned mode, const Hints& hints);
void file_close(File& file);
// Returns the absolute path that a file's name stands for.
std::string path_of(std::string_view name);
// See File::inode().
std::uint64_t inode_of(const Descriptor& descriptor);

void file_delete(std::string_view name);

// The remaining functions are collective, apart from file_position().

void file_set_size(File& file, Count size);
void file_preallocate(File& file, Count size);
void file_set_view(File& file, View view);
void file_set_atomicity(File& file, bool is_atomic);
void file_sync(File& file);
void file_seek_shared(File& file, Count offset, Whence whence);

// Returns the position that a seek from `current` leads to. Refuses a position before the start of the view.
Count file_position(const File& file, Count current, Count offset, Whence whence);

}  // namespace strictmpi
