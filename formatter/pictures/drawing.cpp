#include "formatter/pictures/drawing.h"

#include <algorithm>
#include <cmath>

namespace tensorpeek {
namespace {

using Colours = Screen::Colours;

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

char shade(double fraction) { return shades[std::lround(fraction * (shades.size() - 1))]; }

/// Returns the letter that marks a NaN or an infinity, or else an empty string.
std::string letter_for(Mark mark, Colours colours) {
  if (mark != Mark::nan && mark != Mark::inf) return {};
  std::string letter = mark == Mark::nan ? "N" : "I";
  if (colours == Colours::none) return letter;
  return paint(background, non_finite_colour, colours) + paint(foreground, {}, colours) + letter +
         std::string(reset);
}

/// Returns the mark of two cells that are drawn as one.
Mark combined(Mark a, Mark b) {
  for (const Mark first : {Mark::nan, Mark::inf, Mark::value, Mark::speckled}) {
    if (a == first || b == first) return first;
  }
  return Mark::empty;
}

std::string label(const WideFloat& value, const Scale& scale) {
  return scale.text(value, label_digits);
}

int at_most(int64_t size, int room) { return static_cast<int>(std::min<int64_t>(size, room)); }

}  // namespace

// A character is about twice as tall as it is wide, and in colour it shows two cells.
Drawing::Fit Drawing::fit(const Picture& picture, const Screen& screen) {
  const int margin = picture.kind == Picture::Kind::line
                         ? widest_label + 1
                         : static_cast<int>(fmt::formatted_size("{} ||", picture.rows() - 1));
  const int width = std::max(screen.columns - margin, 1);
  const int widening = std::max(at_most(width / picture.columns(), 4), 1);
  int columns = at_most(picture.columns(), width);
  if (picture.kind == Picture::Kind::line)
    return {1, columns, std::min(line_plot_rows, screen.rows), columns * widening};

  const int zoom = std::min(widening / 2, at_most(screen.rows / picture.rows(), 2));
  if (zoom > 0) {
    const auto rows = static_cast<int>(picture.rows());
    return {rows, columns, rows * zoom, columns * 2 * zoom};
  }
  const int stacked = screen.colours == Colours::none ? 1 : 2;
  if (picture.kind == Picture::Kind::heat_map) {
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

Drawing::Drawing(const Raster& raster, const Statistics& all, const DType& dtype,
                 const Screen& screen, const std::optional<Scale>& range)
    : raster_(raster),
      all_(all),
      dtype_(dtype),
      colours_(screen.colours),
      fit_(fit(raster.picture(), screen)),
      scale_(range ? *range : chosen_scale()) {}

// A terminal has so few cells that their means are much closer together than the elements.
Scale Drawing::chosen_scale() const {
  std::vector<WideFloat> means;
  for (const double mean : raster_.means()) {
    if (!std::isnan(mean)) means.push_back(raster_.origin() + mean);
  }
  if (raster_.picture().kind != Picture::Kind::heat_map || means.empty())
    return automatic_scale(raster_.picture(), dtype_, all_);
  const auto [low, high] = std::ranges::minmax(means);
  return without_outliers(std::move(means), {low, high});
}

std::string Drawing::column_axis(size_t indent) const {
  const std::string last = std::to_string(raster_.picture().columns() - 1);
  const bool has_room = last != "0" && std::ssize(last) + 1 < fit_.columns;
  return fmt::format("{:{}}0{:>{}}", "", indent, has_room ? last : "",
                     has_room ? fit_.columns - 1 : 0);
}

std::string Drawing::line_plot() const {
  const std::string top = all_.finite > 0 ? label(scale_.high, scale_) : "";
  const std::string bottom = all_.finite > 0 ? label(scale_.low, scale_) : "";
  const size_t indent = std::max(top.size(), bottom.size());
  const int rows = all_.finite > 0 && scale_.low < scale_.high ? fit_.rows : 1;
  const auto height = [&](double value) {
    return std::lround(scale_.fraction(raster_.origin() + value) * (rows - 1));
  };
  const auto cell = [&](int column) { return column * fit_.cell_columns / fit_.columns; };

  std::string text;
  for (int row = rows - 1; row >= 0; --row) {
    const std::string_view end = row == 0 ? std::string_view(bottom) : "";
    text += fmt::format("{:>{}} |", row == rows - 1 ? top : end, indent);
    for (int column = 0; column < fit_.columns; ++column) {
      const double low = raster_.lows()[cell(column)];
      const double high = raster_.highs()[cell(column)];
      text += !std::isnan(low) && height(low) <= row && row <= height(high) ? '*' : ' ';
    }
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  text += fmt::format("{:{}} +", "", indent);
  for (int column = 0; column < fit_.columns; ++column) {
    const std::string letter = letter_for(raster_.mark(cell(column)), colours_);
    text += letter.empty() ? "-" : letter;
  }
  return text + '\n' + column_axis(indent + 2);
}

Mark Drawing::mark_of(int cell_row, int cell_column) const {
  Mark mark = Mark::empty;
  for (int channel = 0; channel < raster_.picture().channels(); ++channel)
    mark = combined(mark, raster_.mark(raster_.cell(cell_row, cell_column, channel)));
  return mark;
}

uint8_t Drawing::level(int cell_row, int cell_column, int channel) const {
  const double mean = raster_.means()[raster_.cell(cell_row, cell_column, channel)];
  return scale_.level(raster_.origin() + mean);
}

Rgb Drawing::colour(int cell_row, int cell_column) const {
  const Picture& picture = raster_.picture();
  Rgb rgb{};
  if (mark_of(cell_row, cell_column) == Mark::empty) return rgb;
  if (picture.kind == Picture::Kind::heat_map)
    return heat_colours()[level(cell_row, cell_column, 0)];
  for (int i = 0; i < 3; ++i) rgb[i] = level(cell_row, cell_column, picture.channel_of(i));
  return rgb;
}

std::string Drawing::character(int row, int column) const {
  const int upper = 2 * row * fit_.cell_rows / (2 * fit_.rows);
  const int lower = ((2 * row) + 1) * fit_.cell_rows / (2 * fit_.rows);
  column = column * fit_.cell_columns / fit_.columns;
  const Mark mark = combined(mark_of(upper, column), mark_of(lower, column));
  if (std::string letter = letter_for(mark, colours_); !letter.empty()) return letter;

  if (colours_ != Colours::none) {
    const Rgb above = colour(upper, column);
    const Rgb below = colour(lower, column);
    return paint(background, below, colours_) +
           (above == below ? " " : paint(foreground, above, colours_) + "▀");
  }
  if (mark == Mark::empty) return " ";
  if (raster_.picture().kind == Picture::Kind::heat_map) {
    const double fraction =
        scale_.fraction(raster_.origin() + raster_.means()[raster_.cell(upper, column)]);
    // In a pattern, only an empty cell is blank.
    return {shade(raster_.is_pattern() ? std::max(fraction, 0.1) : fraction)};
  }
  const Rgb rgb = colour(upper, column);
  return {shade(((0.3 * rgb[0]) + (0.59 * rgb[1]) + (0.11 * rgb[2])) / 255)};
}

std::string Drawing::legend() const {
  std::string bar(shades.substr(raster_.is_pattern() ? 1 : 0));
  if (colours_ != Colours::none) {
    bar.clear();
    for (int level = 0; level <= 255; level += 17) {
      const auto grey = static_cast<uint8_t>(level);
      const bool heat = raster_.picture().kind == Picture::Kind::heat_map;
      bar +=
          paint(background, heat ? heat_colours()[level] : Rgb{grey, grey, grey}, colours_) + ' ';
    }
    bar += reset;
  }
  return fmt::format("scale: {} |{}| {}", label(scale_.low, scale_), bar,
                     label(scale_.high, scale_));
}

std::string Drawing::cell_plot() const {
  const std::string last_row = std::to_string(raster_.picture().rows() - 1);
  std::string text;
  for (int row = 0; row < fit_.rows; ++row) {
    const std::string_view end =
        row == fit_.rows - 1 && last_row != "0" ? std::string_view(last_row) : "";
    text += fmt::format("{:>{}} |", row == 0 ? "0" : end, last_row.size());
    for (int column = 0; column < fit_.columns; ++column) text += character(row, column);
    text.append(colours_ == Colours::none ? "" : reset) += "|\n";
  }
  text += column_axis(last_row.size() + 2);
  return all_.finite == 0 ? text : text + '\n' + legend();
}

std::string Drawing::notes() const {
  std::string text;
  const bool has_means = raster_.is_shrunk() && raster_.picture().kind != Picture::Kind::line;
  if (all_.finite > 0 && (has_means || scale_.clips(all_))) {
    const Scale extremes{all_.min.value, all_.max.value};
    text += fmt::format("\n{}{}elements run from {} to {}", has_means ? "cells are means" : "",
                        !has_means             ? ""
                        : raster_.is_pattern() ? " of what is not 0; "
                                               : "; ",
                        label(extremes.low, extremes), label(extremes.high, extremes));
  }
  const auto explain = [&](Mark mark, int64_t count, std::string_view name, std::string_view one) {
    if (count == 0) return;
    text += fmt::format("\n{}: ", letter_for(mark, colours_));
    text += raster_.is_speckled()
                ? fmt::format("is mostly {0}; there are {1} {0} in all", name, count)
                : fmt::format("has {} {}", one, name);
  };
  explain(Mark::nan, all_.nans, "nan", "a");
  explain(Mark::inf, all_.infinities, "inf", "an");
  if (dtype_.kind == DType::Kind::complex) text += "\ncomplex: by magnitude";
  return text;
}

std::string Drawing::text() const {
  return (raster_.picture().kind == Picture::Kind::line ? line_plot() : cell_plot()) + notes();
}

}  // namespace tensorpeek
