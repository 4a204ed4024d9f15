// Validates the arguments that configure a file: its access mode, its view and its data representation.
#pragma once

#include "checks/common/name.h"
#include "runtime/files/file.h"

namespace strictmpi::checks {

unsigned access_mode(unsigned mode, Name name);

// Reports a pipe or another stream that has been opened as a file with random access.
void mode_suits_file(const File& file);
Count view_displacement(Count displacement, const File& file, Name name);
void can_be_viewed(const Datatype& etype, const Datatype& filetype, const File& file);

const Representation& known_representation(std::string_view representation, Name name);
void is_new_representation(std::string_view representation);

}  // namespace strictmpi::checks
