#include "checks/messages/matches.h"

#include <absl/container/flat_hash_map.h>

#include <bit>

#include "checks/reports/reporter.h"
#include "checks/signatures/mismatch.h"
#include "checks/signatures/signature_wire.h"
#include "generated/catalogue.h"
#include "runtime/datatypes/datatype.h"
#include "runtime/job/job.h"
#include "runtime/job/launch.h"

namespace strictmpi::checks {
namespace {

struct StampParts {
  Pattern pattern : kPatternBits;
  Pattern is_ready : 1;
  StackId site;
};

struct KnownSend {
  Witness call;
  std::optional<Differences> differences;
};

using KnownSends = absl::flat_hash_map<std::tuple<Peer, Stamp, Pattern, StackId>, KnownSend>;
// A program can make ever new datatypes.
constexpr std::size_t kMostKnownSends = 1 << 14;

KnownSends::key_type key_of(const Match& match) {
  return {match.sender, match.stamp, pattern_of(*match.buffer.layout), match.receive.site.stack};
}

bool was_sent_too_early(const Match& match) {
  return match.was_early && std::bit_cast<StampParts>(match.stamp).is_ready != 0;
}

bool plainly_matches(const Match& match) {
  const Pattern sent = std::bit_cast<StampParts>(match.stamp).pattern;
  const Pattern received = pattern_of(*match.buffer.layout);
  if (sent == received || match.bytes == 0 || match.buffer.bytes() == 0) return true;
  static const Pattern packed = pattern_of(*named_datatype("MPI_PACKED").layout);
  return sent == packed || received == packed;
}

void check(const Match& match, const KnownSend& send, const std::vector<Location>& senders_history) {
  auto report_with_history = [&](Problem problem) {
    problem.history = senders_history;
    report(std::move(problem));
  };
  if (was_sent_too_early(match)) {
    report_with_history(problem::MessageNotReady{match.sender.index, job_rank(), send.call, match.receive});
  }
  if (!send.differences) return;
  const std::optional<Difference> difference = send.differences->within(std::min(match.bytes, match.buffer.bytes()));
  if (!difference) return;
  Problem problem = problem_of(*difference, phrase::as_sent(match.sender.index), phrase::as_received(job_rank()));
  problem.show(role::kReceived, match.receive);
  problem.show(role::kSent, send.call);
  report_with_history(std::move(problem));
}

STRICTMPI_RARE bool try_to_check_against_known_send(const Match& match) {
  const auto& sends = immortal<KnownSends>();
  const auto known = sends.find(key_of(match));
  // A truncation is to show the send with its own arguments.
  if (known == sends.end() || match.bytes > match.buffer.bytes()) return false;
  check(match, known->second, {});
  return true;
}

}  // namespace

Stamp stamp_of(const Layout& sent, StackId site, bool is_ready) {
  return std::bit_cast<Stamp>(StampParts{pattern_of(sent), is_ready, site});
}

bool try_to_check(const Match& match) {
  return (plainly_matches(match) && !was_sent_too_early(match)) || try_to_check_against_known_send(match);
}

std::string testimony_of_send(const Call& send, const Layout& sent) {
  return to_wire(std::tuple(locate(send), Signature::of(sent), locate_last_calls()));
}

Testified check_with_testimony(const Match& match, std::string_view testimony) {
  auto [call, sent, history] = from_wire(testimony).get<std::tuple<Location, Signature, std::vector<Location>>>();
  if (!is_in_own_job(match.sender)) {
    call.notes.push_back(phrase::in_other_job());
    history.clear();
  }
  KnownSend send{call, std::nullopt};
  const Layout& received = *match.buffer.layout;
  if (match.bytes > 0 && received.size() > 0) send.differences.emplace(sent, Signature::of(received));
  check(match, send, history);

  auto& sends = immortal<KnownSends>();
  if (sends.size() == kMostKnownSends) sends.clear();
  if (match.bytes > 0) sends.insert_or_assign(key_of(match), send);
  return {send.call, history};
}

}  // namespace strictmpi::checks
