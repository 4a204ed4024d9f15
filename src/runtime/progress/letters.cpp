#include "runtime/progress/letters.h"

#include <absl/container/flat_hash_map.h>

#include "runtime/base/immortal.h"

namespace strictmpi {
namespace {

using Beginnings = absl::flat_hash_map<Peer, std::string>;

std::string& append(Peer sender, Bytes data) {
  return immortal<Beginnings>()[sender].append(reinterpret_cast<const char*>(data.data()), data.size());
}

}  // namespace

bool is_whole_letter(Peer sender) {
  return immortal<Beginnings>().empty() || !immortal<Beginnings>().contains(sender);
}

std::string take_letter(Peer sender, Bytes end) {
  if (is_whole_letter(sender)) return {reinterpret_cast<const char*>(end.data()), end.size()};
  std::string letter = std::move(append(sender, end));
  immortal<Beginnings>().erase(sender);
  return letter;
}

void on_packet(Peer sender, const LetterPart& /*part*/, Bytes data) {
  append(sender, data);
}

}  // namespace strictmpi
