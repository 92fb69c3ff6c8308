#include "formatter/pictures/drawing.h"

#include <algorithm>
#include <cmath>

#include "formatter/array/decimal.h"

namespace tensorpeek {
namespace {

using Colours = Screen::Colours;
using Kind = Picture::Kind;

constexpr std::string_view shades = " .:-=+*#%@";
constexpr std::string_view reset = "\x1b[0m";
constexpr int label_digits = 4;
constexpr int widest_label = sizeof "-1.234e+100";
constexpr int line_plot_rows = 11;

enum Layer : uint8_t { foreground = 38, background = 48 };

std::string paint(Layer layer, const Rgb& rgb, Colours colours) {
  if (colours == Colours::rgb)
    return fmt::format("\x1b[{};2;{};{};{}m", int{layer}, rgb[0], rgb[1], rgb[2]);
  // Of the 256 colours, 216 are a cube whose levels are 0, 95, 135, 175, 215 and 255.
  const auto step = [](int level) { return level < 48 ? 0 : std::max((level - 35) / 40, 1); };
  return fmt::format("\x1b[{};5;{}m", int{layer},
                     16 + (36 * step(rgb[0])) + (6 * step(rgb[1])) + step(rgb[2]));
}

char shade(const Scale& scale, const WideFloat& value) {
  return shades[std::lround(scale.fraction(value) * (shades.size() - 1))];
}

/// Returns the letter that marks a NaN or an infinity in the cell, or else an empty string.
std::string mark(const Cell& cell, Colours colours) {
  if (!cell.has_nan && !cell.has_inf) return {};
  std::string letter = cell.has_nan ? "N" : "I";
  if (colours == Colours::none) return letter;
  return paint(background, non_finite_colour, colours) + paint(foreground, {}, colours) + letter +
         std::string(reset);
}

/// Formats a value with enough digits to tell the ends of the scale apart.
std::string label(const WideFloat& value, const Scale& scale) {
  int digits = label_digits;
  while (digits < 20 && scale.low < scale.high &&
         rounded_text(scale.low, digits) == rounded_text(scale.high, digits))
    ++digits;
  return rounded_text(value, digits);
}

int at_most(int64_t size, int room) { return static_cast<int>(std::min<int64_t>(size, room)); }

}  // namespace

// A character is about twice as tall as it is wide, and in colour it shows two cells.
Drawing::Fit Drawing::fit(const Picture& picture, const Screen& screen) {
  const int margin = picture.kind == Kind::line
                         ? widest_label + 1
                         : static_cast<int>(fmt::formatted_size("{} ||", picture.rows() - 1));
  const int width = std::max(screen.columns - margin, 1);
  const int widening = std::max(at_most(width / picture.columns(), 4), 1);
  int columns = at_most(picture.columns(), width);
  if (picture.kind == Kind::line)
    return {1, columns, std::min(line_plot_rows, screen.rows), columns * widening};

  const int zoom = std::min(widening / 2, at_most(screen.rows / picture.rows(), 2));
  if (zoom > 0) {
    const auto rows = static_cast<int>(picture.rows());
    return {rows, columns, rows * zoom, columns * 2 * zoom};
  }
  const int stacked = screen.colours == Colours::none ? 1 : 2;
  if (picture.kind == Kind::heat_map) {
    const int rows = at_most(picture.rows(), screen.rows * stacked);
    return {rows, columns, rows <= screen.rows ? rows : (rows + 1) / 2,
            columns * (columns < 16 ? widening : 1)};
  }
  const double scale =
      std::min({1., 1. * width / picture.columns(), 2. * screen.rows / picture.rows()});
  const auto scaled = [&](double size) {
    return std::max(static_cast<int>(std::lround(size * scale)), 1);
  };
  const int rows = scaled(picture.rows() / 2.);
  columns = scaled(picture.columns());
  return {at_most(picture.rows(), rows * stacked), columns, rows, columns};
}

Drawing::Drawing(const Picture& picture, const DType& dtype, const Screen& screen)
    : dtype_(&dtype),
      colours_(screen.colours),
      fit_(fit(picture, screen)),
      raster_(picture, fit_.cell_rows, fit_.cell_columns) {}

std::string Drawing::column_axis(size_t indent) const {
  const std::string last = std::to_string(raster_.picture().columns() - 1);
  const bool has_room = last != "0" && std::ssize(last) + 1 < fit_.columns;
  return fmt::format("{:{}}0{:>{}}", "", indent, has_room ? last : "",
                     has_room ? fit_.columns - 1 : 0);
}

std::string Drawing::line_plot() const {
  const Cell whole = raster_.whole();
  const Scale scale{whole.min, whole.max};
  const std::string top = whole.count > 0 ? label(scale.high, scale) : "";
  const std::string bottom = whole.count > 0 ? label(scale.low, scale) : "";
  const size_t indent = std::max(top.size(), bottom.size());
  const int rows = scale.low < scale.high ? fit_.rows : 1;
  const auto height = [&](const WideFloat& value) {
    return std::lround(scale.fraction(value) * (rows - 1));
  };
  const auto cell = [&](int column) {
    return raster_.at(0, column * fit_.cell_columns / fit_.columns);
  };

  std::string text;
  for (int row = rows - 1; row >= 0; --row) {
    const std::string_view end = row == 0 ? std::string_view(bottom) : "";
    text += fmt::format("{:>{}} |", row == rows - 1 ? top : end, indent);
    for (int column = 0; column < fit_.columns; ++column) {
      const Cell here = cell(column);
      text += here.count > 0 && height(here.min) <= row && row <= height(here.max) ? '*' : ' ';
    }
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  text += fmt::format("{:{}} +", "", indent);
  for (int column = 0; column < fit_.columns; ++column) {
    const std::string letter = mark(cell(column), colours_);
    text += letter.empty() ? "-" : letter;
  }
  return text + '\n' + column_axis(indent + 2);
}

Rgb Drawing::colour(int cell_row, int cell_column, const Scale& scale) const {
  const Picture& picture = raster_.picture();
  if (picture.kind == Kind::heat_map) return scale.heat(raster_.at(cell_row, cell_column).mean());
  Rgb rgb;
  for (int i = 0; i < 3; ++i)
    rgb[i] = scale.level(raster_.at(cell_row, cell_column, picture.channel_of(i)).mean());
  return rgb;
}

std::string Drawing::character(int row, int column, const Scale& scale) const {
  const int upper = 2 * row * fit_.cell_rows / (2 * fit_.rows);
  const int lower = ((2 * row) + 1) * fit_.cell_rows / (2 * fit_.rows);
  column = column * fit_.cell_columns / fit_.columns;
  Cell both = raster_.at(upper, column);
  both.add(raster_.at(lower, column));
  if (std::string letter = mark(both, colours_); !letter.empty()) return letter;

  if (colours_ != Colours::none) {
    const Rgb above = colour(upper, column, scale);
    const Rgb below = colour(lower, column, scale);
    return paint(background, below, colours_) +
           (above == below ? " " : paint(foreground, above, colours_) + "▀");
  }
  if (raster_.picture().kind == Kind::heat_map) return {shade(scale, both.mean())};
  const Rgb rgb = colour(upper, column, scale);
  return {shade({0, 255}, (0.3 * rgb[0]) + (0.59 * rgb[1]) + (0.11 * rgb[2]))};
}

std::string Drawing::legend(const Scale& scale) const {
  std::string bar(shades);
  if (colours_ != Colours::none) {
    constexpr int steps = 15;
    const Scale along{0, steps};
    bar.clear();
    for (int i = 0; i <= steps; ++i) {
      const uint8_t grey = along.level(i);
      const bool heat = raster_.picture().kind == Kind::heat_map;
      bar += paint(background, heat ? along.heat(i) : Rgb{grey, grey, grey}, colours_) + ' ';
    }
    bar += reset;
  }
  return fmt::format("scale: {} |{}| {}", label(scale.low, scale), bar, label(scale.high, scale));
}

std::string Drawing::cell_plot() const {
  const Picture& picture = raster_.picture();
  const Cell whole = raster_.whole();
  Cell means;
  for (int i = 0; i < raster_.rows() * raster_.columns(); ++i) {
    const Cell cell = raster_.at(i / raster_.columns(), i % raster_.columns());
    if (cell.count > 0) means.add({0, cell.mean(), cell.mean()});
  }
  const Scale scale = picture.kind == Kind::image ? Scale::for_image(*dtype_, whole.min, whole.max)
                                                  : Scale{means.min, means.max};
  const std::string last_row = std::to_string(picture.rows() - 1);
  std::string text;
  for (int row = 0; row < fit_.rows; ++row) {
    const std::string_view end =
        row == fit_.rows - 1 && last_row != "0" ? std::string_view(last_row) : "";
    text += fmt::format("{:>{}} |", row == 0 ? "0" : end, last_row.size());
    for (int column = 0; column < fit_.columns; ++column) text += character(row, column, scale);
    text.append(colours_ == Colours::none ? "" : reset) += "|\n";
  }
  text += column_axis(last_row.size() + 2);
  if (whole.count == 0) return text;
  text += '\n' + legend(scale);
  if (raster_.rows() < picture.rows() || raster_.columns() < picture.columns()) {
    const Scale all{whole.min, whole.max};
    text += fmt::format("\ncells are means; elements run from {} to {}", label(all.low, all),
                        label(all.high, all));
  }
  return text;
}

std::string Drawing::text() const {
  std::string text = raster_.picture().kind == Kind::line ? line_plot() : cell_plot();
  const Cell whole = raster_.whole();
  if (whole.has_nan) text += fmt::format("\n{}: has a nan", mark({.has_nan = true}, colours_));
  if (whole.has_inf) text += fmt::format("\n{}: has an inf", mark({.has_inf = true}, colours_));
  if (dtype_->kind == DType::Kind::complex) text += "\ncomplex: by magnitude";
  return text;
}

}  // namespace tensorpeek
