// A drawing shows a picture as text, in colour if the terminal has it.
#pragma once

#include <string>

#include "formatter/pictures/raster.h"
#include "formatter/pictures/scale.h"

namespace tensorpeek {

struct Screen {
  enum class Colours : uint8_t { none, palette, rgb };

  int columns, rows;
  Colours colours;
};

class Drawing {
 public:
  struct Fit {
    int cell_rows, cell_columns;  // These give the size of the raster.
    int rows, columns;            // These give the size of the text.
  };
  static Fit fit(const Picture& picture, const Screen& screen);

  /// The raster must have the size that `fit` gives, and both it and `all` must outlive this.
  Drawing(const Raster& raster, const Statistics& all, const DType& dtype, const Screen& screen,
          const std::optional<Scale>& range);

  std::string text() const;

 private:
  Scale chosen_scale() const;
  std::string line_plot() const;
  std::string cell_plot() const;
  std::string character(int row, int column) const;
  Mark mark_of(int cell_row, int cell_column) const;
  uint8_t level(int cell_row, int cell_column, int channel) const;
  Rgb colour(int cell_row, int cell_column) const;
  std::string legend() const;
  std::string column_axis(size_t indent) const;
  std::string notes() const;

  const Raster& raster_;
  const Statistics& all_;
  const DType& dtype_;
  Screen::Colours colours_;
  Fit fit_;
  Scale scale_;
};

}  // namespace tensorpeek
