// A run's choices, and the file that --record writes and --replay reads. docs/exploring.md describes the format.
#pragma once

#include "runtime/base/descriptor.h"
#include "runtime/protocol/choices.h"

namespace strictmpi::monitor {

struct Recording {
  protocol::Choices& of(int rank);
  Count size() const;

  // The size of MPI_COMM_WORLD. Spawned ranks can have choices too.
  int ranks = 0;
  protocol::Policies policies = {};
  Clock::duration duration = {};
  std::vector<protocol::Choices> by_rank = {};
};

// Throws UsageError, with the reason why the file cannot serve a job of this many ranks.
Recording read_recording(const std::string& path, int ranks);

// The file is a valid recording after each call, so it survives the monitor. All functions throw std::system_error.
class RecordingWriter {
 public:
  RecordingWriter(const std::string& path, int ranks, protocol::Policies policies);

  void append(int rank, std::string_view choices);
  // Makes what has been appended count.
  void commit(Clock::duration duration);

 private:
  void write_at(Count offset, std::string_view bytes) const;

  std::string failure_;
  Descriptor file_;
  int ranks_;
  protocol::Policies policies_;
  Count length_;
};

void write_recording(const std::string& path, const Recording& recording);

// Returns words such as "a probe".
std::string name_of(protocol::ChoiceKind kind);

}  // namespace strictmpi::monitor
