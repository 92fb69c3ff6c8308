#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace tensorpeek {

struct Flag {
  std::string_view name;
  std::string_view value;  // its name in the help, or empty if the flag takes none
  std::string_view purpose;
};

/// The flags that were given to a command. It tracks their use, so that none is dropped in silence.
struct Flags {
  std::map<std::string_view, std::string> flags;
  mutable std::set<std::string_view> used_flags;

  /// This is for a caller that acts on the flag, which then counts as used.
  std::optional<std::string> flag(std::string_view name) const {
    const auto found = flags.find(name);
    if (found == flags.end()) return std::nullopt;
    used_flags.insert(found->first);
    return found->second;
  }
  bool has_flag(std::string_view name) const { return flags.contains(name); }
};

}  // namespace tensorpeek
