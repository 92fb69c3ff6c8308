#include "formatter/base/text.h"
#include "formatter/files/csv.h"
#include "formatter/files/npy.h"
#include "formatter/files/png.h"
#include "formatter/files/safetensors.h"
#include "formatter/pictures/bitmap.h"
#include "plugin/commands/command.h"
#include "plugin/views/picture.h"
#include "plugin/views/statistics.h"

namespace tensorpeek {
namespace {

struct Job {
  const Program& program;
  Descriptor tensor;
  std::string expression;
  DeviceAccess access;
  OutputFile file;
  bool unsynced = false;

  Result<void> each_chunk(Walk::Order order, const Visit& visit) {
    unsynced = TRY(walk(program, {&tensor}, {access, order}, visit)).unsynced;
    return {};
  }
};

/// Each writer gives what the user should know about the file, or nothing.
using Remark = Result<Record>;

Result<void> write_as_floats(OutputFile& file, const Numbers& numbers) {
  if (const auto* reals = std::get_if<std::span<const float>>(&numbers))
    return file.write(std::as_bytes(*reals));
  std::vector<float> parts;
  for (const Element& z : std::get<std::span<const Element>>(numbers))
    parts.insert(parts.end(), {static_cast<float>(z.real), static_cast<float>(z.imag)});
  return file.write(std::as_bytes(std::span(parts)));
}

/// `header_for(dtype)` gives nothing for a dtype that the format lacks.
Remark write_binary(Job& job, const auto& header_for) {
  const DType& plain = tile_dtype(job.tensor);
  const DType* saved = &plain;
  if (!header_for(plain) && plain.fits_float32())
    saved = &dtype(plain.kind == DType::Kind::complex ? "complex64" : "float32");
  const auto header = header_for(*saved);
  if (!header) return fail("this format has no dtype that holds {}: save it as .npy", plain.name);
  TRY(job.file.write(*header));
  TRY(job.each_chunk(Walk::Order::runs, [&](const Chunk& chunk) -> Result<void> {
    TRY(job.file.seek(std::ssize(*header) + (chunk.indices[0] * saved->block_bytes)));
    return saved == &plain ? job.file.write(chunk.bytes())
                           : write_as_floats(job.file, chunk.numbers());
  }));
  return widening_record(*job.tensor.dtype, *saved);
}

Remark write_npy(Job& job) {
  return write_binary(job,
                      [&](const DType& type) { return npy_header(type, job.tensor.layout.shape); });
}

Remark write_safetensors(Job& job) {
  const auto header_for = [&](const DType& type) {
    return safetensors_header(type, job.tensor.layout.shape, job.expression);
  };
  return Record()
      .words(", under the key '")
      .add("key", job.expression)
      .words("'")
      .append(TRY(write_binary(job, header_for)));
}

Remark write_csv(Job& job) {
  const Shape& shape = job.tensor.layout.shape;
  const int64_t columns = shape.size() < 2 ? 1 : shape.back();
  std::string text;
  TRY(job.each_chunk(Walk::Order::logical, [&](const Chunk& chunk) {
    text.clear();
    append_csv(text, chunk.numbers(), chunk.indices[0], columns);
    return job.file.write(text);
  }));
  if (shape.size() <= 2 || columns == 0) return Record();
  return Record()
      .words(", as ")
      .add("rows", element_count(shape) / columns)
      .words(" rows of ")
      .add("columns", columns);
}

Remark write_picture(Job& job) {
  const Picture picture = TRY(picture_of(job.tensor));
  const DType& dtype = *job.tensor.dtype;
  const int64_t most_pixels = largest_png_bytes / Bitmap::bytes_per_pixel(picture, dtype);
  if (picture.rows() * picture.columns() > most_pixels) {
    return fail(
        "the picture has {} pixels, and the limit is {}: add a subscript such as [::2, ::2]",
        picture.rows() * picture.columns(), most_pixels);
  }
  const Statistics all = TRY(compute_statistics(job.program, job.tensor, job.access, 0)).statistics;
  Bitmap bitmap(picture, dtype, all);
  job.tensor.layout = picture.layout;
  TRY(job.each_chunk(Walk::Order::logical, [&](const Chunk& chunk) -> Result<void> {
    bitmap.add(chunk.numbers());
    return {};
  }));
  TRY(write_png(job.file, static_cast<int>(picture.columns()), static_cast<int>(picture.rows()),
                bitmap.pixels()));
  return Record().words(", as ").add("as", bitmap.legend());
}

struct Format {
  std::string_view extension;
  Remark (*write)(Job&);
};

constexpr auto formats = std::to_array<Format>({{".npy", write_npy},
                                                {".safetensors", write_safetensors},
                                                {".csv", write_csv},
                                                {".png", write_picture}});

Result<const Format*> format_of(const std::string& name) {
  std::vector<std::string_view> extensions;
  for (const Format& format : formats) {
    if (keyword(name).ends_with(format.extension)) return &format;
    extensions.push_back(format.extension);
  }
  return fail("expected a file name that ends in {}, found '{}'", alternatives(extensions), name);
}

Result<Record> save(const Invocation& call) {
  const auto [expression, name] = TRY(call.arguments.tensor_and("a file name"));
  const Format& format = *TRY(format_of(name));
  const Descriptor tensor = TRY(resolve_tensor(call, expression));
  auto file = OutputFile::create(name, call.arguments.flag("force").has_value());
  if (!file) return failure(file.error());
  Job job{call.program, tensor, expression, device_access(call.arguments), *std::move(file)};
  const Record remark = TRY(format.write(job));
  const int64_t size = TRY(job.file.commit());
  return Record()
      .words("saved ")
      .append(type_record(tensor.header()))
      .words(" to ")
      .add("file", name)
      .words(" (")
      .add("size", Datum::bytes(size))
      .words(")")
      .append(remark)
      .append(unsynced_record(job.unsynced));
}

}  // namespace

extern const Command save_command{"save",
                                  "T FILE [--force]",
                                  "Write a tensor to a .npy, .safetensors, .csv or .png file.",
                                  "tensor save logits /tmp/logits.npy",
                                  Command::Operands::tensors,
                                  save,
                                  {{"force", "", "Replaces the file if it exists"}}};

}  // namespace tensorpeek
