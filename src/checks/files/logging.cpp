#include "checks/files/logging.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <filesystem>

#include "checks/common/pedantic.h"
#include "checks/files/footprint.h"
#include "runtime/base/hash_tables.h"
#include "runtime/base/no_destructor.h"
#include "runtime/clocks/logical_thread.h"
#include "runtime/errors/unchecked.h"
#include "runtime/state/job.h"
#include "runtime/state/monitor_link.h"
#include "runtime/windows/window.h"

namespace strictmpi::checks {
namespace {

using protocol::FileEvent;

// The log is sent once it has about this many intervals, samples and entries of clocks. The monitor takes a rank's
// core while it works through a log, so that has to be over before the other ranks stop spinning.
constexpr std::size_t kFileLogWeight = 1 << 9;

// A FileMoment whose clock has no index yet, since the log may be sent while an access is pending.
struct OwnMoment {
  Count number;
  Count tick;
  VectorClock clock;
};

struct StartedAccess {
  FileEvent event;
  OwnMoment begin;
  const Function* function;
};

// The parts of a protocol::FileFormat. Each is null if the data is untyped in that respect.
struct Format {
  const Representation* representation = nullptr;
  const Basic* etype = nullptr;
};

Format format_of(const FileData& data) {
  const Layout* unit = data.buffer.layout->unit();
  const Layout* etype = data.file.view.etype->layout->unit();
  return {unit == nullptr || unit->size() > 1 ? data.file.view.representation : nullptr,
          etype != nullptr && etype->size() > 1 ? etype->as_basic() : nullptr};
}

protocol::FileFormat described(Format format) {
  const std::string representation = format.representation != nullptr ? format.representation->name : "";
  if (format.etype == nullptr) return {representation};
  return {representation, format.etype->name, size_of(format.etype->number), format.etype->is_real()};
}

class FileLogger {
 public:
  OwnMoment now() { return {++moments_, LogicalThread::root().now().tick, LogicalThread::root().known()}; }

  int site_of_call(Format format = {}) {
    const Site site = current_call().site;
    const auto [known, is_new] =
        sites_.try_emplace(std::tuple(site.function, site.stack, format.representation, format.etype), sites_.size());
    if (is_new) log_.new_sites.push_back({locate(Call(site)), described(format)});
    return known->second;
  }

  FileEvent event_of_call(FileEvent::Kind kind, const File& file, Format format = {}) {
    return {.kind = kind, .open = file.comm().context, .site = site_of_call(format), .is_atomic = file.is_atomic};
  }

  void add(FileEvent event, const OwnMoment& begin, const OwnMoment& end) {
    event.begin = logged(begin);
    event.end = logged(end);
    if (continues_last(event) && try_to_extend(log_.events.back(), event)) {
      log_.events.back().end = event.end;
      return;
    }
    weight_ += 4 + event.bytes.size() + event.samples.size();
    log_.events.push_back(std::move(event));
    own_slot().has_unsent_records = true;
    if (weight_ > kFileLogWeight) flush();
  }

  void add_now(FileEvent event) {
    const OwnMoment moment = now();
    add(std::move(event), moment, moment);
  }

  void flush() {
    if (log_.events.empty()) return;
    notify_monitor(std::exchange(log_, {}));
    weight_ = 0;
  }

  // Pipes and devices are left out.
  HashSet<const File*> logged_files;
  HashMap<const Request*, StartedAccess> started;

 private:
  // Accesses of one call site count as one if nothing has happened between them.
  bool continues_last(const FileEvent& event) const {
    if (log_.events.empty()) return false;
    const FileEvent& last = log_.events.back();
    auto key_of = [](const FileEvent& each) {
      return std::tuple(each.kind, each.open, each.site, each.is_atomic, each.begin.clock, each.begin.tick,
                        each.end.tick);
    };
    return key_of(last) == key_of(event) && last.end.number + 1 == event.begin.number &&
           event.end.number == event.begin.number;
  }

  protocol::FileMoment logged(const OwnMoment& moment) {
    if (log_.clocks.empty() || !last_clock_.is_copy_of(moment.clock)) {
      last_clock_ = moment.clock;
      log_.clocks.push_back(for_monitor(moment.clock));
      weight_ += log_.clocks.back().ticks.size();
    }
    return {moment.number, moment.tick, static_cast<int>(log_.clocks.size()) - 1};
  }

  static protocol::FileClock for_monitor(const VectorClock& clock) {
    protocol::FileClock plain;
    plain.is_incomplete = !LogicalThread::watches_inputs || may_share_memory() || has_shared_memory_in(clock);
    for (const auto [actor, tick] : clock.latest()) {
      const std::uint8_t lane = lane_of(actor);
      const bool is_input = lane == LogicalThread::kOutsideInputLane;
      if ((lane != 0 && !is_input) || actor != actor_of({job().self.job, index_of(actor)}, lane)) continue;
      std::vector<Count>& counts = is_input ? plain.inputs : plain.ticks;
      counts.resize(index_of(actor) + 1);
      counts.back() = tick;
    }
    return plain;
  }

  protocol::FileLog log_;
  std::size_t weight_ = 0;
  VectorClock last_clock_;
  Count moments_ = 0;
  HashMap<std::tuple<const Function*, StackId, const Representation*, const Basic*>, int> sites_;
};

constexpr int kSeveralHosts = -1;

std::uint64_t identity_of_file(const std::string& path, std::uint64_t inode, int host) {
  std::error_code error;
  const std::string canonical = std::filesystem::canonical(path, error);
  return hash_of(hash_of_text(error ? path : canonical), inode, host);
}

// Files on two hosts can have the same path and inode. So opens are compared only if they are on the same host, or both
// span hosts.
std::uint64_t identity_among_opens(const File& file) {
  auto host_of = [](Peer peer) {
    return is_in_own_job(peer) ? job_memory().slot(static_cast<int>(peer.index)).host : -1;
  };
  const bool is_on_one_host =
      std::ranges::all_of(file.comm().members().peers(), [&](Peer peer) { return host_of(peer) == own_slot().host; });
  if (is_on_one_host && job_memory().spans_hosts()) note_unchecked(Unchecked::kFilesOfOtherHosts);
  return identity_of_file(file.path, file.inode(), is_on_one_host ? own_slot().host : kSeveralHosts);
}

std::uint64_t version_of(const File& file) {
  struct stat status {};
  fstat(file.descriptor.get(), &status);
  return hash_of(status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

void log_and_send(FileEvent::Kind kind, const File& file) {
  auto& logger = singleton<FileLogger>();
  if (!logger.logged_files.contains(&file)) return;
  FileEvent event = logger.event_of_call(kind, file);
  if (kind == FileEvent::Kind::kClose) event.version = version_of(file);
  logger.add_now(std::move(event));
  logger.flush();
}

void log_size_access(FileEvent::Kind kind, const File& file, Interval bytes) {
  auto& logger = singleton<FileLogger>();
  if (!logger.logged_files.contains(&file) || bytes.length() == 0) return;
  FileEvent event = logger.event_of_call(kind, file);
  event.is_about_size = true;
  event.bytes = {StridedInterval::of(bytes)};
  logger.add_now(std::move(event));
}

}  // namespace

void log_open(const File& file) {
  struct stat status {};
  if (fstat(file.descriptor.get(), &status) != 0 || !S_ISREG(status.st_mode)) return;
  LogicalThread::is_in_use = true;
  auto& logger = singleton<FileLogger>();
  logger.logged_files.insert(&file);
  FileEvent event = logger.event_of_call(FileEvent::Kind::kOpen, file);
  event.file = identity_among_opens(file);
  event.name = file.name;
  event.version = version_of(file);
  event.is_unique = file.has_mode(kUniqueOpen);
  logger.add_now(std::move(event));
  logger.flush();
}

void log_sync(const File& file) {
  log_and_send(FileEvent::Kind::kSync, file);
}

void log_close(const File& file) {
  log_and_send(FileEvent::Kind::kClose, file);
  singleton<FileLogger>().logged_files.erase(&file);
}

void log_progress() {
  singleton<FileLogger>().add_now({});
  flush_file_log();
}

void log_deletion(std::string_view name) {
  if (!is_pedantic) return;
  const std::string path = path_of(name);
  // Deleting a symbolic link leaves its file alone.
  const Descriptor descriptor(open(path.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
  if (descriptor.get() < 0) return;
  auto& logger = singleton<FileLogger>();
  for (const int host : {own_slot().host, kSeveralHosts}) {
    logger.add_now({.kind = FileEvent::Kind::kDelete,
                    .site = logger.site_of_call(),
                    .file = identity_of_file(path, inode_of(descriptor), host),
                    .name = std::string(name)});
  }
  logger.flush();
}

void log_access_start(const Request& access, const FileData& data) {
  auto& logger = singleton<FileLogger>();
  if (!logger.logged_files.contains(&data.file) || data.bytes_in_file() == 0 || data.file.view.tile->size() == 0)
    return;
  const bool is_write = data.direction == Direction::kWrite;
  FileEvent event =
      logger.event_of_call(is_write ? FileEvent::Kind::kWrite : FileEvent::Kind::kRead, data.file, format_of(data));

  logger.started.insert_or_assign(&access, StartedAccess{std::move(event), logger.now(), current_call().site.function});
}

void log_access_bytes(const Request& access, const FileData& data, Count position) {
  auto& started = singleton<FileLogger>().started;
  const auto found = started.find(&access);
  if (found == started.end() || describe_access(data, position, found->second.event)) return;
  started.erase(found);
  note_unchecked(Unchecked::kFileAccesses);
}

void log_access_end(const Request& access) {
  auto& logger = singleton<FileLogger>();
  auto started = logger.started.extract(&access);
  if (!started) return;
  auto& [event, begin, function] = started.mapped();
  // A blocking access takes place as its call begins, so a collective one comes before the other ranks' next calls.
  const bool is_blocking = ActiveCall::current == nullptr || function == current_call().site.function;
  logger.add(std::move(event), begin, is_blocking ? begin : logger.now());
}

void log_resize(const File& file, Count size) {
  const Count before = file.current_size();
  log_size_access(FileEvent::Kind::kWrite, file, {std::min(before, size), std::max(before, size)});
}

void log_size_query(const File& file) {
  constexpr Count kLargestFile = Count{1} << 60;
  log_size_access(FileEvent::Kind::kRead, file, {0, kLargestFile});
}

void flush_file_log() {
  singleton<FileLogger>().flush();
}

}  // namespace strictmpi::checks
