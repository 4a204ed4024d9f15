#include "checks/threads/single_level.h"

#include <filesystem>
#include <fstream>

#include "checks/happens_before/forwarders.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/base/own_threads.h"
#include "runtime/state/job.h"

namespace strictmpi::checks {
namespace {

std::atomic<bool> has_started_thread = false;

int forward_thread_creation(pthread_t* thread, const pthread_attr_t* attributes, void* (*run)(void*), void* argument) {
  if (is_programs_call()) has_started_thread = true;
  return original<&forward_thread_creation>()(thread, attributes, run, argument);
}

struct ThreadForwarders : Forwarders {
  ThreadForwarders() { add<&forward_thread_creation>("pthread_create", "pthread_create"); }
};

// The forwarder misses the pools of OpenMP, and of libraries that start threads as they are loaded.
int live_threads_of_program() {
  int threads = 0;
  std::error_code error;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", error)) {
    std::string name;
    if (std::getline(std::ifstream(task.path() / "comm"), name) && name != kOwnThreadName) ++threads;
  }
  return threads;
}

}  // namespace

void watch_for_new_threads() {
  const Unlocked unlocked;
  singleton<ThreadForwarders>().cover_new_modules();
}

void had_one_thread_if_single() {
  if (job().thread_level != ThreadLevel::kSingle || job().open_sessions > 0) return;
  if (!has_started_thread && live_threads_of_program() <= 1) return;
  Problem problem = problem::ThreadSingle{};
  problem.blame(job().initialized_by);
  report(std::move(problem));
}

}  // namespace strictmpi::checks
