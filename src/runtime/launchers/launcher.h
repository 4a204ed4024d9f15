#pragma once

#include <memory>
#include <optional>
#include <string>

namespace strictmpi {

// What a cluster's launcher does for the processes that it has started. All functions throw std::runtime_error.
class Launcher {
 public:
  // Values are words of at most this many letters and digits.
  static constexpr std::size_t kLongestValue = 800;

  virtual ~Launcher() = default;

  virtual int size() = 0;
  virtual int appnum() = 0;
  virtual void put(const std::string& key, const std::string& value) = 0;
  // Waits for all ranks, whose values can then be got.
  virtual void fence() = 0;
  virtual std::string get(int rank, const std::string& key) = 0;
  virtual void finalize() = 0;
  // A connection that cannot be made again. A monitor that is handed it finalizes in the rank's place.
  virtual std::optional<int> socket() const { return std::nullopt; }
};

// This process's rank, if such a launcher has started it.
std::optional<int> rank_by_launcher();
std::unique_ptr<Launcher> connect_to_launcher();
// For a process with no such launcher: says so if it is the first of several that were surely meant as one job.
void note_if_started_apart();
// A program that this one starts is then no rank.
void hide_launcher();
// For a monitor, as its last word. With a status, the launcher ends the job without waiting for every host.
void part_from_launcher(int socket, std::optional<int> abort_status);

std::unique_ptr<Launcher> connect_by_pmi(int socket, int rank, int size);
void part_by_pmi(int socket, std::optional<int> abort_status);
std::unique_ptr<Launcher> connect_by_pmix();
void abort_by_pmix(int status);

}  // namespace strictmpi
