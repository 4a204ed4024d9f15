// The client of a cluster's launcher: a key-value store and a barrier, implemented over PMI in pmi.cpp and over PMIx in
// pmix.cpp.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "runtime/config/launcher_variables.h"

namespace strictmpi {

// A connection to the launcher that has started this process. All functions throw std::runtime_error.
class Launcher {
 public:
  // A value consists of at most this many letters and digits.
  static constexpr std::size_t kLongestValue = 800;

  virtual ~Launcher() = default;

  virtual int size() = 0;
  virtual int appnum() = 0;
  virtual void put(const std::string& key, const std::string& value) = 0;
  // Waits for all ranks. get() can then read the values that they have put.
  virtual void fence() = 0;
  virtual std::string get(int rank, const std::string& key) = 0;
  virtual void finalize() = 0;
  // Returns the socket to the launcher, if that connection cannot be made again. A monitor that inherits the socket
  // finalizes in the rank's place.
  virtual std::optional<int> socket() const { return std::nullopt; }
};

std::unique_ptr<Launcher> connect_to_launcher();
// Prints a note if this process, which has neither PMI nor PMIx, is the first of several Slurm tasks that were surely
// meant as one job.
void warn_if_started_without_pmi();
// Ends a monitor's connection to the launcher. With a status, the launcher aborts the job without waiting for every
// host.
void disconnect_from_launcher(int socket, std::optional<int> abort_status);

std::unique_ptr<Launcher> connect_by_pmi(int socket, int rank, int size);
// `address` is "HOST:PORT".
std::unique_ptr<Launcher> connect_by_pmi_port(const std::string& address, int rank);
void disconnect_by_pmi(int socket, std::optional<int> abort_status);
std::unique_ptr<Launcher> connect_by_pmix();
void abort_by_pmix(int status);

}  // namespace strictmpi
