#include "formatter/base/text.h"
#include "formatter/files/csv.h"
#include "formatter/files/npy.h"
#include "formatter/files/safetensors.h"
#include "plugin/commands/pictures/pictures.h"

namespace tensorpeek {
namespace {

struct Job {
  const Invocation& call;
  Descriptor tensor;
  std::string expression;
  OutputFile file;
  bool unsynced = false;

  Result<void> each_chunk(Walk::Order order, const Visit& visit) {
    unsynced =
        TRY(walk(call.program, {&tensor}, {device_access(call.arguments), order}, visit)).unsynced;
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

Remark write_png_file(Job& job) { return write_image(job.call, job.tensor, job.file); }

Remark write_html(Job& job) { return write_viewer(job.call, job.expression, job.tensor, job.file); }

struct Format {
  std::string_view extension;
  Remark (*write)(Job&);
};

constexpr auto formats = std::to_array<Format>({{".npy", write_npy},
                                                {".safetensors", write_safetensors},
                                                {".csv", write_csv},
                                                {".png", write_png_file},
                                                {".html", write_html}});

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
  if (call.arguments.has_flag(channel_flag.name) && format.extension != ".png")
    return fail("--channel is for a .png file, found '{}': use a subscript", name);
  if (call.arguments.has_flag(range_flag.name) && format.extension != ".png" &&
      format.extension != ".html")
    return fail("--range is for a .png or .html file, found '{}'", name);
  const Descriptor tensor = TRY(resolve_tensor(call, expression));
  auto file = OutputFile::create(name, call.arguments.flag("force").has_value());
  if (!file) return failure(file.error());
  Job job{call, tensor, expression, *std::move(file)};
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

extern const Command save_command{
    "save",
    "T FILE [--force] [--range LOW,HIGH] [--channel N]",
    "Write a tensor to a .npy, .safetensors, .csv, .png or .html file.",
    "tensor save logits /tmp/logits.npy",
    Command::Operands::tensors,
    save,
    {{"force", "", "Replaces the file if it exists"}, range_flag, channel_flag}};

}  // namespace tensorpeek
