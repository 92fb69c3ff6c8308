// A drawing shows a picture as text, in colour if the terminal has it.
#pragma once

#include <string>

#include "formatter/pictures/raster.h"

namespace tensorpeek {

struct Screen {
  enum class Colours : uint8_t { none, palette, rgb };

  int columns, rows;
  Colours colours;
};

class Drawing {
 public:
  /// Fits the picture to the screen.
  Drawing(const Picture& picture, const DType& dtype, const Screen& screen);

  void add(const Numbers& numbers, int64_t flat_index) { raster_.add(numbers, flat_index); }
  std::string text() const;

 private:
  struct Fit {
    int cell_rows, cell_columns;  // These give the size of the raster.
    int rows, columns;            // These give the size of the text.
  };

  static Fit fit(const Picture& picture, const Screen& screen);
  std::string line_plot() const;
  std::string cell_plot() const;
  std::string character(int row, int column, const Scale& scale) const;
  Rgb colour(int cell_row, int cell_column, const Scale& scale) const;
  std::string legend(const Scale& scale) const;
  std::string column_axis(size_t indent) const;

  const DType* dtype_;
  Screen::Colours colours_;
  Fit fit_;
  Raster raster_;
};

}  // namespace tensorpeek
