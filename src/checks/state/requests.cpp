#include "checks/state/requests.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "checks/common/pedantic.h"
#include "checks/pending/inactive_buffers.h"
#include "checks/reports/reporter.h"
#include "checks/state/sessions.h"
#include "generated/catalogue.h"
#include "runtime/objects/handle_table.h"

namespace strictmpi::checks {
namespace {

void refuse_if_must_complete(const Request& request) {
  if (!request.is_active() || !request.must_be_completed()) return;
  refuse(problem::RequestMustComplete{
      .function = current_function(), .maker = request.made().site.function->name, .made = request.made()});
}

void not_disconnected(const Request& request) {
  const ErrorTarget* owner = request.owner();
  if (owner == nullptr || owner->kind() != Kind::kComm) return;
  const Site disconnected = static_cast<const Comm*>(owner)->disconnected_at;
  if (disconnected.function != nullptr)
    report(problem::CommDisconnected{current_function(), request.made(), disconnected});
}

STRICTMPI_RARE void not_an_active_receive(const Request& request) {
  if (!request.is_active() || request.is_known_complete || request.is_marked_for_cancellation) return;
  const std::string_view maker = request.made().site.function->name;
  if (absl::AsciiStrToLower(std::string(maker)).find("recv") != std::string::npos)
    report(problem::RequestReceiveFreed{maker, request.made()});
}

}  // namespace

void requests_distinct(const Requests& requests, Name name) {
  // Requests are mostly created in order, and then increasing serial numbers prove that they are distinct.
  auto serial_of = [](const Ref<Request>& request) { return request->handle().serial; };
  std::uint32_t previous = 0;
  auto is_newer = [&](const Ref<Request>& request) {
    return unlikely(!request) || likely(std::exchange(previous, serial_of(request)) < serial_of(request));
  };
  if (std::ranges::all_of(requests, is_newer)) return;

  absl::InlinedVector<std::pair<std::uint32_t, Count>, 16> indices;
  for (Count index = 0; index < std::ssize(requests); ++index) {
    if (requests[index]) indices.emplace_back(serial_of(requests[index]), index);
  }
  std::ranges::sort(indices);
  auto* twin = std::ranges::adjacent_find(indices, {}, &std::pair<std::uint32_t, Count>::first);
  if (twin == indices.end()) return;
  refuse(problem::RequestRepeated{.first = name[twin->second].text(),
                                  .second = name[std::next(twin)->second].text(),
                                  .made = requests[twin->second]->made()});
}

void can_start(const Request& request, Name name) {
  if (!request.is_persistent) refuse(problem::RequestNotPersistent{.parameter = name.text(), .made = request.made()});
  if (request.is_active()) refuse(problem::RequestActive{.parameter = name.text(), .made = request.made()});
  not_disconnected(request);
}

void can_cancel(const Request& request) {
  if (!request.is_active()) refuse(problem::RequestInactive{.made = request.made()});
  refuse_if_must_complete(request);
  const char* maker = request.made().site.function->name;
  if (std::string_view(maker).starts_with("MPI_Isendrecv"))
    report(problem::RequestNotCancellable{maker, request.made()});
}

void can_free_request(const Request& request) {
  freed_in_time(request, "request");
  if (!request.is_known_complete) refuse_if_must_complete(request);
  if (!request.is_active()) not_disconnected(request);
  if (!is_pedantic) return;
  not_an_active_receive(request);
  forget_buffers_of(request);
}

GeneralizedRequest& incomplete_generalized(Request& request) {
  auto* generalized = dynamic_cast<GeneralizedRequest*>(&request);
  if (generalized == nullptr || request.is_complete()) refuse(problem::RequestNotGeneralized{.made = request.made()});
  return *generalized;
}

void something_attached(const Ref<AttachedBuffer>& place) {
  if (!place) report(problem::BsendNotAttached{current_function()});
}

void can_disconnect(const Comm& comm) {
  for (const Object* object : handle_table(Kind::kRequest).objects()) {
    const auto& request = static_cast<const Request&>(*object);
    if (request.owner() == &comm && request.is_held() && request.is_active())
      report(problem::CommPending{comm.label(), request.made()});
  }
}

void nothing_attached(const Ref<AttachedBuffer>& place) {
  if (place) refuse(problem::BsendAlreadyAttached{.attached = place->made});
}

}  // namespace strictmpi::checks
