// What the viewer asks about one picture of a tensor. docs/architecture.md describes the answers.
#pragma once

#include "plugin/views/options.h"
#include "plugin/views/picture.h"

namespace tensorpeek {

/// The two ends of a scale, as doubles.
Datum range_datum(const Scale& scale);

class Scene {
 public:
  /// Names a tile. A grid has a panel for each channel, and any other picture has one.
  struct Key {
    int64_t level, panel, row, column;
  };

  /// An unknown form gives the likeliest one, and `at` is brought within the shape, because a
  /// tensor may have changed since the viewer last saw it.
  static Result<Scene> open(const Program& program, const Descriptor& tensor, DeviceAccess access,
                            std::string_view form, Shape at);

  /// Marks the elements where `changed`, which has the tensor's shape, is true.
  void mark_changes(const Descriptor& changed) { changed_ = changed; }

  /// Describes the picture, and gives all of it at the coarsest level.
  Result<Record> overview(const PrintOptions& options) const;
  /// Gives the cells of a tile at a finer level.
  Result<Record> tile(const Key& key) const;
  /// Gives the elements of a block as text. The key's level is 0.
  Result<Record> values(const Key& key, const PrintOptions& options) const;

  std::vector<Key> all_tiles() const;
  std::vector<Key> all_blocks() const;

 private:
  /// A count of rows and a count of columns.
  using Extent = std::array<int64_t, 2>;

  Scene(const Program& program, Descriptor tensor, DeviceAccess access)
      : program_(program), tensor_(std::move(tensor)), access_(access) {}

  Picture picture_of(const Descriptor& tensor) const;
  Extent size() const;
  int64_t panels() const;
  std::vector<Extent> steps() const;
  Extent tile_size() const;
  Extent block_size() const;
  Extent tile_span(const Extent& step) const;
  void add_keys(std::vector<Key>& keys, int64_t level, const Extent& span) const;
  Result<Picture> window(const Descriptor& tensor, const Key& key, const Extent& span) const;
  Result<Record> cells(const Shrunk& shrunk, const Extent& step,
                       const std::optional<Key>& key) const;
  Result<std::vector<double>> with_chroma(const Raster& luma, const Extent& first,
                                          const Extent& step) const;

  Program program_;
  Descriptor tensor_;
  DeviceAccess access_;
  std::optional<Descriptor> changed_;
  std::vector<PictureForm> forms_;
  PictureForm form_;
  Shape at_;
};

}  // namespace tensorpeek
