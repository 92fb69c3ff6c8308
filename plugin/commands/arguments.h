// A command line, split into operands and flags.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "plugin/core/options.h"

namespace tensorpeek {

struct Flag {
  std::string_view name;
  std::string_view value;  // its name in the help; empty if the flag takes none
  std::string_view purpose;
};

struct Arguments {
  std::vector<std::string> words;  // without their quotes
  std::map<std::string_view, std::string> flags;
  Options options;  // the session's, and those given for this call

  std::optional<std::string> flag(std::string_view name) const;
  /// All the words as one expression.
  std::string joined() const;
  /// An expression, and the last word. `last` says in an error what that should be.
  Result<std::pair<std::string, std::string>> tensor_and(std::string_view last) const;
};

/// Words end at spaces outside quotes and brackets. With `takes_options`, each option is a flag.
Result<Arguments> parse_arguments(std::string_view line, std::span<const Flag> flags,
                                  bool takes_options, const Options& options);

}  // namespace tensorpeek
