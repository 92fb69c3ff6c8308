// A command line, split into operands and flags.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "plugin/expressions/flags.h"
#include "plugin/views/options.h"

namespace tensorpeek {

struct Arguments : Flags {
  std::vector<std::string> words;  // as they were typed

  /// The other words and the flags, as they were typed.
  std::string line_without_first_word;
  Options options;  // the session's, and those given for this call

  /// All the words as one expression.
  std::string joined() const;
  /// An expression, and the last word without its quotes. `last` says in an error what that should
  /// be.
  Result<std::pair<std::string, std::string>> tensor_and(std::string_view last) const;
};

/// Reads a flag such as `--rtol`, or gives `usual` without it.
Result<double> tolerance_flag(const Arguments& arguments, std::string_view name, double usual);

/// Takes off the quotes that keep the spaces in a word.
std::string unquoted(std::string word);

/// Words end at spaces outside quotes and brackets. Each of `call_options` is also a flag.
Result<Arguments> parse_arguments(std::string_view line, std::span<const Flag> flags,
                                  std::span<const Option* const> call_options,
                                  const Options& options);

}  // namespace tensorpeek
