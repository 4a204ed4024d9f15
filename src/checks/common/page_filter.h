// The shape of strictmpi_hook_filter, by which the hooks of -fsanitize=mpi dismiss most loads and stores. The table
// counts the marks on each page, where pages that lie a multiple of kFilterPages apart count as one. An access of up to
// kFilterReach bytes need not be reported if the page of its first byte has no mark. The values are part of the
// binary interface of hook_interface.h.
#pragma once

#include <cstddef>

namespace strictmpi::hooks {

inline constexpr int kFilterPageBits = 12;
inline constexpr std::size_t kFilterPages = 1 << 16;
inline constexpr std::size_t kFilterReach = 16;

}  // namespace strictmpi::hooks
