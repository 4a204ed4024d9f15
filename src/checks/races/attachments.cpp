#include "checks/races/attachments.h"

#include <map>

#include "checks/common/per_window.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/clocks/logical_thread.h"
#include "runtime/progress/remote_sites.h"

namespace strictmpi::checks {
namespace {

struct Attachment {
  ClockEpoch attached;
  VectorClock clock;
};

struct Attachments {
  std::map<Address, Attachment> by_base;
};

}  // namespace

void note_attachment(const Window& window, Address base, Count bytes) {
  LogicalThread& thread = LogicalThread::current();
  if (bytes > 0) PerWindow<Attachments>::of(window).by_base[base] = {thread.now(), thread.known()};
}

void forget_attachment(const Window& window, Address base) {
  PerWindow<Attachments>::of(window).by_base.erase(base);
}

void check_attached_before(const Window& window, const IncomingAccess& access) {
  const AccessInfo& info = access.fragment.info;
  const auto& by_base = PerWindow<Attachments>::of(window).by_base;
  if (access.segments.empty() || info.origin == window.rank() || info.shares_memory || may_share_memory()) return;
  const Segment first = access.segments.front();
  const auto after = by_base.upper_bound(first.offset);
  if (after == by_base.begin()) return;
  const Attachment& attachment = std::prev(after)->second;
  if (access.clock.includes(attachment.attached) || has_outside_input_since(attachment.clock, access.clock)) return;
  report(problem::WindowNotAttached{first.bytes, hexadecimal(first.offset), window.rank(),
                                    remote_site(window.comm->members()[info.origin], info.site)});
}

void forget_attachments(const Window& window) {
  PerWindow<Attachments>::forget(window);
}

}  // namespace strictmpi::checks
