// This style matches PyTorch's `repr` byte for byte, including its inconsistencies.

#include <algorithm>
#include <cmath>
#include <limits>

#include "formatter/styles/brackets.h"
#include "formatter/styles/notation.h"
#include "formatter/styles/style.h"

namespace tensorpeek {
namespace {

using Form = Notation::Form;
using Kind = DType::Kind;

constexpr std::string_view torch_opening = "tensor(";

/// Chooses a notation and a width. The real parts and the imaginary parts each have their own.
struct TorchColumn {
  Notation notation;
  size_t width = 1;
};

TorchColumn measure_floats(const Sample& sample, bool imaginary, const PrintOptions& options) {
  // PyTorch leaves out what equals zero in the tensor's dtype. float8_e8m0fnu has no zero, so there
  // it leaves out the smallest value.
  const double zero = sample.dtype->name == "float8_e8m0fnu" ? 0x1p-127 : 0;
  const auto for_each_measured = [&](const auto& visit) {
    for (const Element& element : sample.elements) {
      const double value = imaginary ? element.imag : element.real;
      if (value != zero && std::isfinite(value)) visit(value);
    }
  };

  double smallest = std::numeric_limits<double>::infinity();
  double largest = 0;
  bool whole = true;
  for_each_measured([&](double value) {
    smallest = std::min(smallest, std::abs(value));
    largest = std::max(largest, std::abs(value));
    whole = whole && value == std::floor(value);
  });
  TorchColumn column;
  if (largest == 0) return column;

  const bool wide_range = largest / smallest > 1000 || largest > 1e8 || smallest < 1e-4;
  const bool scientific =
      options.sci_mode == SciMode::automatic ? wide_range : options.sci_mode == SciMode::on;
  const Form form = whole ? Form::whole : Form::fixed;
  column.notation = {scientific ? Form::scientific : form, options.precision,
                     options.precision == full_precision, sample.dtype->fits_float32()};
  if (column.notation.exact) column.notation.digits = exact_digits(sample, column.notation);
  std::string text;
  for_each_measured([&](double value) {
    text.clear();
    append_real(text, value, column.notation);
    column.width = std::max(column.width, text.size());
  });
  return column;
}

void append_torch_values(std::string& out, const Sample& sample, const PrintOptions& options) {
  const Kind kind = sample.dtype->kind;
  const bool floating = sample.dtype->is_floating();
  const TorchColumn real = floating ? measure_floats(sample, false, options) : TorchColumn{};
  const TorchColumn imag =
      kind == Kind::complex ? measure_floats(sample, true, options) : TorchColumn{};

  const Cells cells(sample, [&](std::string& text, const Element& element) {
    bool is_real_part = true;
    append_element(text, element, kind, [&](std::string& part, double value) {
      const size_t start = part.size();
      append_real(part, value, is_real_part ? real.notation : imag.notation);
      const size_t length = part.size() - start;
      if (is_real_part && length < real.width) part.insert(start, real.width - length, ' ');
      is_real_part = false;
    });
  });

  const size_t width = floating ? real.width : std::max<size_t>(cells.width(), 1);
  const auto pitch = static_cast<int64_t>(width + 2 + (kind == Kind::complex ? imag.width + 1 : 0));
  const int64_t room =
      options.linewidth - std::ssize(torch_opening) - (std::ssize(sample.selection.axes) - 1);
  append_brackets(out, sample.selection, cells,
                  {.indent = torch_opening.size(),
                   .cell_width = width,
                   .per_line = std::max<int64_t>(room / pitch, 1),
                   .gap = options.edgeitems == 0 ? "..." : " ..."});
}

std::vector<std::string> torch_keywords(const Header& header, const PrintOptions& options) {
  std::vector<std::string> result;
  if (header.device != "cpu") result.push_back(fmt::format("device='{}'", header.device));

  const bool empty = element_count(header.shape) == 0;
  if (empty ? header.shape.size() != 1 : options.edgeitems == 0)
    result.push_back("size=" + python_tuple(header.shape));
  const std::string_view dtype = header.dtype->name;
  const bool shown_by_values = dtype == "complex64" || dtype == "int64" || dtype == "bool";
  if (dtype != "float32" && (empty || !shown_by_values))
    result.push_back(fmt::format("dtype=torch.{}", dtype));

  if (!header.marks.grad_fn.empty()) {
    result.push_back(fmt::format("grad_fn=<{}>", header.marks.grad_fn));
  } else if (header.marks.requires_grad) {
    result.emplace_back("requires_grad=True");
  }
  return result;
}

}  // namespace

void append_torch(std::string& out, const Header& header, const Sample& sample,
                  const PrintOptions& options) {
  out += torch_opening;
  if (element_count(header.shape) == 0) {
    out += "[]";
  } else {
    append_torch_values(out, sample, options);
  }
  // PyTorch takes the last line of values to be two columns longer than it is.
  auto column = static_cast<int64_t>(out.size() - (out.rfind('\n') + 1)) + 2;
  for (const std::string& keyword : torch_keywords(header, options)) {
    column += std::ssize(keyword) + 2;
    if (column > options.linewidth) {
      out += ",\n" + std::string(torch_opening.size(), ' ');
      column = std::ssize(torch_opening) + std::ssize(keyword);
    } else {
      out += ", ";
    }
    out += keyword;
  }
  out += ')';
}

}  // namespace tensorpeek
