#include "plugin/views/scene.h"

#include <algorithm>
#include <bit>

#include "formatter/files/packing/base64.h"
#include "formatter/styles/notation.h"
#include "plugin/tensor/read.h"
#include "plugin/views/data.h"

namespace tensorpeek {
namespace {

using PictureKind = Picture::Kind;

// An IDE has no Ctrl-C, so the viewer must not start a read that takes long.
constexpr int64_t most_scene_elements = int64_t{1} << 30;
// The way to the page takes longer than the read, so the first picture is small.
constexpr int64_t overview_side = 512, overview_cells = 3 * overview_side * overview_side;
constexpr int64_t tile_side = 512, block_side = 64, line_cells = 4096, most_points = 1 << 17;
// The page stretches a thin picture, so its short axis keeps at least this many cells.
constexpr int64_t fewest_cells = 128;
constexpr int histogram_bins = 64;

template <class T>
Datum base64_datum(std::vector<T> items) {
  const auto shared = std::make_shared<const std::vector<T>>(std::move(items));
  return Datum::written_by([shared](std::string& out, Rendering /*rendering*/) {
    out += '"';
    append_base64(out, {reinterpret_cast<const char*>(shared->data()), shared->size() * sizeof(T)});
    out += '"';
  });
}

/// The narrowest type that keeps the means of a dtype.
std::string_view cell_type(const DType& dtype, const Shrunk& shrunk) {
  // Rounding would lose the means of a mask, whose scale is short.
  const bool may_round = !shrunk.raster.is_pattern() && shrunk.statistics.max.value > 63;
  if (dtype.name == "uint8" && may_round) return "uint8";
  const bool is_narrow =
      dtype.kind == DType::Kind::real ? dtype.fits_float32() : dtype.block_bytes <= 2;
  return is_narrow ? "float32" : "float64";
}

Datum packed(std::span<const double> cells, const WideFloat& origin, std::string_view type) {
  const auto as = [&]<class T>(T /*type*/, double addend) {
    std::vector<T> items(cells.size());
    std::ranges::transform(cells, items.begin(),
                           [=](double cell) { return static_cast<T>(cell + addend); });
    return base64_datum(std::move(items));
  };
  if (type == "uint8") return as(uint8_t{}, 0.5);
  return type == "float32" ? as(float{}, 0) : as(double{}, static_cast<double>(origin));
}

Datum double_datum(const WideFloat& value) {
  constexpr double largest = std::numeric_limits<double>::max();
  return Datum::number(fmt::to_string(std::clamp(static_cast<double>(value), -largest, largest)));
}

/// Counts the sampled elements in equal bins along the scale.
std::vector<int64_t> scale_histogram(const Statistics& all, const Scale& scale, bool is_pattern) {
  std::vector<int64_t> counts(histogram_bins);
  for (const WideFloat& value : all.sampled_values()) {
    if (value < scale.low || value > scale.high || (is_pattern && value == 0)) continue;
    ++counts[std::min(static_cast<int>(scale.fraction(value) * histogram_bins),
                      histogram_bins - 1)];
  }
  return counts;
}

std::string_view colouring_of(const Picture& picture, const DType& dtype) {
  if (picture.kind == PictureKind::image) return picture.bgr ? "bgr" : "rgb";
  if (picture.kind == PictureKind::flow) return "flow";
  if (picture.kind == PictureKind::nv12) return "yuv";
  return is_photograph(picture, dtype) ? "grey" : "heat";
}

}  // namespace

Datum range_datum(const Scale& scale) {
  return Datum::list({double_datum(scale.low), double_datum(scale.high)}, "");
}

Result<Scene> Scene::open(const Program& program, const Descriptor& tensor, DeviceAccess access,
                          std::string_view form, Shape at) {
  TRY(check_has_values(tensor));
  const Shape& shape = tensor.layout.shape;
  Scene scene(program, tensor, access);
  scene.forms_ = TRY(picture_forms(shape, *tensor.dtype, tensor.is_bgr));
  const auto named = std::ranges::find(scene.forms_, form, &PictureForm::name);
  scene.form_ = named == scene.forms_.end() ? scene.forms_.front() : *named;
  at.resize(shape.size());
  scene.at_.resize(shape.size());
  for (const int64_t axis : scene.form_.other_axes(shape))
    scene.at_[axis] = std::clamp<int64_t>(at[axis], 0, shape[axis] - 1);

  const Picture picture = scene.picture_of(tensor);
  const int64_t count = element_count(picture.layout.shape);
  const bool is_quick = is_pattern(tensor, picture) && count < int64_t{1} << 52;
  if (count > most_scene_elements && !is_quick) {
    return fail(
        "the picture has {} elements, and the viewer's limit is {}: add a subscript such as [::8, "
        "::8]",
        count, most_scene_elements);
  }
  return scene;
}

/// For NV12 this is the luma plane, which is the first two thirds of the rows.
Picture Scene::picture_of(const Descriptor& tensor) const {
  const Picture picture = form_.of(tensor.layout, at_, tensor.is_bgr);
  return form_.kind == PictureKind::nv12 ? picture.cropped(0, 0, picture.rows() / 3 * 2) : picture;
}

Scene::Extent Scene::size() const {
  const Picture picture = picture_of(tensor_);
  return {picture.rows(), picture.columns()};
}

int64_t Scene::panels() const {
  return form_.kind == PictureKind::grid ? picture_of(tensor_).channels() : 1;
}

/// Returns the elements in a cell at each level. The last level is the overview's.
std::vector<Scene::Extent> Scene::steps() const {
  const auto [rows, columns] = size();
  if (form_.kind == PictureKind::points) return {{cells_in(rows, most_points), 1}};
  const int64_t side = form_.kind == PictureKind::line ? line_cells : overview_side;
  const int64_t fewest = panels() > 1 ? 8 : fewest_cells;
  const int64_t channels = picture_of(tensor_).channels();
  std::vector<Extent> all;
  for (int64_t step = 1;; step *= 2) {
    const auto along = [&](int64_t count) {
      return std::min<int64_t>(step,
                               std::bit_floor<uint64_t>(std::max<int64_t>(count / fewest, 1)));
    };
    all.push_back({along(rows), along(columns)});
    const Extent cells{cells_in(rows, along(rows)), cells_in(columns, along(columns))};
    if (cells[0] <= side && cells[1] <= side && cells[0] * cells[1] * channels <= overview_cells)
      return all;
  }
}

Scene::Extent Scene::tile_size() const {
  return form_.kind == PictureKind::line ? Extent{1, line_cells} : Extent{tile_side, tile_side};
}

/// A block of a thin picture is longer, so that it has about as many elements as any other.
Scene::Extent Scene::block_size() const {
  const auto [rows, columns] = size();
  constexpr int64_t count = block_side * block_side;
  if (rows < block_side) return {rows, count / rows};
  return columns < block_side ? Extent{count / columns, columns} : Extent{block_side, block_side};
}

Scene::Extent Scene::tile_span(const Extent& step) const {
  return {tile_size()[0] * step[0], tile_size()[1] * step[1]};
}

void Scene::add_keys(std::vector<Key>& keys, int64_t level, const Extent& span) const {
  const Extent whole = size();
  for (int64_t panel = 0; panel < panels(); ++panel) {
    for (int64_t row = 0; row < cells_in(whole[0], span[0]); ++row) {
      for (int64_t column = 0; column < cells_in(whole[1], span[1]); ++column)
        keys.push_back({level, panel, row, column});
    }
  }
}

std::vector<Scene::Key> Scene::all_tiles() const {
  std::vector<Key> keys;
  const std::vector<Extent> levels = steps();
  for (int64_t level = 0; level + 1 < std::ssize(levels); ++level)
    add_keys(keys, level, tile_span(levels[level]));
  return keys;
}

std::vector<Scene::Key> Scene::all_blocks() const {
  std::vector<Key> keys;
  add_keys(keys, 0, block_size());
  return keys;
}

Result<Picture> Scene::window(const Descriptor& tensor, const Key& key, const Extent& span) const {
  const auto is_under = [](int64_t index, int64_t count) { return index >= 0 && index < count; };
  if (!is_under(key.panel, panels()) || !is_under(key.row, cells_in(size()[0], span[0])) ||
      !is_under(key.column, cells_in(size()[1], span[1])))
    return fail("the picture has no tile {},{} in panel {}", key.row, key.column, key.panel);
  const Picture part = picture_of(tensor)
                           .cropped(0, key.row * span[0], span[0])
                           .cropped(1, key.column * span[1], span[1]);
  return panels() > 1 ? part.cropped(2, key.panel, 1) : part;
}

/// Returns Y, U and V for each cell. NV12 has one pair of U and V for each two by two pixels.
Result<std::vector<double>> Scene::with_chroma(const Raster& luma, const Extent& first,
                                               const Extent& step) const {
  const Layout whole = picture_of(tensor_).layout;
  const Layout& part = luma.picture().layout;

  Layout pairs = whole;
  pairs.offset +=
      ((whole.shape[0] + (first[0] / 2)) * whole.strides[0]) + (first[1] * whole.strides[1]);
  pairs.shape = {part.shape[0] / 2, part.shape[1] / 2, 2};
  pairs.strides = {whole.strides[0], 2 * whole.strides[1], whole.strides[1]};
  const Raster chroma = TRY(shrink(program_, tensor_, {PictureKind::flow, pairs},
                                   cells_in(step[0], 2), cells_in(step[1], 2), access_))
                            .raster;
  std::vector<double> cells;
  for (int64_t row = 0; row < luma.rows(); ++row) {
    for (int64_t column = 0; column < luma.columns(); ++column) {
      const size_t pair =
          chroma.cell(step[0] == 1 ? row / 2 : row, step[1] == 1 ? column / 2 : column);
      cells.insert(cells.end(), {luma.means()[luma.cell(row, column)], chroma.means()[pair],
                                 chroma.means()[pair + 1]});
    }
  }
  return cells;
}

/// `key` names the tile that `shrunk` holds. The overview has none.
Result<Record> Scene::cells(const Shrunk& shrunk, const Extent& step,
                            const std::optional<Key>& key) const {
  const Raster& raster = shrunk.raster;
  const std::string_view type = cell_type(*tensor_.dtype, shrunk);
  Record record;
  record.add("rows", raster.rows()).add("columns", raster.columns()).add("type", type);
  if (form_.kind == PictureKind::nv12) {
    const Extent first =
        key ? Extent{key->row * tile_span(step)[0], key->column * tile_span(step)[1]} : Extent{};
    record.add("cells", packed(TRY(with_chroma(raster, first, step)), 0, type));
  } else if (form_.kind == PictureKind::line) {
    record.add("cells", packed(raster.lows(), raster.origin(), type));
    record.add("highs", packed(raster.highs(), raster.origin(), type));
  } else {
    record.add("cells", packed(raster.means(), raster.origin(), type));
  }
  if (!raster.marks().empty())
    record.add("marks", base64_datum<Mark>({raster.marks().begin(), raster.marks().end()}));
  if (!changed_ || form_.kind == PictureKind::points) return record;

  Picture part = key ? TRY(window(*changed_, *key, tile_span(step))) : picture_of(*changed_);
  part.kind = PictureKind::heat_map;
  const Shrunk changes = TRY(shrink(program_, *changed_, part, step[0], step[1], access_));
  std::vector<uint8_t> changed(changes.raster.means().size());
  std::ranges::transform(changes.raster.means(), changed.begin(),
                         [](double share) { return share > 0; });
  return record.add("changed", base64_datum(std::move(changed)))
      .add("changed_count", changes.statistics.finite - changes.statistics.zeros);
}

Result<Record> Scene::overview(const PrintOptions& options) const {
  const Picture picture = picture_of(tensor_);
  const std::vector<Extent> levels = steps();
  const Extent step = levels.back();
  Shrunk whole = TRY(shrink(program_, tensor_, picture, step[0], step[1], access_));
  if (form_.kind == PictureKind::points && step[0] > 1) {
    // The mean of several points is no point, so some of them stand for the rest.
    Picture some = picture;
    some.layout.shape[0] = cells_in(picture.rows(), step[0]);
    some.layout.strides[0] *= step[0];
    whole.raster = TRY(shrink(program_, tensor_, some, 1, 1, access_)).raster;
  }
  const Scale scale = automatic_scale(picture, *tensor_.dtype, whole.statistics);

  const auto numbers = [](const auto& items) { return Datum(Shape(items.begin(), items.end())); };
  std::vector<Datum> forms;
  forms.reserve(forms_.size());
  for (const PictureForm& form : forms_)
    forms.push_back(Record().add("name", form.name).add("axes", numbers(form.axes)));
  std::vector<Datum> level_steps(levels.size());
  std::ranges::transform(levels, level_steps.begin(), numbers);

  return header_record(whole.report.header)
      .hidden("header", header_record(whole.report.header).text())
      .hidden("forms", Datum::list(std::move(forms), ""))
      .hidden("form", form_.name)
      .hidden("at", at_)
      .hidden("size", numbers(size()))
      .hidden("panels", panels())
      .hidden("steps", Datum::list(std::move(level_steps), ""))
      .hidden("tile_size", numbers(tile_size()))
      .hidden("block_size", numbers(block_size()))
      .hidden("colouring", colouring_of(picture, *tensor_.dtype))
      .hidden("palette", base64_datum<Rgb>({heat_colours().begin(), heat_colours().end()}))
      .hidden("range", range_datum(scale))
      .hidden("is_clipped", scale.clips(whole.statistics))
      .hidden("is_pattern", whole.raster.is_pattern())
      .hidden("is_speckled", whole.raster.is_speckled())
      .hidden("histogram", scale_histogram(whole.statistics, scale, whole.raster.is_pattern()))
      .hidden("is_sampled", whole.statistics.is_sampled())
      .hidden("statistics",
              TensorStatistics{whole.statistics, whole.report, options.precision}.line().text())
      .hidden("overview", TRY(cells(whole, step, std::nullopt)));
}

Result<Record> Scene::tile(const Key& key) const {
  const std::vector<Extent> levels = steps();
  if (key.level < 0 || key.level + 1 >= std::ssize(levels))
    return fail("the picture has no tiles at level {}", key.level);
  const Extent step = levels[key.level];
  const Picture part = TRY(window(tensor_, key, tile_span(step)));
  return cells(TRY(shrink(program_, tensor_, part, step[0], step[1], access_)), step, key);
}

Result<Record> Scene::values(const Key& key, const PrintOptions& options) const {
  Descriptor part = tensor_;
  part.layout = TRY(window(tensor_, key, block_size())).layout;
  const Selection all = TRY(select_edges(part.layout.shape, {.threshold = unlimited}));
  const Sample sample = TRY(read_selection(program_, part, all, access_)).sample;
  const auto texts = [&](const auto& notation) {
    std::string text;
    for (size_t i = 0; i < sample.elements.size(); ++i) {
      if (i > 0) text += ',';
      if (sample.is_readable(i)) {
        append_element(text, sample.elements[i], sample.dtype->kind, notation);
      } else {
        text += '?';
      }
    }
    return text;
  };
  Record record;
  record.add("shape", part.layout.shape)
      .add("exact", texts(OwnNotation(*sample.dtype, {.precision = full_precision}, false)));
  if (!sample.dtype->is_floating()) return record;
  record.add("brief", texts(OwnNotation(*sample.dtype, options, false)));
  if (size()[0] > block_side || size()[1] > block_side) return record;
  const auto two_digits = [](std::string& out, double value) {
    out += std::isnan(value) ? "nan" : fmt::format("{:.2g}", value);
  };
  return record.add("terse", texts(two_digits));
}

}  // namespace tensorpeek
