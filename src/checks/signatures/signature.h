// Represents, hashes and compares MPI type signatures without expanding them. The fast path compares only hashes
// (Pattern). When those differ, Differences finds the first differing element by bisection.
#pragma once

#include <optional>
#include <string>

#include "runtime/datatypes/layout.h"

namespace strictmpi::checks {

// The basic types of a datatype, in order, in a form that can be sent to another rank. A signature is no larger than
// the arguments of the datatype's constructors.
struct Signature {
  // Consecutive copies of one part. `part` is an index into basic_types(), or basic_types().size() plus an index into
  // `lists`.
  struct Run {
    int part;
    Count copies;
  };

  static Signature of(const Layout& layout);

  // Describes the first `bytes` bytes of a buffer of this type, as in "4 x MPI_INT".
  std::string describe(Count bytes) const;

  // Each list refers only to earlier lists. The last list is the whole signature.
  std::vector<std::vector<Run>> lists;
  // The name of the basic type of all the data, if there is one. Types from MPI_Type_create_f90 calls differ only here.
  std::string unit = {};
};

// A hash of a buffer's signature that is the same for any count, and for all datatypes that repeat the same sequence.
// So two buffers with equal patterns match over the length of the shorter.
using Pattern = std::uint32_t;
inline constexpr int kPatternBits = 31;

Pattern compute_pattern(const Layout& layout);

inline Pattern pattern_of(const Layout& layout) {
  if (layout.observer_cache == 0) layout.observer_cache = compute_pattern(layout);
  return layout.observer_cache;
}

struct Difference {
  // The kinds are in order of increasing severity: the types differ only in name, one is MPI_BYTE, or they differ in
  // representation.
  enum class Kind { kName, kByte, kType };

  Kind kind;
  Count element;
  Count offset;
  // The names of the two basic types.
  std::string sent;
  std::string received;
};

// The first differences between arbitrarily long buffers of two datatypes. Neither datatype may be empty.
class Differences {
 public:
  Differences(const Signature& sent, const Signature& received);

  // Returns the difference to report if `bytes` bytes are transferred. A difference in representation takes precedence.
  std::optional<Difference> within(Count bytes) const;

 private:
  std::optional<Difference> in_name_;
  std::optional<Difference> in_representation_;
};

}  // namespace strictmpi::checks
