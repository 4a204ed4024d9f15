// The catalogue's entries (errmsgs/findings/) in the form that `strictmpi explain` and SARIF's rules show.
#pragma once

#include <span>
#include <string>

namespace strictmpi::reports {

struct Explanation {
  std::string text() const;
  std::string markdown() const;

  const char* id;
  const char* severity;
  // Empty if the error class varies.
  const char* mpi_class;
  // The message, with each placeholder written as <name>.
  const char* message;
  const char* section;
  const char* fix;
  // How the programs are built and run.
  const char* commands;
  // The programs' language, as Markdown names it.
  const char* language;
  const char* wrong_program;
  const char* fixed_program;
};

// tools/generator writes the definition of this function.
std::span<const Explanation> explanations();

// Returns null for an unknown id, such as one of a later version.
const Explanation* find_explanation(std::string_view id);

}  // namespace strictmpi::reports
