// The second step of printing turns each shown element into text, and measures the widest.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "formatter/array/selection.h"

namespace tensorpeek {

inline constexpr char unreadable_mark = '?';

class Cells {
 public:
  /// `append(out, element)` writes one readable element.
  Cells(const Sample& sample, const auto& append) : lengths_(sample.elements.size()) {
    text_.reserve(sample.elements.size() * 16);
    for (size_t i = 0; i < sample.elements.size(); ++i) {
      const size_t start = text_.size();
      if (sample.is_readable(i)) {
        append(text_, sample.elements[i]);
      } else {
        text_ += unreadable_mark;
      }
      lengths_[i] = static_cast<uint16_t>(text_.size() - start);
      width_ = std::max(width_, text_.size() - start);
    }
  }

  /// Returns the text of all the cells, with nothing between them.
  std::string_view text() const { return text_; }
  size_t length(size_t cell) const { return lengths_[cell]; }
  size_t size() const { return lengths_.size(); }
  size_t width() const { return width_; }

 private:
  std::string text_;
  std::vector<uint16_t> lengths_;
  size_t width_ = 0;
};

}  // namespace tensorpeek
