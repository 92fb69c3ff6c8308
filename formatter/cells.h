// The second step of printing: each shown element as text, and the widest of them.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "formatter/selection.h"

namespace tensorpeek {

inline constexpr char unreadable_mark = '?';

class Cells {
 public:
  /// `append(out, element)` writes one readable element.
  Cells(const Sample& sample, const auto& append) {
    ends_.reserve(sample.elements.size() + 1);
    text_.reserve(sample.elements.size() * 8);
    for (size_t i = 0; i < sample.elements.size(); ++i) {
      if (sample.is_readable(i)) {
        append(text_, sample.elements[i]);
      } else {
        text_ += unreadable_mark;
      }
      width_ = std::max(width_, text_.size() - ends_.back());
      ends_.push_back(text_.size());
    }
  }

  std::string_view operator[](size_t i) const {
    return {&text_[ends_[i]], ends_[i + 1] - ends_[i]};
  }
  size_t size() const { return ends_.size() - 1; }
  size_t width() const { return width_; }

 private:
  std::string text_;
  std::vector<size_t> ends_{0};
  size_t width_ = 0;
};

}  // namespace tensorpeek
