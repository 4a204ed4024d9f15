#include "runtime/processes/names.h"

#include <absl/strings/str_cat.h>

#include <map>

#include "generated/catalogue.h"
#include "runtime/base/hash.h"
#include "runtime/base/immortal.h"
#include "runtime/base/memory_files.h"
#include "runtime/job/job.h"
#include "runtime/job/monitor_link.h"

namespace strictmpi {
namespace {

using enum notice::Name::Action;

// What a name's file holds.
struct Listing {
  JobId job;
  char port[1024];
};

struct Publication {
  Descriptor file;
  std::string port;
  Call published;
};

using Publications = std::map<std::string, Publication, std::less<>>;

std::string file_name_of(std::string_view service) {
  return absl::StrCat("strictmpi-name-", absl::Hex(hash_of_text(service)));
}

std::optional<Listing> find_listing(std::string_view service) {
  std::optional<Listing> found;
  for (const Descriptor& file : open_memory_files(file_name_of(service))) {
    Listing listing{};
    const bool is_whole = pread(file.get(), &listing, sizeof listing, 0) == sizeof listing;
    if (is_whole && (!found || listing.job == job().self.job)) found = listing;
  }
  return found;
}

// Returns the file by which this host's jobs find the name, unless the monitor keeps it.
Descriptor list_name(const std::string& service, const std::string& port) {
  if (job_memory().spans_hosts()) {
    if (!ask_about_name({kPublish, service, port}).empty()) refuse(problem::PortNameTaken{service});
    return {};
  }
  const std::optional<Listing> present = find_listing(service);
  if (present && present->job == job().self.job) refuse(problem::PortNameTaken{service});
  Listing listing{job().self.job, {}};
  port.copy(listing.port, sizeof listing.port - 1);
  Descriptor file = create_memory_file(file_name_of(service));
  or_throw(write(file.get(), &listing, sizeof listing), "cannot publish a name");
  return file;
}

// Empty if it has none.
std::string port_of(const std::string& service) {
  if (job_memory().spans_hosts()) return ask_about_name({kLookUp, service});
  const Listing listing = find_listing(service).value_or(Listing{});
  return {listing.port, strnlen(listing.port, sizeof listing.port)};
}

}  // namespace

void publish_name(std::string_view service, std::string_view port) {
  Descriptor file = list_name(std::string(service), std::string(port));
  immortal<Publications>()[std::string(service)] = {std::move(file), std::string(port), current_call()};
}

void unpublish_name(std::string_view service, std::string_view port) {
  auto& publications = immortal<Publications>();
  const auto found = publications.find(service);
  if (found == publications.end() || found->second.port != port) refuse(problem::PortNameNotOwn{service, port});
  if (const Descriptor& file = found->second.file) {
    // A process that is looking the name up has the file open too.
    or_throw(ftruncate(file.get(), 0), "cannot unpublish a name");
  } else {
    ask_about_name({kUnpublish, found->first});
  }
  publications.erase(found);
}

std::string lookup_name(std::string_view service) {
  std::string port = port_of(std::string(service));
  if (port.empty()) refuse(problem::PortNameUnknown{service});
  return port;
}

std::vector<Call> published_names() {
  std::vector<Call> calls;
  for (const auto& [service, publication] : immortal<Publications>()) calls.push_back(publication.published);
  return calls;
}

}  // namespace strictmpi
