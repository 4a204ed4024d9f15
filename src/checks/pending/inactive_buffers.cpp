#include "checks/pending/inactive_buffers.h"

#include <map>

#include "checks/common/persistent.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/base/hash_tables.h"

namespace strictmpi::checks {
namespace {

struct PersistentBuffers {
  // The key is a buffer's first byte and its request, and the value is the parameter.
  std::map<std::pair<Address, const Request*>, Name> by_address;
  HashMap<const Request*, std::vector<Address>> by_request;
};

}  // namespace

void remember_if_persistent(const Request& request, std::span<const BufferUse> uses) {
  if (!is_making_persistent_request()) return;
  auto& buffers = singleton<PersistentBuffers>();
  for (const BufferUse& use : uses) {
    if (use.placement.has_finding) continue;
    buffers.by_address.try_emplace({first_byte_of(use.buffer), &request}, use.name);
    buffers.by_request[&request].push_back(first_byte_of(use.buffer));
  }
}

void forget_buffers_of(const Request& request) {
  auto& buffers = singleton<PersistentBuffers>();
  const auto own = buffers.by_request.extract(&request);
  if (!own) return;
  for (const Address first : own.mapped()) buffers.by_address.erase({first, &request});
}

void report_if_of_inactive_request(Interval memory, absl::FunctionRef<ShownCall()> releasing_call) {
  auto& by_address = singleton<PersistentBuffers>().by_address;
  auto buffer = by_address.lower_bound({memory.begin, nullptr});
  while (buffer != by_address.end() && buffer->first.first < memory.end) {
    Problem problem = problem::BufferFreedBeforeRequest{buffer->second.text()};
    problem.show(role::kFreed, releasing_call());
    problem.show(role::kMade, buffer->first.second->made());
    buffer = by_address.erase(buffer);
    report(std::move(problem));
  }
}

}  // namespace strictmpi::checks
