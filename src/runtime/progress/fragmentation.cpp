#include "runtime/progress/fragmentation.h"

#include "runtime/base/hash_tables.h"
#include "runtime/base/no_destructor.h"

namespace strictmpi {
namespace {

using PartialMessages = HashMap<Peer, std::string>;

std::string& append(Peer sender, Bytes data) {
  return singleton<PartialMessages>()[sender].append(reinterpret_cast<const char*>(data.data()), data.size());
}

}  // namespace

bool is_unfragmented(Peer sender) {
  return singleton<PartialMessages>().empty() || !singleton<PartialMessages>().contains(sender);
}

std::string take_reassembled(Peer sender, Bytes end) {
  if (is_unfragmented(sender)) return {reinterpret_cast<const char*>(end.data()), end.size()};
  std::string whole = std::move(append(sender, end));
  singleton<PartialMessages>().erase(sender);
  return whole;
}

void on_packet(Peer sender, const Fragment& /*part*/, Bytes data) {
  append(sender, data);
}

}  // namespace strictmpi
