// This style matches Paddle's `repr` byte for byte. Each element has its own notation, and is
// padded on the right.

#include <algorithm>
#include <cmath>

#include "formatter/styles/brackets.h"
#include "formatter/styles/number.h"
#include "formatter/styles/style.h"

namespace tensorpeek {
namespace {

using Form = Notation::Form;
using Kind = DType::Kind;

constexpr std::string_view paddle_opening = "Tensor(";
constexpr int64_t most_empty_rows = 100'000;

void append_item(std::string& out, const Element& element, const DType& dtype,
                 const PrintOptions& options) {
  const Notation notation{options.sci_mode == SciMode::on ? Form::scientific : Form::fixed,
                          std::max(options.precision, 0), options.precision == full_precision,
                          dtype.fits_float32()};
  if (dtype.kind == Kind::complex) {
    out += '(';
    append_real(out, element.real, notation);
    if (element.imag >= 0) out += '+';
    append_real(out, element.imag, notation);
    out += "j)";
  } else if (dtype.kind != Kind::real) {
    append_integer(out, element, dtype.kind);
  } else if (notation.form == Form::fixed && element.real == std::ceil(element.real)) {
    append_real(out, element.real, {Form::fixed});
    out += '.';
  } else {
    append_real(out, element.real, notation);
  }
}

/// Complex numbers compare by their real parts, and then by the imaginary ones.
bool is_negative(const Element& element, const DType& dtype) {
  if (!dtype.is_floating()) return dtype.kind == Kind::signed_integer && element.integer < 0;
  return element.real == 0 ? element.imag < 0 : element.real < 0;
}

/// Paddle measures only the elements that a summary would show, even when it shows them all.
bool is_measured(int64_t flat_index, const Selection& selection, int64_t edge) {
  for (size_t axis = selection.axes.size(); axis-- > 0 && edge > 0;) {
    const int64_t shown = selection.axes[axis].shown();
    if (flat_index % shown >= edge && flat_index % shown < shown - edge) return false;
    flat_index /= shown;
  }
  return true;
}

void append_paddle_values(std::string& out, const Sample& sample, const PrintOptions& options) {
  const DType& dtype = *sample.dtype;
  size_t width = 0;
  bool has_negative = false;
  for (int64_t i = 0; i < std::ssize(sample.elements); ++i) {
    if (!is_measured(i, sample.selection, options.edgeitems)) continue;
    std::string text;
    append_item(text, sample.elements[i], dtype, options);
    width = std::max(width, text.size());
    has_negative = has_negative || is_negative(sample.elements[i], dtype);
  }

  const Cells cells(sample, [&](std::string& text, const Element& element) {
    const size_t start = text.size();
    append_item(text, element, dtype, options);
    if (text.size() >= start + width) return;
    if (has_negative && !is_negative(element, dtype)) text.insert(start, 1, ' ');
    text.resize(start + width, ' ');
  });
  const int64_t room =
      options.linewidth - std::ssize(paddle_opening) - (std::ssize(sample.selection.axes) - 1);
  append_brackets(out, sample.selection, cells,
                  {.indent = paddle_opening.size(),
                   .per_line = std::max<int64_t>(room / static_cast<int64_t>(width + 2), 1),
                   .gap = "..."});
}

std::string place(const Header& header) {
  if (std::ranges::count(header.marks.others, "pinned") > 0) return "gpu_pinned";
  return header.device.starts_with("cuda") ? "gpu" + header.device.substr(4) : header.device;
}

}  // namespace

void append_paddle(std::string& out, const Header& header, const Sample& sample,
                   const PrintOptions& options) {
  out += fmt::format("{}shape={}, dtype={}, place=Place({}), stop_gradient={},\n{:{}}",
                     paddle_opening, bracketed(header.shape), header.dtype->name, place(header),
                     header.marks.requires_grad ? "False" : "True", "", paddle_opening.size());
  // An empty tensor is never summarised, and Paddle writes `[]` for each of its rows.
  const auto empty_axis = std::ranges::find(header.shape, 0);
  if (empty_axis != header.shape.end() &&
      element_count({header.shape.begin(), empty_axis}) > most_empty_rows) {
    out += "[...]";
  } else {
    append_paddle_values(out, sample, options);
  }
  out += ')';
}

}  // namespace tensorpeek
