#include "api/c/tools/performance.h"

#include "runtime/datatypes/numbers.h"

namespace strictmpi::api {

Count index_of_counter(std::string_view name, int variable_class) {
  if (variable_class != MPI_T_PVAR_CLASS_COUNTER) throw ToolError{MPI_T_ERR_INVALID_NAME};
  return index_of_name(kCounters, name, &CounterVariable::name);
}

void PerformanceHandle::start() {
  if (!at_start_) at_start_ = counter_;
}

void PerformanceHandle::stop() {
  before_start_ = value();
  at_start_.reset();
}

void PerformanceHandle::set(std::uint64_t value) {
  before_start_ = value;
  if (at_start_) at_start_ = counter_;
}

void PerformanceHandle::read(void* to) const {
  checks::refuse_if_shorter(to, 1, sizeof(std::uint64_t), "buf");
  store(static_cast<std::byte*>(to), value());
}

void PerformanceHandle::write(const void* from) {
  checks::refuse_if_shorter(from, 1, sizeof(std::uint64_t), "buf");
  set(load<std::uint64_t>(static_cast<const std::byte*>(from)));
}

Ref<ToolObject> PerformanceSession::add(const CounterVariable& variable) {
  return handles_.emplace_back(make_ref<PerformanceHandle>(variable));
}

void PerformanceSession::free(PerformanceHandle& handle) {
  handle.release();
  handles_.erase(std::ranges::find(handles_, &handle, &Ref<PerformanceHandle>::get));
}

void PerformanceSession::free_with_handles() {
  for (const Ref<PerformanceHandle>& handle : handles_) handle->release();
  release();
}

PerformanceHandle& PerformanceSession::handle(MPI_T_pvar_handle raw, Name name) const {
  auto& handle = tool_object<PerformanceHandle>(raw, name);
  if (std::ranges::count(handles_, &handle, &Ref<PerformanceHandle>::get) > 0) return handle;
  refuse_tool_handle(to_word(raw), PerformanceHandle::kTypeName, PerformanceHandle::kError, name);
}

PerformanceHandles PerformanceSession::handles(MPI_T_pvar_handle raw, Name name) const {
  return raw == MPI_T_PVAR_ALL_HANDLES ? handles_ : PerformanceHandles{handle(raw, name)};
}

}  // namespace strictmpi::api
