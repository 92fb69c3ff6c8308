// Defines the user's settings, and how they are parsed and shown.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formatter/array/print_options.h"
#include "formatter/base/error.h"
#include "formatter/styles/style.h"

namespace tensorpeek {

enum class DeviceReads : uint8_t { when_explicit, always, never };

/// Holds the user's settings. An option that is not set takes the default of the current style.
struct Options {
  static constexpr int64_t terminal_linewidth = 0;

  std::optional<int64_t> linewidth, precision, threshold, edgeitems;
  std::optional<int64_t> sci_mode, style_index, stats, device_reads;

  bool operator==(const Options&) const = default;

  const Style& style() const { return all_styles()[style_index.value_or(0)]; }
  DeviceReads device_policy() const { return static_cast<DeviceReads>(device_reads.value_or(0)); }
  /// `terminal_width` is 0 if there is no terminal.
  PrintOptions for_printing(int terminal_width = 0) const;
};

/// Describes one option. The table of these drives parsing, help and completion.
struct Option {
  struct Word {
    std::string_view text;
    int64_t value;
  };
  struct Numbers {
    std::string_view unit;
    int64_t lowest, highest;
  };

  std::string_view name;
  std::string_view purpose;
  std::optional<int64_t> Options::* field;
  int64_t (*default_in)(const Style&);
  std::optional<Numbers> numbers;
  std::vector<Word> words;     // the documented values
  std::vector<Word> synonyms;  // other spellings that are accepted

  /// Describes the accepted values, as in `a number of columns (1 or more) or auto`.
  std::string accepted() const;
  /// Returns the option's current value as text.
  std::string show(const Options& options) const;
  /// Parses and stores a value. The word `default` unsets the option.
  Result<void> set(Options& options, std::string_view text) const;
};

std::span<const Option> all_options();

Result<const Option*> find_option(std::string_view name);

}  // namespace tensorpeek
