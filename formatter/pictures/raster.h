// A raster shrinks a picture to cells. Each cell counts the NaNs and infinities in it, so that
// shrinking cannot hide one.
#pragma once

#include <vector>

#include "formatter/array/kernels/flat_indices.h"
#include "formatter/array/kernels/numbers.h"
#include "formatter/pictures/picture.h"

namespace tensorpeek {

/// Returns how many cells of `step` indices cover an axis that is not empty.
inline int64_t cells_in(int64_t size, int64_t step) { return ((size - 1) / step) + 1; }

/// Bins divide the indices of one axis among cells. There are never more cells than indices.
class Bins {
 public:
  static Bins evenly(int64_t size, int64_t cells) { return {size, cells, size}; }
  /// The last cell may have fewer than `step` indices.
  static Bins by_step(int64_t size, int64_t step);

  int64_t cells() const { return std::ssize(starts_) - 1; }
  int64_t cell_of(int64_t index) const;
  /// This also takes the cell after the last.
  int64_t start_of(int64_t cell) const { return starts_[cell]; }
  int64_t size_of(int64_t cell) const { return starts_[cell + 1] - starts_[cell]; }

 private:
  Bins(int64_t size, int64_t cells, int64_t span);

  int64_t span_;  // The cells divide this many indices evenly.
  std::vector<int64_t> starts_;
};

/// What a cell is drawn as. A speckled one is a value, with some NaNs or infinities in it.
enum class Mark : uint8_t { value, nan, inf, empty, speckled };

class Raster {
 public:
  /// A pattern is of a sparse tensor. Its cells are the means of the elements that are not zero.
  /// Cells hold their distance from `origin`, which lets large integers keep their last digits.
  Raster(const Picture& picture, Bins rows, Bins columns, bool is_pattern, const WideFloat& origin);

  /// The picture's layout, with its axes in the order that is quickest to read. Flat indices are
  /// those of this layout.
  const Layout& reading_order() const { return reading_order_; }
  /// Adds a chunk, whose flat indices must be consecutive unless the raster is a pattern. Complex
  /// elements add their magnitudes.
  void add(const Numbers& numbers, const FlatIndices& flat_indices);
  /// Turns the sums into means, which lie between `least` and `most`, and chooses the marks.
  void finish(const WideFloat& least, const WideFloat& most);

  const Picture& picture() const { return picture_; }
  int64_t rows() const { return bins_[0].cells(); }
  int64_t columns() const { return bins_[1].cells(); }
  bool is_pattern() const { return is_pattern_; }
  bool is_shrunk() const { return rows() < picture_.rows() || columns() < picture_.columns(); }
  size_t cell(int64_t row, int64_t column, int channel = 0) const {
    return (((row * columns()) + column) * picture_.channels()) + channel;
  }

  const WideFloat& origin() const { return origin_; }
  /// These are of the finite elements, and are NaN for a cell with none. Only a line has extremes.
  std::span<const double> means() const { return sums_; }
  std::span<const double> lows() const { return lows_; }
  std::span<const double> highs() const { return highs_; }

  Mark mark(size_t cell) const { return marks_.empty() ? Mark::value : marks_[cell]; }
  /// This is empty if every cell is a value.
  std::span<const Mark> marks() const { return marks_; }
  /// Where NaNs or infinities are strewn over so many cells that marks would hide the picture, a
  /// cell is marked only if they are most of it.
  bool is_speckled() const { return is_speckled_; }

 private:
  struct Tally {
    int64_t nans, infinities, nonzeros;
  };

  template <class T>
  void add_real(std::span<const T> values, const FlatIndices& flat_indices);
  template <class T>
  void add_run(std::span<const T> values, int64_t flat_index);
  template <class T>
  void add_to_cell(size_t cell, const T* values, int64_t count, int64_t stride);
  void add_one(size_t cell, double value);
  size_t cell_at(int64_t flat_index) const;
  template <class Visit>
  void each_cell(const Visit& visit) const;

  Picture picture_;
  std::array<Bins, 3> bins_;
  std::array<size_t, 3> order_;  // The axes from the outermost in storage to the innermost.
  Layout reading_order_;
  bool is_pattern_, is_speckled_ = false;
  WideFloat origin_;
  double weight_;  // Each value is multiplied by this power of two, so that no sum overflows.
  std::vector<double> sums_, lows_, highs_, converted_;
  std::vector<Tally> tallies_;  // This is empty until a cell needs one.
  std::vector<Mark> marks_;
};

}  // namespace tensorpeek
