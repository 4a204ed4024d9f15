#include "checks/messages/matches.h"

#include <bit>

#include "checks/arguments/hint_values.h"
#include "checks/messages/ready_sends.h"
#include "checks/messages/rivals.h"
#include "checks/messages/stamp.h"
#include "checks/packing/packed_types.h"
#include "checks/reports/reporter.h"
#include "checks/signatures/mismatch.h"
#include "checks/signatures/signature_wire.h"
#include "generated/catalogue.h"
#include "runtime/base/hash_tables.h"
#include "runtime/config/launch.h"
#include "runtime/datatypes/datatype.h"
#include "runtime/state/job.h"

namespace strictmpi::checks {
namespace {

struct SendDetails {
  Location call;
  Signature signature;
  std::vector<Location> history;
  // The program has sent MPI_PACKED, which matches any receive, and the signature is that of what it has packed.
  bool is_packed;
};

void serialize(auto& archive, SendDetails& value) {
  archive(value.call, value.signature, value.history, value.is_packed);
}

struct KnownSend {
  ShownCall call;
  std::optional<Differences> differences;
  // The sender's signature, if the receive is of MPI_PACKED.
  std::optional<Signature> to_unpack = std::nullopt;
};

using KnownSends = HashMap<std::tuple<Peer, Stamp, Pattern, StackId>, KnownSend>;
// The cache is bounded, since a program can keep creating new datatypes.
constexpr std::size_t kMaxKnownSends = 1 << 14;

KnownSends::key_type key_of(const Match& match) {
  return {match.sender, match.stamp, pattern_of(*match.buffer.layout), match.receive.site.stack};
}

bool was_sent_too_early(const Match& match) {
  return std::bit_cast<StampParts>(match.stamp).is_ready != 0 && was_not_ready(match);
}

void check(const Match& match, const KnownSend& send, const std::vector<Location>& senders_history) {
  auto report_with_history = [&](Problem problem) {
    problem.history = senders_history;
    report(std::move(problem));
  };
  if (was_sent_too_early(match)) {
    report_with_history(problem::MessageNotReady{match.sender.index, job_rank(), send.call, match.receive});
  }
  if (send.to_unpack)
    note_packed_message(match.buffer, match.bytes, *send.to_unpack, send.call, static_cast<const Comm*>(match.owner));
  if (!send.differences) return;
  const std::optional<Difference> difference = send.differences->within(std::min(match.bytes, match.buffer.bytes()));
  if (!difference) return;
  Problem problem = problem_of(*difference, phrase::as_sent(match.sender.index), phrase::as_received(job_rank()));
  problem.show(role::kReceived, match.receive);
  problem.show(role::kSent, send.call);
  report_with_history(std::move(problem));
}

STRICTMPI_RARE void check_short_message(const Match& match) {
  constexpr const char* kKey = "mpi_assert_exact_length";
  const auto* comm = static_cast<const Comm*>(match.owner);
  if (comm == nullptr || comm->hints.get(kKey) != "true") return;
  Problem problem = problem::InfoAssertion{match.receive.site.function->name, kKey, comm->label(), comm->made()};
  problem.blame(match.receive);
  report(std::move(problem));
}

STRICTMPI_RARE bool try_to_check_against_known_send(const Match& match) {
  const auto& sends = singleton<KnownSends>();
  const auto known = sends.find(key_of(match));
  // A truncation bypasses the cache, since its finding has to show the arguments of this particular send.
  if (known == sends.end() || match.bytes > match.buffer.bytes()) return false;
  check(match, known->second, {});
  return true;
}

}  // namespace

Stamp stamp_of(const Layout& sent, StackId site, bool is_ready) {
  return std::bit_cast<Stamp>(StampParts{pattern_of(sent), is_ready, site});
}

Observer::Fit check_match(const Match& match) {
  using enum Observer::Fit;
  if (may_assert_exact_length && match.bytes < match.buffer.bytes()) check_short_message(match);
  const auto stamp = std::bit_cast<StampParts>(match.stamp);
  const bool has_same_types = do_patterns_match(stamp.pattern, pattern_of(*match.buffer.layout));
  if (has_same_types && stamp.is_ready == 0) return kAlways;
  const bool is_right = (has_same_types || match.bytes == 0 || match.buffer.bytes() == 0) && !was_sent_too_early(match);
  return is_right || try_to_check_against_known_send(match) ? kChecked : kNeedsDetails;
}

std::string details_of_send(const Call& send, const Layout& sent) {
  return to_wire(SendDetails{locate(send), Signature::of(sent), locate_last_calls(), is_of_packed_types(sent)});
}

SenderDetails check_with_details(const Match& match, std::string_view details) {
  auto [call, sent, history, is_sent_packed] = from_wire<SendDetails>(details);
  if (!is_in_own_job(match.sender)) {
    call.notes.push_back(phrase::in_other_job());
    history.clear();
  }
  KnownSend send{call, std::nullopt};
  const Layout& received = *match.buffer.layout;
  if (match.bytes > 0 && is_packed(received)) send.to_unpack = sent;
  if (is_sent_packed) sent = Signature::of(*named_datatype("MPI_PACKED").layout);
  if (match.bytes > 0 && received.size() > 0) send.differences.emplace(sent, Signature::of(received));
  check(match, send, history);
  report_if_rival(match, sent, send.call);

  auto& sends = singleton<KnownSends>();
  if (sends.size() == kMaxKnownSends) sends.clear();
  if (match.bytes > 0) sends.insert_or_assign(key_of(match), send);
  return {send.call, history};
}

}  // namespace strictmpi::checks
