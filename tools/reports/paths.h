// Makes the paths in reports relative to the project's source root, and chooses the frame that an annotation points at.
#pragma once

#include <filesystem>
#include <optional>

#include "reports/finding.h"

namespace strictmpi::reports {

// Returns the given folder; or else the checkout of the CI job, or the one around the working directory; or else the
// working directory.
std::filesystem::path find_source_root(const std::string& given);

// Returns the file's path relative to the folder, or nullopt if the file is not inside it.
std::optional<std::string> path_within(const std::filesystem::path& folder, const std::filesystem::path& file);

// "src/halo.c:41", or with no line, "(bin/halo+0x11cf)".
std::string place_of(const SourceFrame& frame, const std::filesystem::path& folder);

// Returns the frame that a tool should point at: the innermost in the project's own sources, or else the innermost with
// a line, or else the innermost. Returns null if the stack is empty.
const SourceFrame* own_frame(const SourceLocation& location, const std::filesystem::path& source_root);
// Returns the frame to point at in the finding's first location, which is the call at fault.
const SourceFrame* own_frame(const Finding& finding, const std::filesystem::path& source_root);

}  // namespace strictmpi::reports
