// The error classes and codes that the program has added with MPI_Add_error_class and MPI_Add_error_code. Their values
// belong to the ABI, and are opaque here. A value is not issued again after it has been removed.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>

namespace strictmpi {

class UserErrors {
 public:
  struct Entry {
    int error_class;
    std::optional<std::string> text;
  };

  explicit UserErrors(int last_predefined) : last_predefined_(last_predefined), last_issued_(last_predefined) {}

  int add_class() { return add_code(last_issued_ + 1); }
  int add_code(int error_class) {
    entries_[last_issued_ + 1] = {error_class, std::nullopt};
    return ++last_issued_;
  }
  void remove(int code) { entries_.erase(code); }
  void set_text(int code, std::optional<std::string> text) { entries_.at(code).text = std::move(text); }

  const Entry* find(int code) const {
    auto position = entries_.find(code);
    return position == entries_.end() ? nullptr : &position->second;
  }
  bool is_class(int code) const { return find(code) != nullptr && find(code)->error_class == code; }
  bool has_codes(int error_class) const {
    return std::ranges::any_of(entries_, [&](const auto& entry) {
      return entry.first != error_class && entry.second.error_class == error_class;
    });
  }
  int last_used() const { return entries_.empty() ? last_predefined_ : entries_.rbegin()->first; }

 private:
  int last_predefined_;
  int last_issued_;
  std::map<int, Entry> entries_;
};

}  // namespace strictmpi
