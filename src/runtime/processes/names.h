// The name service: MPI_Publish_name, MPI_Unpublish_name and MPI_Lookup_name. A name is visible to all of this user's
// jobs on the host, for as long as the process that published it lives. Each job can publish a name once, and finds its
// own first. A name is a memfd that other processes find in /proc, except that in a job that spans hosts the monitor
// keeps the names.
#pragma once

#include "runtime/calls/call.h"

namespace strictmpi {

void publish_name(std::string_view service, std::string_view port);
void unpublish_name(std::string_view service, std::string_view port);
std::string lookup_name(std::string_view service);

struct PublishedName {
  std::string service;
  std::string port;
  Call published;
};

// Returns the names which this process has not unpublished.
std::vector<PublishedName> published_names();

}  // namespace strictmpi
