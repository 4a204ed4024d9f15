#include "runtime/transport/job_memory.h"

#include "runtime/base/hash.h"
#include "runtime/base/host.h"
#include "runtime/base/memory_files.h"

#include <absl/strings/str_cat.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>

namespace strictmpi {
namespace {

constexpr const char* kFileName = "strictmpi";
// The low bits of a job's id are the id of the process that created its memory. The bits above are random, since
// process ids are reused.
constexpr int kProcessBits = 22;

Count whole_pages(Count bytes) {
  return round_up(std::max<Count>(bytes, 1), sysconf(_SC_PAGESIZE));
}

// The kernel applies `ulimit -f` to shared memory, though that is not one of the program's files. While an instance
// exists, the soft limit is raised to the hard limit.
class FileSizeLimitLifted {
 public:
  FileSizeLimitLifted() {
    getrlimit(RLIMIT_FSIZE, &limit_);
    set_soft_limit(limit_.rlim_max);
  }
  FileSizeLimitLifted(const FileSizeLimitLifted&) = delete;
  ~FileSizeLimitLifted() { set_soft_limit(limit_.rlim_cur); }

  // Exceeding the limit would raise SIGXFSZ.
  bool allows(Count bytes) const { return static_cast<rlim_t>(bytes) <= limit_.rlim_max; }

 private:
  void set_soft_limit(rlim_t bytes) const {
    const rlimit wanted{bytes, limit_.rlim_max};
    if (limit_.rlim_cur != limit_.rlim_max) setrlimit(RLIMIT_FSIZE, &wanted);
  }

  rlimit limit_{};
};

}  // namespace

void Unmap::operator()(std::byte* mapping) const {
  munmap(mapping, bytes);
}

Count JobMemory::fixed_bytes(int launched) {
  return whole_pages(Count{sizeof(Header)} + launched * Count{sizeof(RankSlot)} + kMaxRanks * Count{sizeof(Count)});
}

JobMemory JobMemory::create(int size) {
  const std::string doing = "cannot create the job's shared memory";
  const FileSizeLimitLifted limit;
  if (!limit.allows(fixed_bytes(size))) {
    throw std::runtime_error(absl::StrCat(doing, ": it takes ", fixed_bytes(size) >> 10,
                                          " KiB, which is over the limit on the size of files (ulimit -f)"));
  }
  Descriptor file = create_memory_file(kFileName);
  or_throw(ftruncate(file.get(), fixed_bytes(size)), doing);

  Header header{.launched = size, .size = size, .creator = getpid(), .salt = 0, .allotted = fixed_bytes(size)};
  header.cores = usable_cores();
  or_throw(getrandom(&header.salt, sizeof header.salt, 0), doing);
  // No position in an inbox reaches the top bit, so no seal is zero, as fresh memory is.
  header.salt |= std::uint64_t{1} << 63;
  header.id = static_cast<JobId>(header.salt << kProcessBits) | static_cast<JobId>(header.creator);
  or_throw(pwrite(file.get(), &header, sizeof header, 0), doing);
  return JobMemory(std::move(file));
}

JobMemory JobMemory::create(const Cluster& cluster) {
  JobMemory memory = create(cluster.size());
  Header& header = memory.header();
  header.launcher_hosts = static_cast<int>(cluster.hosts.size());
  header.secret = cluster.secret;
  // A launcher may have bound this process to a core of its own.
  header.cores = get_nprocs();
  // The id is the same on all hosts, and names no process, so no other job can attach.
  if (memory.spans_hosts())
    header.id = static_cast<JobId>(hash_of(cluster.secret[0], cluster.secret[1]) | 1) << kProcessBits;
  for (int host = 0; host < header.launcher_hosts; ++host) {
    for (const int rank : cluster.hosts[host].ranks.list()) memory.slot(rank).host = host;
  }
  return memory;
}

std::optional<JobMemory> JobMemory::attach(JobId id) {
  for (Descriptor& file : open_memory_files(static_cast<pid_t>(id % (1 << kProcessBits)), kFileName)) {
    if (JobMemory memory(std::move(file)); memory.id() == id) return memory;
  }
  return std::nullopt;
}

JobMemory JobMemory::of(pid_t monitor) {
  std::vector<Descriptor> files = open_memory_files(monitor, kFileName);
  if (files.empty()) {
    throw std::runtime_error(absl::StrCat("the descriptor of the job's shared memory has been closed, and process ",
                                          monitor, " does not offer it"));
  }
  return JobMemory(std::move(files.front()));
}

JobMemory::JobMemory(Descriptor file) : file_(std::move(file)) {
  or_throw(pread(file_->number, &launched_, sizeof launched_, offsetof(Header, launched)),
           "cannot read the job's shared memory");
  fixed_ = map(0, fixed_bytes(launched_));
}

int JobMemory::descriptor() const {
  if (file_->is_intact()) return file_->number;
  for (Descriptor& file : open_memory_files(monitor(), kFileName)) {
    if (CheckedDescriptor::of(file.get()).identity != file_->identity) continue;
    file_ = OwnedCheckedDescriptor(std::move(file));
    return file_->number;
  }
  return -1;
}

RankSlot& JobMemory::spawned_slot(int index) const {
  Mapping& mapping = spawned_slots_[index];
  if (!mapping) mapping = map(slot_offsets()[index], sizeof(RankSlot));
  return *reinterpret_cast<RankSlot*>(mapping.get());
}

RankRange JobMemory::add_world(int size, Allotment parents) const {
  const RankRange world{header().size, header().size + size};
  for (int index = world.begin; index < world.end; ++index) {
    slot_offsets()[index] = allot(sizeof(RankSlot));
    slot(index).world = world;
    slot(index).parents = parents;
  }
  header().size = world.end;
  return world;
}

Count JobMemory::allot(Count bytes) const {
  // Pages are allocated on first touch, where running out would raise a signal instead of returning an error code.
  if (bytes / sysconf(_SC_PAGESIZE) > sysconf(_SC_PHYS_PAGES)) throw std::bad_alloc();
  const Count length = whole_pages(bytes);
  const FileSizeLimitLifted limit;
  Count offset = header().allotted;
  do {
    if (!limit.allows(offset + length)) throw std::bad_alloc();
  } while (!header().allotted.compare_exchange_weak(offset, offset + length));
  // Unlike ftruncate, fallocate never shrinks the file that another rank has just grown.
  if (fallocate(descriptor(), 0, offset + length - 1, 1) != 0) throw std::bad_alloc();
  return offset;
}

Mapping JobMemory::map(Count offset, Count bytes) const {
  const auto length = static_cast<std::size_t>(whole_pages(bytes));
  void* mapping = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor(), offset);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  return Mapping(static_cast<std::byte*>(mapping), Unmap{length});
}

void JobMemory::discard(Count offset, Count bytes) const {
  fallocate(descriptor(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, whole_pages(bytes));
}

}  // namespace strictmpi
