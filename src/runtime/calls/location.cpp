#include "runtime/calls/location.h"

#include "generated/roles.h"
#include "runtime/calls/modules.h"
#include "runtime/config/launch.h"

namespace strictmpi {
CodeAddress locate(Address address) {
  return CodeAddress::of(pin(address));
}

Location locate(const Call& call, const char* role) {
  Location location(role, {job_rank()}, call.describe());
  for (const PinnedAddress code : pinned_addresses(call.site.stack)) location.stack.push_back(CodeAddress::of(code));
  return location;
}

Location locate(const CallHistory::Entry& entry) {
  Location location(role::kDefault, {job_rank()}, entry.function->name, {locate(entry.return_address)});
  location.messages.assign(entry.last_messages().begin(), entry.last_messages().end());
  return location;
}

std::vector<Location> locate_last_calls(int first_age) {
  std::vector<Location> calls;
  for (int age = first_age; age < call_history.size(); ++age) calls.push_back(locate(call_history.latest(age)));
  return calls;
}

}  // namespace strictmpi
