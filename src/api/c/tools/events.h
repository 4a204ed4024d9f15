// The events of MPI_T, which are this process's findings. Each entry of the catalogue is a type of event, and all types
// have the same source and elements. Events are queued as they occur, and their callbacks run as an MPI call returns.
#pragma once

#include <deque>
#include "api/c/tools/interface.h"
#include "generated/catalogue.h"

namespace strictmpi::api {

inline constexpr const char* kEventSource = "checks";
inline constexpr const char* kEventSourceDescription = "The checks that run in this process.";
inline constexpr Count kTicksPerSecond = std::nano::den;

Count event_time();

// `count` holds the capacity of the arrays on entry, and the number of elements on return.
void describe_elements(MPI_Datatype* types, MPI_Aint* displacements, int* count);
MPI_T_enum element_names();

class EventInstance : public ToolObject {
 public:
  static constexpr const char* kTypeName = "MPI_T_event_instance";
  static constexpr int kError = MPI_T_ERR_INVALID_HANDLE;
  static constexpr int kElements = 2;

  EventInstance(const Problem& problem, bool is_error);

  const CatalogueEntry* const entry;
  const std::array<int, kElements> elements;
  const Count time = event_time();
};

class Registration : public ToolObject {
 public:
  static constexpr const char* kTypeName = "MPI_T_event_registration";
  static constexpr int kError = MPI_T_ERR_INVALID_HANDLE;

  explicit Registration(const CatalogueEntry& entry);

  // A null function removes the callback for this level of safety.
  void set_callback(MPI_T_cb_safety safety, MPI_T_event_cb_function* function, void* state);
  void free(MPI_T_event_free_cb_function* function, void* state);

  // Queues the event for delivery, or counts it as dropped if too many are waiting.
  void add(const Ref<EventInstance>& event);
  void deliver();

  MPI_T_event_dropped_cb_function* on_dropped = nullptr;
  // The hints are only stored; none has an effect.
  Hints hints;

 private:
  struct Callback {
    MPI_T_event_cb_function* function;
    void* state;
  };

  const CatalogueEntry& entry_;
  std::map<MPI_T_cb_safety, Callback> callbacks_;
  std::deque<Ref<EventInstance>> waiting_;
  Count dropped_ = 0;
};

}  // namespace strictmpi::api
