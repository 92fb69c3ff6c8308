#pragma once

#include <span>
#include <string>
#include <string_view>

#include "formatter/array/header.h"
#include "formatter/array/print_options.h"
#include "formatter/array/selection.h"

namespace tensorpeek {

/// A style is a way to write the values that go under the header.
struct Style {
  std::string_view name;
  PrintOptions defaults;
  void (*append)(std::string& out, const Header&, const Sample&, const PrintOptions&);
};

/// The first style is the default.
std::span<const Style> all_styles();

void append_plain(std::string& out, const Header& header, const Sample& sample,
                  const PrintOptions& options);
void append_torch(std::string& out, const Header& header, const Sample& sample,
                  const PrintOptions& options);
void append_numpy(std::string& out, const Header& header, const Sample& sample,
                  const PrintOptions& options);
void append_paddle(std::string& out, const Header& header, const Sample& sample,
                   const PrintOptions& options);

}  // namespace tensorpeek
