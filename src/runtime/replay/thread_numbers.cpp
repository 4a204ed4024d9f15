#include "runtime/replay/thread_numbers.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "runtime/base/hash_tables.h"
#include "runtime/base/no_destructor.h"
#include "runtime/base/system_calls.h"
#include "runtime/state/job.h"

namespace strictmpi {
namespace {

namespace fs = std::filesystem;

struct ThreadNumbers {
  HashMap<pid_t, protocol::Stream> by_id;
  Count given = 0;
};

// Returns the ids of the live threads, oldest first. Ids rise, and wrap around to below that of the process.
std::vector<pid_t> live_threads() {
  std::vector<pid_t> ids{kernel_thread_id()};
  std::error_code error;
  for (fs::directory_iterator entry("/proc/self/task", error); entry != fs::directory_iterator();
       entry.increment(error))
    ids.push_back(std::stoi(entry->path().filename()));
  std::ranges::sort(ids, {}, [process = getpid()](pid_t id) { return std::pair(id < process, id); });
  return ids;
}

protocol::Stream number_new_threads() {
  if (this_thread_tag() == job().main_thread) return 0;
  auto& numbers = singleton<ThreadNumbers>();
  HashMap<pid_t, protocol::Stream> live;
  for (const pid_t id : live_threads()) {
    const auto known = numbers.by_id.find(id);
    if (known != numbers.by_id.end()) {
      live.insert(*known);
    } else if (!live.contains(id)) {
      live[id] = 1 + numbers.given++ % (protocol::kTurnStream - 1);
    }
  }
  numbers.by_id = std::move(live);
  return numbers.by_id.at(kernel_thread_id());
}

}  // namespace

protocol::Stream number_of_this_thread() {
  [[gnu::tls_model("initial-exec")]] static constinit thread_local std::optional<protocol::Stream> number;
  if (!number) number = number_new_threads();
  return *number;
}

}  // namespace strictmpi
