// Shadow memory for programs built with -fsanitize=mpi. One word for each 64-byte line counts the windows and pending
// buffers there, so that the hooks can dismiss most loads and stores without taking the library's lock. In other
// programs nothing is marked.
#pragma once

#include <atomic>

#include "runtime/base/sparse_array.h"
#include "runtime/datatypes/buffer.h"

namespace strictmpi::checks {

inline std::atomic<bool> is_instrumented = false;
// Points to strictmpi_hook_is_watching, which counts the live marks. The hooks skip all accesses while the count is
// zero.
inline int* live_mark_count = nullptr;
// Points to strictmpi_hook_filter.
inline std::uint32_t* marks_by_page = nullptr;
// Counts the marks that have ever been made.
inline std::atomic<std::uint64_t> marks_made = 0;

// Each kind of mark is counted in its own bit field of the shadow word. A carry into the next field only causes an
// unnecessary trip through the slow path.
enum class Mark : std::uint32_t { kWindow = 1, kRead = 1 << 8, kWritten = 1 << 20 };

struct Marks {
  bool has_window() const { return (bits & 0xff) != 0; }
  bool has_written() const { return bits >= static_cast<std::uint32_t>(Mark::kWritten); }
  bool has_pending() const { return bits >= static_cast<std::uint32_t>(Mark::kRead); }

  std::uint32_t bits = 0;
};

// Marks a buffer's memory for the lifetime of this object.
class ShadowMark {
 public:
  ShadowMark(const Buffer& buffer, Mark mark);
  ShadowMark(const ShadowMark&) = delete;
  ~ShadowMark();

  // Returns the marks of all lines that the range touches, which includes the marks of some neighbouring bytes.
  static Marks at(Address start, Count bytes) {
    Marks marks;
    for (Address line = start >> kLineBits; line <= (start + bytes - 1) >> kLineBits; ++line) {
      if (const auto* word = lines.find(line)) marks.bits |= word->load(std::memory_order_relaxed);
    }
    return marks;
  }

 private:
  static constexpr int kLineBits = 6;
  static inline constinit SparseArray<std::atomic<std::uint32_t>> lines;

  void add_to_lines(std::uint32_t amount) const;
  void add_to_pages(std::uint32_t amount) const;

  // The buffer is empty if nothing has been marked.
  const Buffer buffer_;
  const Mark mark_;
};

}  // namespace strictmpi::checks
