#include "checks/happens_before/outside_inputs.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdarg>
#include <limits>

#include "checks/happens_before/forwarders.h"
#include "checks/happens_before/openmp_threads.h"
#include "checks/memory/kernel_mappings.h"
#include "runtime/clocks/logical_thread.h"
#include "runtime/windows/window.h"

namespace strictmpi::checks {
namespace {

// The C library's functions whose results can depend on what another process has done. Each takes at most six
// arguments, all in integer registers.
// clang-format off
constexpr const char* kInputFunctions[] = {
    "access", "faccessat", "euidaccess", "stat", "stat64", "lstat", "lstat64", "fstat", "fstat64", "fstatat",
    "fstatat64", "statx", "__xstat", "__xstat64", "__lxstat", "__lxstat64", "__fxstat", "__fxstat64",
    "open", "open64", "__open_2", "__open64_2", "openat", "openat64", "fopen", "fopen64", "opendir", "readdir",
    "readdir64", "readlink", "mkdir", "link", "symlink", "rename", "unlink", "remove",
    "read", "__read_chk", "pread", "pread64", "readv", "fread", "__fread_chk", "fgets", "__fgets_chk", "fgetc", "getc",
    "getchar", "getline", "getdelim", "__getdelim",
    "recv", "__recv_chk", "recvfrom", "recvmsg", "accept", "accept4", "connect", "poll", "ppoll", "select", "pselect",
    "epoll_wait", "flock", "lockf", "lockf64", "fcntl", "fcntl64", "sem_open", "sem_wait", "sem_timedwait",
    "sem_trywait", "semop", "msgrcv", "mq_receive", "sigwait", "sigwaitinfo", "sigtimedwait", "sigsuspend", "pause",
    "system", "popen", "pclose", "wait", "waitpid"};
// clang-format on

// Each variadic function is paired with its va_list counterpart.
constexpr std::pair<const char*, const char*> kScanningFunctions[] = {
    {"fscanf", "vfscanf"}, {"__isoc99_fscanf", "__isoc99_vfscanf"}, {"__isoc23_fscanf", "__isoc23_vfscanf"}};

// The shared memory of runtimes does not synchronize the program's ranks. Files under /dev are devices, apart from
// those in /dev/shm.
constexpr std::string_view kSystemMemory[] = {"strictmpi", "pmix", "__KMP_"};

void note_input() {
  if (!is_programs_call()) return;
  LogicalThread::add_outside_input();
  // The input can also come from another thread of this rank.
  note_unseen_thread_order();
}

void note_mapped_shared_memory() {
  has_mapped_shared_memory = true;
  note_shared_memory();
}

template <std::size_t kIndex>
Word forward_input(Word first, Word second, Word third, Word fourth, Word fifth, Word sixth) {
  const Word result = original<&forward_input<kIndex>>()(first, second, third, fourth, fifth, sixth);
  note_input();
  return result;
}

template <std::size_t kIndex>
int forward_scanning(FILE* file, const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  const int result = original<&forward_scanning<kIndex>, decltype(&std::vfscanf)>()(file, format, arguments);
  va_end(arguments);
  note_input();
  return result;
}

void* forward_mmap(void* address, std::size_t bytes, int protection, int flags, int file, off_t offset) {
  const bool is_shared = (flags & MAP_SHARED) != 0 && (flags & MAP_ANONYMOUS) == 0;
  if (is_shared && is_programs_call()) note_mapped_shared_memory();
  return original<&forward_mmap>()(address, bytes, protection, flags, file, offset);
}

void* forward_shmat(int segment, const void* address, int flags) {
  if (is_programs_call()) note_mapped_shared_memory();
  return original<&forward_shmat>()(segment, address, flags);
}

class InputForwarders : public Forwarders {
 public:
  InputForwarders() {
    add_inputs(std::make_index_sequence<std::size(kInputFunctions)>());
    add_scanning(std::make_index_sequence<std::size(kScanningFunctions)>());
    add<&forward_mmap>("mmap", "mmap");
    add<&forward_mmap>("mmap64", "mmap");
    add<&forward_shmat>("shmat", "shmat");
  }

 private:
  template <std::size_t... kIndices>
  void add_inputs(std::index_sequence<kIndices...> /*all*/) {
    (add<&forward_input<kIndices>>(kInputFunctions[kIndices], kInputFunctions[kIndices]), ...);
  }

  template <std::size_t... kIndices>
  void add_scanning(std::index_sequence<kIndices...> /*all*/) {
    (add<&forward_scanning<kIndices>>(kScanningFunctions[kIndices].first, kScanningFunctions[kIndices].second), ...);
  }
};

bool is_shared_with_others(const KernelMapping& mapping) {
  const std::string& file = mapping.shared_file;
  const bool is_device = file.starts_with("/dev/") && !file.starts_with("/dev/shm/");
  const bool is_systems = std::ranges::any_of(kSystemMemory, [&](auto part) { return file.find(part) != file.npos; });
  return mapping.is_writable && !file.empty() && !is_device && !is_systems;
}

bool cover_new_modules() {
  const Unlocked unlocked;
  return singleton<InputForwarders>().cover_new_modules();
}

}  // namespace

void watch_for_outside_inputs() {
  const bool was_watching = std::exchange(LogicalThread::watches_inputs, true);
  if (!cover_new_modules()) return;
  // The new modules have run unwatched so far.
  if (was_watching) note_outside_input();
  const auto mappings = read_mappings({0, std::numeric_limits<Address>::max()});
  if (mappings && std::ranges::any_of(*mappings, is_shared_with_others)) note_mapped_shared_memory();
  may_load_modules = singleton<InputForwarders>().has_seen_dlopen();
}

STRICTMPI_RARE void watch_newly_loaded_modules() {
  const ActiveCall& call = *ActiveCall::current;
  // The other calls order nothing, and some are allowed in a signal handler.
  if (!call.function().is_subject_to_thread_level || call.is_interrupting()) return;
  if (singleton<InputForwarders>().has_new_modules()) watch_for_outside_inputs();
}

}  // namespace strictmpi::checks
