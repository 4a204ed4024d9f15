#include "runtime/processes/names.h"

#include <absl/strings/str_cat.h>

#include <map>

#include "generated/catalogue.h"
#include "runtime/base/hash.h"
#include "runtime/base/memory_files.h"
#include "runtime/base/no_destructor.h"
#include "runtime/clocks/logical_thread.h"
#include "runtime/state/job.h"
#include "runtime/state/monitor_link.h"

namespace strictmpi {
namespace {

using enum protocol::Name::Action;

// The contents of a published name's memfd.
struct NameRecord {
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

std::optional<NameRecord> find_name_record(std::string_view service) {
  std::optional<NameRecord> found;
  for (const Descriptor& file : open_memory_files(file_name_of(service))) {
    NameRecord record{};
    const bool is_whole = pread(file.get(), &record, sizeof record, 0) == sizeof record;
    if (is_whole && (!found || record.job == job().self.job)) found = record;
  }
  return found;
}

// Returns the file by which this host's jobs find the name, or no file if the monitor keeps the name.
Descriptor register_name(const std::string& service, const std::string& port) {
  if (job_memory().spans_hosts()) {
    if (!ask_about_name({kPublish, service, port}).empty()) refuse(problem::PortNameTaken{service});
    return {};
  }
  const std::optional<NameRecord> present = find_name_record(service);
  if (present && present->job == job().self.job) refuse(problem::PortNameTaken{service});
  NameRecord record{job().self.job, {}};
  port.copy(record.port, sizeof record.port - 1);
  Descriptor file = create_memory_file(file_name_of(service));
  or_throw(write(file.get(), &record, sizeof record), "cannot publish a name");
  return file;
}

// Returns an empty string if the service has not been published.
std::string port_of(const std::string& service) {
  if (job_memory().spans_hosts()) return ask_about_name({kLookUp, service});
  const NameRecord record = find_name_record(service).value_or(NameRecord{});
  return {record.port, strnlen(record.port, sizeof record.port)};
}

}  // namespace

void publish_name(std::string_view service, std::string_view port) {
  Descriptor file = register_name(std::string(service), std::string(port));
  singleton<Publications>()[std::string(service)] = {std::move(file), std::string(port), current_call()};
}

void unpublish_name(std::string_view service, std::string_view port) {
  auto& publications = singleton<Publications>();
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
  note_outside_input();
  if (port.empty()) refuse(problem::PortNameUnknown{service});
  return port;
}

std::vector<PublishedName> published_names() {
  std::vector<PublishedName> names;
  for (const auto& [service, each] : singleton<Publications>()) names.push_back({service, each.port, each.published});
  return names;
}

}  // namespace strictmpi
