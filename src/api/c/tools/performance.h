// The performance variables of MPI_T, which expose the engine's Counters, with their sessions and handles.
#pragma once

#include "api/c/tools/interface.h"
#include "runtime/state/counters.h"

namespace strictmpi::api {

struct CounterVariable {
  const char* name;
  std::uint64_t Counters::*counter;
  const char* description;
};

inline constexpr CounterVariable kCounters[] = {
    {"messages_sent", &Counters::messages_sent, "Point-to-point messages that were sent."},
    {"bytes_sent", &Counters::bytes_sent, "The bytes of those."},
    {"messages_received", &Counters::messages_received, "Point-to-point messages that receives have matched."},
    {"bytes_received", &Counters::bytes_received, "The bytes of those."},
    {"messages_unexpected", &Counters::messages_unexpected, "Messages that arrived before their receives."},
    {"sends_released", &Counters::sends_released, "Standard sends that completed before they were matched."},
    {"file_bytes_read", &Counters::file_bytes_read, "Bytes read from files."},
    {"file_bytes_written", &Counters::file_bytes_written, "Bytes written to files."},
    {"errors", &Counters::errors, "Occurrences of errors that this process has found."},
    {"warnings", &Counters::warnings, "The same for warnings."},
};

Count index_of_counter(std::string_view name, int variable_class);

// A handle's value begins at 0, and follows the counter only while the handle is started.
class PerformanceHandle : public ToolObject {
 public:
  static constexpr const char* kTypeName = "MPI_T_pvar_handle";
  static constexpr int kError = MPI_T_ERR_INVALID_HANDLE;

  explicit PerformanceHandle(const CounterVariable& variable) : counter_(counters.*variable.counter) {}

  void start();
  void stop();
  void reset() { set(0); }
  void read(void* to) const;
  void write(const void* from);

 private:
  std::uint64_t value() const { return before_start_ + (at_start_ ? counter_ - *at_start_ : 0); }
  void set(std::uint64_t value);

  const std::uint64_t& counter_;
  std::uint64_t before_start_ = 0;
  std::optional<std::uint64_t> at_start_;
};

using PerformanceHandles = std::vector<Ref<PerformanceHandle>>;

class PerformanceSession : public ToolObject {
 public:
  static constexpr const char* kTypeName = "MPI_T_pvar_session";
  static constexpr int kError = MPI_T_ERR_INVALID_SESSION;

  Ref<ToolObject> add(const CounterVariable& variable);
  void free(PerformanceHandle& handle);
  void free_with_handles();

  PerformanceHandle& handle(MPI_T_pvar_handle raw, Name name) const;
  // Returns what handle() does, or all the session's handles for MPI_T_PVAR_ALL_HANDLES.
  PerformanceHandles handles(MPI_T_pvar_handle raw, Name name) const;

 private:
  PerformanceHandles handles_;
};

}  // namespace strictmpi::api
