// What a rank tells the monitor of its use of files, from which the monitor judges their consistency
// (tools/monitor/files/consistency.h). Only the monitor sees all the opens of one file.
#pragma once

#include <string>
#include <vector>

#include "runtime/calls/location.h"
#include "runtime/protocol/strided_interval.h"

namespace strictmpi::protocol {

// A vector clock, as far as it concerns files. Both vectors are indexed by the ranks of the job, and may be shorter.
struct FileClock {
  std::vector<Count> ticks;
  // How many inputs from outside MPI each rank had taken.
  std::vector<Count> inputs;
  // The rank may have learnt more in ways that no clock shows.
  bool is_incomplete = false;

  friend bool operator==(const FileClock&, const FileClock&) = default;
};

// A point in a rank's run.
struct FileMoment {
  // Orders the rank's own events.
  Count number = 0;
  // Another rank's event comes later if its clock has this tick.
  Count tick = 0;
  // An index into FileLog::clocks.
  int clock = 0;
};

// Some bytes that a write has put at an offset. Writes that overlap tend to have samples at the same offsets.
struct FileSample {
  // Samples are most of a log, so each takes only two words.
  Count offset : 59 = 0;
  Count bytes : 5 = 0;
  std::uint64_t value = 0;

  friend bool operator==(const FileSample&, const FileSample&) = default;
};

struct FileEvent {
  enum class Kind : std::uint8_t {
    kOpen,
    kRead,
    kWrite,
    kSync,
    kClose,
    // Logged only with --pedantic. The event has `file` and `name`, like an open.
    kDelete,
    // The event only tells what the rank knows by now.
    kProgress,
  };

  Kind kind = Kind::kProgress;
  // The same for all ranks of one collective open.
  std::uint64_t open = 0;
  // An index into all the sites that the rank has ever sent.
  int site = 0;
  FileMoment begin = {};
  FileMoment end = {};

  // For an open: the same number for all opens of one file, its name, and whether MPI_MODE_UNIQUE_OPEN is set.
  std::uint64_t file = 0;
  std::string name = {};
  bool is_unique = false;

  // For an open or a close: a hash of the file's size and the time of its last change.
  std::uint64_t version = 0;

  // For an access.
  bool is_atomic = false;
  // The call changes or asks for the file's size. Programs rely on its order alone, which every MPI honours.
  bool is_about_size = false;
  std::vector<StridedInterval> bytes = {};
  // The samples are sorted by offset.
  std::vector<FileSample> samples = {};
};

// How an access stores its numbers. Bytes and characters stand for anything, and leave the members empty.
struct FileFormat {
  std::string representation = {};
  // The basic type of all of the etype's data. Integers of one size count as alike, and so do real numbers.
  std::string etype = {};
  Count number_bytes = 0;
  bool is_real = false;
};

// A call site that uses several formats counts as one site for each.
struct FileSite {
  Location call;
  FileFormat format;
};

struct FileLog {
  std::vector<FileSite> new_sites;
  std::vector<FileClock> clocks;
  std::vector<FileEvent> events;
};

}  // namespace strictmpi::protocol
