#include "runtime/files/access.h"

#include <numeric>

#include "runtime/collectives/movement.h"
#include "runtime/objects/observer.h"

namespace strictmpi {
namespace {

class FileAccess : public Request {
 public:
  FileAccess(const FileData& data, Positioning positioning)
      : Request(&data.file), data_(data), type_(data.type), positioning_(positioning) {
    record_creating_call();
  }
  ~FileAccess() override { end(); }

  const Outcome& collect() override {
    end();
    return Request::collect();
  }

  void list_edges(WaitForEdges& wait_edges) const override {
    if (barrier_) add_edges(*barrier_, wait_edges);
  }

  bool must_be_completed() const override { return positioning_.is_collective; }

 private:
  void end() {
    if (data_.file.accesses.erase(this) > 0) observer().file_access_ended(*this);
  }

  void begin() override {
    data_.file.accesses.insert(this);
    const Count position = take_position();
    const bool takes_turn_on_stream = data_.file.is_stream && etypes_asked_for() > 0;
    if (takes_turn_on_stream) data_.file.await_stream_at(position);
    try {
      observer().file_access_started(*this, data_);
      if (may_write_data(0)) outcome_.status.bytes = transfer(data_, position);
    } catch (Problem& problem) {
      fail(problem);
    }
    if (takes_turn_on_stream) data_.file.advance_stream(etypes_asked_for());
    const Ref<Request> kept = this;
    if (positioning_.is_collective) barrier_ = barrier(data_.file.comm());
    barrier_ ? barrier_->start(this) : complete();
    // The other ranks need not wait for the observer.
    observer().file_access_done(*this, data_, position);
  }

  void child_completed(Request& child) override {
    if (const Outcome& outcome = child.collect(); outcome.error) fail(*outcome.error);
    complete();
  }

  Count etypes_asked_for() const {
    const Count etype_bytes = data_.file.view.etype_bytes;
    return etype_bytes == 0 ? 0 : data_.bytes_in_file() / etype_bytes;
  }

  // Returns where the access begins, and advances the file pointer by the amount requested, even beyond the end of the
  // file.
  Count take_position() const {
    File& file = data_.file;
    if (positioning_.kind == Positioning::Kind::kExplicit) return positioning_.offset;
    const Count etypes = etypes_asked_for();
    if (positioning_.kind == Positioning::Kind::kOwnPointer)
      return std::exchange(file.pointer, checked_add(file.pointer, etypes));
    return positioning_.is_collective ? take_ordered_position(etypes) : file.advance_shared_pointer(etypes);
  }

  // Advances the shared pointer for all ranks of an ordered access, and returns the position of this rank's part.
  Count take_ordered_position(Count etypes) const {
    Comm& comm = data_.file.comm();
    const Counts all = allgather_values(etypes, {comm});
    Count start = 0;
    if (comm.rank() == 0) start = data_.file.advance_shared_pointer(std::reduce(all.begin(), all.end()));
    run(broadcast_from_first(Buffer::of_object(start), {comm})).throw_if_failed();
    return std::reduce(all.begin(), all.begin() + comm.rank(), start);
  }

  const FileData data_;
  const Ref<Datatype> type_;
  const Positioning positioning_;
  Ref<Request> barrier_;
};

}  // namespace

Ref<Request> make_file_access(const FileData& data, Positioning positioning) {
  return make_ref<FileAccess>(data, positioning);
}

void begin_split_access(File& file, const Ref<Request>& access, const void* buffer) {
  file.split = started(access);
  file.split_thread = this_thread_tag();
  file.split_buffer = buffer;
  block_until_complete(*access);
}

Outcome end_split_access(File& file) {
  const Ref<Request> access = std::exchange(file.split, nullptr);
  Outcome outcome = wait_for(*access);
  if (outcome.error) outcome.error->blame_operation(access->made());
  // An MPI may do the whole collective in either call, so both wait for all ranks.
  const Outcome round = run(barrier(file.comm()));
  if (!outcome.error) outcome.error = round.error;
  return outcome;
}

}  // namespace strictmpi
