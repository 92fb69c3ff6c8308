// Saves the viewer as one HTML file. The file holds the answer to each question that the page can
// ask, under the flags with which it would ask `tensor tile`.

#include <fmt/ranges.h>

#include "formatter/array/views.h"
#include "formatter/base/table.h"
#include "formatter/files/packing/base64.h"
#include "formatter/files/packing/deflate.h"
#include "plugin/commands/pictures/pictures.h"
#include "plugin/target/progress.h"
#include "plugin/tensor/copy.h"
#include "plugin/views/scene.h"

namespace tensorpeek {

extern const char* const viewer_page;  // The build makes it from plugin/vscode/viewer/.

namespace {

constexpr int64_t largest_page_bytes = int64_t{32} << 20;
constexpr int64_t most_page_pictures = 4096;
// Each further form holds all of the values again, so only a small tensor gets them all.
constexpr int64_t spare_elements = int64_t{1} << 20, spare_pictures = 512;

class PageWriter {
 public:
  PageWriter(const Invocation& call, const Descriptor& tensor, OutputFile& file, int64_t forms)
      : call_(call),
        tensor_(tensor),
        file_(file),
        progress_(call.program.console(), forms * element_count(tensor.layout.shape)) {}

  /// The answer is compressed, so no text of the program's can end the element that it is in.
  Result<void> add(std::string_view question, const Record& answer) {
    std::string line = fmt::format("{}:", question);
    append_base64(line, TRY(deflated(answer.json())));
    return file_.write(line + '\n');
  }

  Result<void> add_form(const PictureForm& form) {
    const Shape& shape = tensor_.layout.shape;
    const Shape choices = choices_of(form, shape);
    for (int64_t i = 0; i < element_count(choices); ++i)
      TRY(add_picture(form, unravel(choices, i), element_count(shape) / element_count(choices)));
    return {};
  }

  /// Returns the shape with a 1 for each axis that the form draws.
  static Shape choices_of(const PictureForm& form, const Shape& shape) {
    Shape choices(shape.size(), 1);
    for (const int64_t axis : form.other_axes(shape)) choices[axis] = shape[axis];
    return choices;
  }

 private:
  Result<void> add_picture(const PictureForm& form, const Shape& at, int64_t elements) {
    const Scene scene =
        TRY(Scene::open(call_.program, tensor_, device_access(call_.arguments), form.name, at));
    const PrintOptions options = call_.arguments.options.for_printing();
    std::string place = fmt::format("--form {}", form.name);
    if (!at.empty()) place += fmt::format(" --at {}", fmt::join(at, ","));
    const auto question = [&](std::string_view flag, const Scene::Key& key) {
      return fmt::format("{} --{} {},{},{},{}", place, flag, key.level, key.panel, key.row,
                         key.column);
    };
    TRY(add(place, TRY(scene.overview(options))));
    for (const Scene::Key& key : scene.all_tiles())
      TRY(add(question("cells", key), TRY(scene.tile(key))));
    const std::vector<Scene::Key> blocks = scene.all_blocks();
    for (const Scene::Key& key : blocks) {
      TRY(add(question("values", key), TRY(scene.values(key, options))));
      done_ += elements / std::ssize(blocks);
      TRY(progress_.reach(done_));
    }
    return {};
  }

  const Invocation& call_;
  const Descriptor& tensor_;
  OutputFile& file_;
  Progress progress_;
  int64_t done_ = 0;
};

Result<std::vector<PictureForm>> forms_for_page(const Descriptor& tensor) {
  const Shape& shape = tensor.layout.shape;
  const auto pictures = [&](const PictureForm& form) {
    return element_count(PageWriter::choices_of(form, shape));
  };
  const std::vector<PictureForm> all = TRY(picture_forms(shape, *tensor.dtype, tensor.is_bgr));
  if (copy_size(tensor) > largest_page_bytes) {
    return fail(
        "the tensor has {}, and the limit for a page is {}: add a subscript such as [::2, ::2], or "
        "save it as .png",
        byte_size(copy_size(tensor)), byte_size(largest_page_bytes));
  }
  if (pictures(all[0]) > most_page_pictures) {
    return fail(
        "the tensor has {} pictures, and the limit for a page is {}: add a subscript such as [0]",
        pictures(all[0]), most_page_pictures);
  }
  std::vector<PictureForm> forms{all[0]};
  for (const PictureForm& form : std::span(all).subspan(1)) {
    if (pictures(form) <= spare_pictures &&
        std::ssize(forms) * element_count(shape) <= spare_elements)
      forms.push_back(form);
  }
  return forms;
}

}  // namespace

Result<Record> write_viewer(const Invocation& call, const std::string& expression,
                            const Descriptor& tensor, OutputFile& file) {
  TRY(check_has_values(tensor));
  const auto range = TRY(chosen_range(call.arguments));
  const std::vector<PictureForm> forms = TRY(forms_for_page(tensor));
  // One copy serves the thousands of small reads, which a GPU or a remote target would make slow.
  const TensorCopy copy = TRY(copy_of(call.program, tensor, device_access(call.arguments)));
  const Descriptor& source = tensor.source->is_sparse() ? tensor : copy.tensor;

  Record about;
  std::vector<Datum> names(forms.size());
  std::ranges::transform(forms, names.begin(), [](const PictureForm& form) { return form.name; });
  about.add("expression", expression)
      .add("header", header_record(copy.report.header).text())
      .add("rank", tensor.layout.rank())
      .add("forms", Datum::list(std::move(names), ""));
  if (range) about.add("range", range_datum(*range));

  const std::string_view page = viewer_page;
  const size_t slot = page.find("</script>", page.find("id=\"answers\""));
  PageWriter writer(call, source, file, std::ssize(forms));
  TRY(file.write(std::string(page.substr(0, slot))));
  TRY(writer.add("about", about));
  TRY(writer.add("--first-nan", TRY(first_nan(call, copy.tensor))));
  for (const PictureForm& form : forms) TRY(writer.add_form(form));
  TRY(file.write(std::string(page.substr(slot))));
  return unsynced_record(copy.report.unsynced);
}

}  // namespace tensorpeek
