#include "api/c/tools/events.h"

#include <absl/cleanup/cleanup.h>

#include "api/c/callbacks.h"
#include "checks/reports/reporter.h"
#include "checks/threads/rules.h"

namespace strictmpi::api {
namespace {

constexpr std::size_t kMaxPendingEvents = 1024;

std::vector<Ref<Registration>> registrations() {
  std::vector<Ref<Registration>> all;
  for (Object* object : handle_table(Kind::kTool).objects()) {
    auto* registration = dynamic_cast<Registration*>(object);
    if (registration != nullptr && registration->is_held()) all.emplace_back(registration);
  }
  return all;
}

// Any of the program's threads can deliver events, one thread at a time.
MPI_T_cb_safety required_safety() {
  return checks::threads_call_freely() ? MPI_T_CB_REQUIRE_THREAD_SAFE : MPI_T_CB_REQUIRE_NONE;
}

template <class Function>
void call_at_level(MPI_T_cb_safety safety, Function* function, auto... arguments) {
  const bool is_restricted = safety != MPI_T_CB_REQUIRE_NONE;
  checks::checks_each_call |= is_restricted;
  const bool was_restricted = std::exchange(checks::is_in_restricted_callback, is_restricted);
  const absl::Cleanup restore = [&] { checks::is_in_restricted_callback = was_restricted; };
  call_program(function, arguments...);
}

void deliver_all() {
  static bool is_delivering = false;
  // A callback can call MPI_T, which would enter this function again.
  if (std::exchange(is_delivering, true)) return;
  const absl::Cleanup done = [] { is_delivering = false; };
  deliver_events = nullptr;
  for (const Ref<Registration>& registration : registrations()) registration->deliver();
}

void note_finding(const Problem& problem, bool is_error) {
  const auto event = make_ref<EventInstance>(problem, is_error);
  for (const Ref<Registration>& registration : registrations()) registration->add(event);
  deliver_events = deliver_all;
}

}  // namespace

Count event_time() {
  return std::chrono::nanoseconds(RealClock::now().time_since_epoch()).count();
}

void describe_elements(MPI_Datatype* types, MPI_Aint* displacements, int* count) {
  if (count == nullptr) return;
  if (types != nullptr) check_room(types, std::max(*count, 0), "array_of_datatypes");
  if (displacements != nullptr) check_room(displacements, std::max(*count, 0), "array_of_displacements");
  for (int index = 0; index < std::min(*count, EventInstance::kElements); ++index) {
    if (types != nullptr) types[index] = MPI_INT;
    if (displacements != nullptr) displacements[index] = index * MPI_Aint{sizeof(int)};
  }
  *count = EventInstance::kElements;
}

MPI_T_enum element_names() {
  return enumeration("finding", {"error_class", "is_error"});
}

EventInstance::EventInstance(const Problem& problem, bool is_error)
    : entry(problem.entry), elements{class_to_abi(problem.error_class), is_error} {}

Registration::Registration(const CatalogueEntry& entry) : entry_(entry) {
  checks::finding_listener = note_finding;
}

void Registration::set_callback(MPI_T_cb_safety safety, MPI_T_event_cb_function* function, void* state) {
  callbacks_.erase(safety);
  if (function != nullptr) callbacks_[safety] = {function, state};
}

void Registration::free(MPI_T_event_free_cb_function* function, void* state) {
  const TemporaryHandle temporary_handle(*this);
  release();
  const MPI_T_cb_safety safety = required_safety();
  if (function != nullptr) call_at_level(safety, function, handle_of<MPI_T_event_registration>(*this), safety, state);
}

void Registration::add(const Ref<EventInstance>& event) {
  if (event->entry != &entry_ || callbacks_.empty()) return;
  if (waiting_.size() < kMaxPendingEvents) return waiting_.push_back(event);
  ++dropped_;
}

void Registration::deliver() {
  const auto handle = handle_of<MPI_T_event_registration>(*this);
  const MPI_T_cb_safety safety = required_safety();
  for (const Ref<EventInstance>& event : std::exchange(waiting_, {})) {
    const auto callback = callbacks_.lower_bound(safety);
    if (callback == callbacks_.end() || !is_held()) {
      ++dropped_;
      continue;
    }
    const TemporaryHandle temporary_handle(*event);
    call_at_level(safety, callback->second.function, handle_of<MPI_T_event_instance>(*event), handle, safety,
                  callback->second.state);
  }
  if (dropped_ == 0 || on_dropped == nullptr || !is_held()) return;
  void* state = callbacks_.empty() ? nullptr : callbacks_.rbegin()->second.state;
  call_at_level(safety, on_dropped, std::exchange(dropped_, 0), handle, 0, safety, state);
}

}  // namespace strictmpi::api
