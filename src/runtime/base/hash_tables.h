// The hash tables of code that ranks load. Abseil's own cannot be linked into a shared library from Debian's static
// archives, since they have a thread-local variable that only a program can address.
#pragma once

#include <absl/hash/hash.h>

#include <unordered_map>
#include <unordered_set>

namespace strictmpi {

template <class Key, class Value>
using HashMap = std::unordered_map<Key, Value, absl::Hash<Key>>;

template <class Key>
using HashSet = std::unordered_set<Key, absl::Hash<Key>>;

}  // namespace strictmpi
