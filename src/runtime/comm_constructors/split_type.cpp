#include "runtime/comm_constructors/split_type.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <sched.h>

#include <algorithm>
#include <fstream>

#include "runtime/collectives/movement.h"
#include "runtime/comm_constructors/creation.h"
#include "runtime/communicators/session.h"
#include "runtime/state/job.h"

namespace strictmpi {
namespace {

constexpr const char* kResourceKey = "mpi_hw_resource_type";
constexpr const char* kResourceScheme = "hwloc://";

struct Resource {
  // The name is hwloc's, since programs ask for resources by those names.
  const char* name;
  // The file in a processor's sysfs directory that lists the processors which share the resource with it. The pointer
  // is null if all processors share the resource.
  const char* sharers;
};

// The resources are listed from the largest to the smallest.
constexpr Resource kResources[] = {{"Machine", nullptr},
                                   {"Package", "topology/package_cpus_list"},
                                   {"L3Cache", "cache/index3/shared_cpu_list"},
                                   {"L2Cache", "cache/index2/shared_cpu_list"},
                                   {"Core", "topology/core_cpus_list"}};

// Combines a color with the host's number, so that equal colors on different hosts differ.
Count on_own_host(Count color) {
  return color == kUndefined ? kUndefined : Count{own_slot().host} << 32 | color;
}

// Returns a color for the instance of the resource that this process is confined to, or kUndefined if there is no such
// instance. An instance is identified by its lowest processor.
Count own_instance(const Resource& resource) {
  if (resource.sharers == nullptr) return on_own_host(0);
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return kUndefined;
  Count instance = kUndefined;
  for (int processor = 0; processor < CPU_SETSIZE; ++processor) {
    if (!CPU_ISSET(processor, &allowed)) continue;
    Count lowest = 0;
    std::ifstream file(absl::StrCat("/sys/devices/system/cpu/cpu", processor, "/", resource.sharers));
    if (!(file >> lowest) || (instance != kUndefined && lowest != instance)) return kUndefined;
    instance = lowest;
  }
  return on_own_host(instance);
}

bool names(const std::string& text, const char* resource) {
  return absl::EqualsIgnoreCase(text, resource) ||
         absl::EqualsIgnoreCase(text, absl::StrCat(kResourceScheme, resource));
}

// Only the processes of one job can share memory.
Count color_by_memory() {
  return on_own_host(job().self.job);
}

Count guided_color(const Hints& hints) {
  const std::string asked = hints.get(kResourceKey).value_or("");
  if (asked == "mpi_shared_memory") return color_by_memory();
  for (const Resource& resource : kResources) {
    if (names(asked, resource.name)) return own_instance(resource);
  }
  return kUndefined;
}

// Only a session has process sets.
Count color_by_process_set(const Comm& parent, const std::string& name) {
  const std::optional<Members> set = parent.session != kWorldModel ? find_process_set(name) : std::nullopt;
  return set ? static_cast<Count>(set->digest() >> 1) : kUndefined;
}

// Returns the largest resource of which the processes do not all have the same instance, or null. The call is
// collective.
const Resource* dividing_resource(const CollectiveArguments& arguments, bool takes_part) {
  for (const Resource& resource : kResources) {
    Counts instances = allgather_values(takes_part ? own_instance(resource) : kUndefined, arguments);
    if (std::ranges::adjacent_find(instances, std::not_equal_to()) != instances.end()) return &resource;
  }
  return nullptr;
}

}  // namespace

Ref<Comm> comm_split_type(Comm& parent, SplitType type, int key, Info* info) {
  const Hints hints = info != nullptr ? info->hints : Hints();
  const CollectiveArguments arguments{
      .comm = parent, .setting = {"split_type", type == SplitType::kUndefined ? kUndefined : static_cast<int>(type)}};
  const std::vector<SplitType> types = allgather_values(type, arguments);
  const bool is_any_unguided = std::ranges::count(types, SplitType::kHardwareUnguided) > 0;
  const Resource* dividing =
      is_any_unguided ? dividing_resource({parent}, type == SplitType::kHardwareUnguided) : nullptr;
  const std::optional<std::string> process_set = hints.get("mpi_pset_name");

  Count color = kUndefined;
  if (type == SplitType::kShared) color = color_by_memory();
  if (type == SplitType::kHardwareGuided) color = guided_color(hints);
  if (type == SplitType::kResourceGuided)
    color = process_set ? color_by_process_set(parent, *process_set) : guided_color(hints);
  if (type == SplitType::kHardwareUnguided && dividing != nullptr) color = own_instance(*dividing);

  Ref<Comm> child = comm_split({parent}, color, key);
  if (child) child->hints.update_from(hints);
  if (!child || dividing == nullptr) return child;
  const std::string resource = absl::StrCat(kResourceScheme, dividing->name);
  child->hints.set(kResourceKey, resource);
  if (info != nullptr && !info->is_predefined()) info->hints.set(kResourceKey, resource);
  return child;
}

Hints describe_hardware() {
  Hints hints;
  for (const Resource& resource : kResources) {
    hints.set(absl::StrCat(kResourceScheme, resource.name), own_instance(resource) != kUndefined ? "true" : "false");
  }
  return hints;
}

}  // namespace strictmpi
