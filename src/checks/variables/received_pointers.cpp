#include "checks/variables/received_pointers.h"

#include <sys/uio.h>
#include <unistd.h>

#include "checks/variables/argument_sources.h"

namespace strictmpi::checks {
namespace {

constexpr Count kMostObjectsSearched = 4096;
// free() reads just before a block, and an index leads any distance into one.
constexpr Interval kReachOfPointer{-64, 1 << 20};

struct ReceivedObjects {
  Site site;
  Interval memory;
  const protocol::Variables* table;
  int type;
};

// The latest receives, in a ring.
constinit std::array<ReceivedObjects, 64> received_objects{};
constinit std::size_t objects_noted = 0;

// Returns whether `is_wanted` holds for the address of any pointer in the object.
bool any_pointer_in(const protocol::Variables& table, int index, Address object,
                    absl::FunctionRef<bool(Address)> is_wanted) {
  const protocol::Type& type = table.types[index];
  if (type.form == protocol::Type::Form::kPointer) return is_wanted(object);
  if (type.form == protocol::Type::Form::kArray) return any_pointer_in(table, type.element, object, is_wanted);
  return std::ranges::any_of(type.members, [&](const protocol::Type::Member& member) {
    return any_pointer_in(table, member.type, object + member.offset, is_wanted);
  });
}

// The object may have been unmapped since.
bool leads_near(Address slot, Address fault) {
  Address pointer = 0;
  const iovec to{&pointer, sizeof pointer};
  const iovec from{pointer_to(slot), sizeof pointer};
  if (process_vm_readv(getpid(), &to, 1, &from, 1, 0) != sizeof pointer || pointer < kReachOfPointer.end) return false;
  return fault - pointer >= kReachOfPointer.begin && fault - pointer < kReachOfPointer.end;
}

}  // namespace

bool note_if_receiving_pointers(const Buffer& buffer, Name name) {
  const TracedSource* source = sources_of(name).only();
  if (source == nullptr || source->views.empty() || !buffer.is_contiguous()) return false;
  const auto [table, view] = source->views.front();
  if (!any_pointer_in(*table, view->object.type, 0, [](Address /*slot*/) { return true; })) return false;
  const Interval memory{buffer.start(), buffer.start() + buffer.bytes()};
  received_objects[objects_noted++ % received_objects.size()] = {current_call().site, memory, table, view->object.type};
  return true;
}

Site receiver_of_pointer_to(Address fault) {
  for (std::size_t age = 1; age <= std::min(objects_noted, received_objects.size()); ++age) {
    const ReceivedObjects& received = received_objects[(objects_noted - age) % received_objects.size()];
    const Count bytes = received.table->types[received.type].bytes;
    const Address end = std::min(received.memory.end, received.memory.begin + kMostObjectsSearched * bytes);
    auto is_cause = [&](Address slot) { return slot < end && leads_near(slot, fault); };
    for (Address object = received.memory.begin; object < end; object += bytes) {
      if (any_pointer_in(*received.table, received.type, object, is_cause)) return received.site;
    }
  }
  return {};
}

}  // namespace strictmpi::checks
