#include "runtime/files/file.h"

#include <absl/strings/str_cat.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statfs.h>

#include <filesystem>

#include "generated/catalogue.h"
#include "runtime/clocks/logical_thread.h"
#include "runtime/collectives/movement.h"
#include "runtime/config/timeouts.h"
#include "runtime/objects/observer.h"
#include "runtime/state/job.h"
#include "runtime/windows/access.h"

namespace strictmpi {
namespace {

constexpr mode_t kUsualPermissions = 0666;

ErrorClass class_of(int error) {
  switch (error) {
    case ENOENT:
      return ErrorClass::kNoSuchFile;
    case EEXIST:
      return ErrorClass::kFileExists;
    case EACCES:
    case EPERM:
      return ErrorClass::kAccess;
    case EROFS:
      return ErrorClass::kReadOnly;
    case ENOSPC:
    case EFBIG:
      return ErrorClass::kNoSpace;
    case EDQUOT:
      return ErrorClass::kQuota;
    case EBUSY:
    case ETXTBSY:
      return ErrorClass::kFileInUse;
    case EISDIR:
    case ELOOP:
    case ENAMETOOLONG:
    case ENOTDIR:
      return ErrorClass::kBadFile;
    default:
      return ErrorClass::kIo;
  }
}

void throw_if_failed(int error, const std::string& path) {
  if (error != 0) refuse(problem::FileFailed{class_of(error), path, std::generic_category().message(error)});
}

int error_of(int result) {
  return result < 0 ? errno : 0;
}

std::string describe_mode(unsigned mode) {
  static constexpr const char* kNames[] = {"RDONLY",          "RDWR",        "WRONLY",     "CREATE", "EXCL",
                                           "DELETE_ON_CLOSE", "UNIQUE_OPEN", "SEQUENTIAL", "APPEND"};
  std::string text;
  for (std::size_t bit = 0; bit < std::size(kNames); ++bit) {
    if ((mode >> bit & 1) != 0) absl::StrAppend(&text, text.empty() ? "" : "|", "MPI_MODE_", kNames[bit]);
  }
  return text;
}

// Compares `text` on all ranks, in a consistency round. If `refuses_on_mismatch`, a mismatch refuses the call.
void require_same_on_all_ranks(Comm& comm, const std::string& text, bool refuses_on_mismatch) {
  run(barrier_on({.comm = comm, .claim = ComparedArguments::of<problem::FileMismatch>(text, refuses_on_mismatch)}))
      .throw_if_failed();
}

// Refuses the call on all ranks if `error` is not 0 on any of them.
void share_failure(const File& file, int error) {
  for (const int each : allgather_values(error, {file.comm()})) file.throw_if_failed(each);
}

// The library's lock is released, since opening a pipe blocks until its other end is opened.
int open_unlocked(File& file, int flags, mode_t permissions) {
  const Unlocked unlocked;
  file.descriptor = Descriptor(TEMP_FAILURE_RETRY(open(file.path.c_str(), flags, permissions)));
  return file.descriptor ? 0 : errno;
}

int open_descriptor(File& file, int further_flags) {
  int flags = O_CLOEXEC | further_flags | (file.has_mode(kCreate) ? O_CREAT : 0);
  if (!file.has_mode(kReadOnly)) flags |= file.has_mode(kWriteOnly) ? O_WRONLY : O_RDWR;
  const std::string given = file.hints.get("file_perm").value_or("");
  const mode_t permissions = given.empty() ? kUsualPermissions : std::strtoul(given.c_str(), nullptr, 8);
  if (const int error = open_unlocked(file, flags, permissions)) return error;
  struct stat status {};
  if (fstat(file.descriptor.get(), &status) != 0) return errno;
  if ((flags & O_NONBLOCK) != 0) fcntl(file.descriptor.get(), F_SETFL, 0);
  file.is_stream = file.has_mode(kSequential) && lseek(file.descriptor.get(), 0, SEEK_CUR) < 0;
  return S_ISDIR(status.st_mode) ? EISDIR : 0;
}

// Checks that all ranks have opened the same file. Names are not compared, since different names can lead to one file.
void compare_files(const File& file, std::string_view name) {
  // Each rank has a pipe of its own behind /dev/stdout.
  const ComparedArguments claim{file.is_stream ? 0 : file.inode(), phrase::the_file(name), false,
                                ComparedArguments::make<problem::FileMismatch>};
  run(barrier_on({.comm = file.comm(), .claim = std::make_shared<ComparedArguments>(claim)})).throw_if_failed();
}

// Returns errno, or 0. Devices and pipes have nothing to flush and fail with EINVAL, which is ignored.
int flush(File& file) {
  if (!std::exchange(file.is_written, false)) return 0;
  const Unlocked unlocked;
  return fdatasync(file.descriptor.get()) != 0 && errno != EINVAL ? errno : 0;
}

// The first rank moves the shared pointer, and no rank returns before it has. The caller has made sure that no rank
// still uses the pointer.
void move_shared_pointer(File& file, auto new_position) {
  Count position = 0;
  if (file.comm().rank() == 0) position = new_position();
  if (file.comm().rank() == 0 && position >= 0) file.set_shared_pointer(position);
  run(broadcast_from_first(Buffer::of_object(position), {file.comm()})).throw_if_failed();
  if (position < 0) refuse(problem::FileNegativePosition{position});
}

Count origin_of(const File& file, Count current, Whence whence) {
  if (whence == Whence::kEnd) return file.view.position_of_end(file.size());
  return whence == Whence::kCurrent ? current : 0;
}

struct NullFile {
  NullFile() { object->errhandler = predefined_errhandler(Errhandler::Action::kReturn); }

  Ref<ErrorTarget> object = make_ref<ErrorTarget>(Kind::kFile);
};

}  // namespace

File::File(Comm& parent, std::string_view file_name, unsigned mode)
    : ErrorTarget(kKind),
      mode(mode),
      path(path_of(file_name)),
      hints{{"filename", std::string(file_name)}, {kMemoryKindsKey, kMemoryKinds}},
      window_(window_create(address_of(&shared_positions_), {sizeof shared_positions_}, {}, parent)) {
  name = file_name;
  errhandler = file_null().errhandler;
}

Count File::size() const {
  note_outside_input();
  return current_size();
}

Count File::current_size() const {
  struct stat status {};
  throw_if_failed(error_of(fstat(descriptor.get(), &status)));
  return status.st_size;
}

std::uint64_t File::inode() const {
  return inode_of(descriptor);
}

// Other MPIs let a prefix choose their driver for the file system.
std::string path_of(std::string_view name) {
  for (const std::string_view prefix : {"ufs:", "nfs:", "lustre:", "gpfs:"}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  return name.empty() ? "" : std::filesystem::absolute(name);
}

std::uint64_t inode_of(const Descriptor& descriptor) {
  // Older kernels' headers lack FUSE_SUPER_MAGIC.
  constexpr long kFuseType = 0x65735546;
  struct statfs system {};
  struct stat status {};
  if (fstatfs(descriptor.get(), &system) == 0 && system.f_type != kFuseType) fstat(descriptor.get(), &status);
  return status.st_ino;
}

Count File::advance_shared_pointer(Count etypes) const {
  const Count before = update(kSharedPointer, etypes, Builtin::kSum);
  note_outside_input();
  return before;
}

void File::set_shared_pointer(Count position) const {
  update(kSharedPointer, position, Builtin::kReplace);
  update(kStreamPosition, position, Builtin::kReplace);
}

void File::await_stream_at(Count position) const {
  while (update(kStreamPosition, 0, Builtin::kSum) < position) {
    const Unlocked unlocked;
    sleep_for(timeout::kStreamTurnInterval);
  }
}

Count File::update(SharedPosition which, Count operand, Builtin op) const {
  const LayoutRef& layout = named_datatype("MPI_OFFSET").layout;
  Count before = 0;
  const RemoteBuffer target{*window_, 0, {which * layout->size(), 1, layout}};
  run(make_get_accumulate({address_of(&operand), 1, layout}, {address_of(&before), 1, layout}, target, builtin_op(op)));
  return before;
}

void File::throw_if_failed(int error) const {
  strictmpi::throw_if_failed(error, name);
}

ErrorTarget& file_null() {
  return *singleton<NullFile>().object;
}

Ref<File> file_open(Comm& comm, std::string_view name, unsigned mode, const Hints& hints) {
  require_same_on_all_ranks(comm, describe_mode(mode), true);
  auto file = make_ref<File>(comm, name, mode);
  if (const auto permissions = hints.get("file_perm"); permissions && file->has_mode(kCreate))
    file->hints.set("file_perm", *permissions);
  file->hints.take_memory_assertion_from(hints);
  // The first rank opens the file before the others, since only one rank can create it exclusively.
  const bool is_first = comm.rank() == 0;
  share_failure(*file, is_first ? open_descriptor(*file, file->has_mode(kExclusive) ? O_EXCL : 0) : 0);
  // The writer of a pipe may have come and gone by then, and must not be waited for again.
  share_failure(*file, is_first ? 0 : open_descriptor(*file, file->has_mode(kSequential) ? O_NONBLOCK : 0));
  if (file->has_mode(kAppend)) file->pointer = file->size();
  if (is_first) file->set_shared_pointer(file->pointer);
  compare_files(*file, name);
  observer().file_step(*file, Observer::FileStep::kOpened);
  return file;
}

void file_close(File& file) {
  int error = flush(file);
  observer().file_step(file, Observer::FileStep::kClosing);
  barrier_until_all_agree(file.comm());
  if (file.has_mode(kDeleteOnClose) && file.comm().rank() == 0 && unlink(file.path.c_str()) != 0) error = errno;
  share_failure(file, error);
  observer().file_step(file, Observer::FileStep::kClosed);
  file.descriptor = {};
  file.split = nullptr;
  file.release();
}

void file_delete(std::string_view name) {
  throw_if_failed(error_of(unlink(path_of(name).c_str())), std::string(name));
}

void file_set_size(File& file, Count size) {
  require_same_on_all_ranks(file.comm(), absl::StrCat("size = ", size), true);
  if (file.comm().rank() == 0) observer().file_resizing(file, size);
  share_failure(file, file.comm().rank() == 0 ? error_of(ftruncate(file.descriptor.get(), size)) : 0);
}

void file_preallocate(File& file, Count size) {
  require_same_on_all_ranks(file.comm(), absl::StrCat("size = ", size), true);
  if (file.comm().rank() == 0 && size > file.current_size()) observer().file_resizing(file, size);
  share_failure(file, file.comm().rank() == 0 && size > 0 ? posix_fallocate(file.descriptor.get(), 0, size) : 0);
}

void file_set_view(File& file, View view) {
  const Count extent = view.representation->layout_of(*view.etype)->extent();
  require_same_on_all_ranks(file.comm(), phrase::view_of(view.representation->name, extent), false);
  if (view.displacement == kCurrentDisplacement)
    view.displacement = file.view.offset_of(file.advance_shared_pointer(0));
  const std::vector<std::uint64_t> digests = allgather_values(view.digest(), {file.comm()});
  file.is_view_common = std::ranges::count(digests, view.digest()) == std::ssize(digests);
  file.view = std::move(view);
  file.view_set_at = current_call().site;
  file.pointer = 0;
  move_shared_pointer(file, [] { return 0; });
}

void file_set_atomicity(File& file, bool is_atomic) {
  require_same_on_all_ranks(file.comm(), absl::StrCat("flag = ", int{is_atomic}), true);
  file.is_atomic = is_atomic;
}

void file_sync(File& file) {
  const int error = flush(file);
  observer().file_step(file, Observer::FileStep::kSyncing);
  share_failure(file, error);
}

void file_seek_shared(File& file, Count offset, Whence whence) {
  static constexpr const char* kNames[] = {"MPI_SEEK_SET", "MPI_SEEK_CUR", "MPI_SEEK_END"};
  require_same_on_all_ranks(file.comm(), absl::StrCat("offset = ", offset, " with ", kNames[static_cast<int>(whence)]),
                            true);
  move_shared_pointer(file,
                      [&] { return checked_add(origin_of(file, file.advance_shared_pointer(0), whence), offset); });
}

Count file_position(const File& file, Count current, Count offset, Whence whence) {
  const Count position = checked_add(origin_of(file, current, whence), offset);
  if (position < 0) refuse(problem::FileNegativePosition{position});
  return position;
}

}  // namespace strictmpi
