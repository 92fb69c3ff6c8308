#include "formatter/base/text.h"
#include "formatter/files/csv.h"
#include "formatter/files/npy.h"
#include "formatter/files/packing/zip_writer.h"
#include "formatter/files/safetensors.h"
#include "plugin/commands/pictures/pictures.h"

namespace tensorpeek {
namespace {

struct Job {
  const Invocation& call;
  Descriptor tensor;
  std::string expression;
  OutputFile file;
  std::optional<Collection> collection;  // Only a .npz takes one, in place of the tensor.
  bool unsynced = false;

  Result<void> each_chunk(Walk::Order order, const Visit& visit) {
    const WalkReport report =
        TRY(walk(call.program, {&tensor}, {device_access(call.arguments), order}, visit));
    unsynced = unsynced || report.unsynced;
    return {};
  }
};

/// Each writer gives what the user should know about the file, or nothing.
using Remark = Result<Record>;

Record key_record(const std::string& key) {
  return Record().words(", under the key '").add("key", key).words("'");
}

/// Gives a chunk's bytes in the saved dtype, which is its own or else has float32 parts.
std::span<const std::byte> saved_bytes(const Chunk& chunk, bool is_widened,
                                       std::vector<float>& parts) {
  if (!is_widened) return chunk.bytes();
  const Numbers numbers = chunk.numbers();
  if (const auto* reals = std::get_if<std::span<const float>>(&numbers))
    return std::as_bytes(*reals);
  parts.clear();
  for (const Element& z : std::get<std::span<const Element>>(numbers))
    parts.insert(parts.end(), {static_cast<float>(z.real), static_cast<float>(z.imag)});
  return std::as_bytes(std::span(parts));
}

/// `header_for(dtype)` gives nothing for a dtype that the format lacks.
Result<const DType*> saved_dtype(const Descriptor& tensor, const auto& header_for) {
  const DType& plain = tile_dtype(tensor);
  const DType* saved = &plain;
  if (!header_for(plain) && plain.fits_float32())
    saved = &dtype(plain.kind == DType::Kind::complex ? "complex64" : "float32");
  if (header_for(*saved)) return saved;
  return fail("this format has no dtype that holds {}: save it as .npy", plain.name);
}

Remark write_binary(Job& job, const auto& header_for) {
  const DType& saved = *TRY(saved_dtype(job.tensor, header_for));
  const bool is_widened = &saved != &tile_dtype(job.tensor);
  const std::string header = *header_for(saved);
  TRY(job.file.write(header));
  std::vector<float> parts;
  TRY(job.each_chunk(Walk::Order::runs, [&](const Chunk& chunk) -> Result<void> {
    TRY(job.file.seek(std::ssize(header) + (chunk.indices[0] * saved.block_bytes)));
    return job.file.write(saved_bytes(chunk, is_widened, parts));
  }));
  return widening_record(*job.tensor.dtype, saved);
}

/// A member's checksum takes its bytes in order, so this cannot seek as `write_binary` does.
Remark write_npz(Job& job) {
  const Collection members = job.collection.value_or(
      Collection{{job.expression, [tensor = job.tensor] { return tensor; }}});
  if (std::ssize(members) > ZipWriter::most_members)
    return fail("there are {} tensors, and the limit for a .npz is {}", members.size(),
                ZipWriter::most_members);
  ZipWriter zip(job.file);
  int64_t room = ZipWriter::largest_contents;
  Record widened;
  std::vector<float> parts;
  for (const NamedTensor& member : members) {
    const auto named = [&](const Error& error) {
      return Error(printable(member.name) + ": " + error.message, error.kind);
    };
    job.tensor = TRY(member.open()
                         .and_then([](const Descriptor& one) {
                           return check_has_values(one).map([&] { return one; });
                         })
                         .map_error(named));
    const Shape& shape = job.tensor.layout.shape;
    const DType& saved =
        *TRY(saved_dtype(job.tensor, [&](const DType& type) { return npy_header(type, shape); }));
    room -= std::min(element_count({element_count(shape), saved.block_bytes}), room + 1);
    if (room < 0)
      return fail("a .npz holds up to 4 GB: save a large tensor as .npy, or a sparse one as .mtx");
    const std::string header = *npy_header(saved, shape);
    TRY(zip.begin_member(member.name + ".npy"));
    TRY(zip.write(std::as_bytes(std::span(header))));
    const bool is_widened = &saved != &tile_dtype(job.tensor);
    TRY(job.each_chunk(Walk::Order::logical, [&](const Chunk& chunk) {
      return zip.write(saved_bytes(chunk, is_widened, parts));
    }));
    TRY(zip.end_member());
    if (widened.empty()) widened = widening_record(*job.tensor.dtype, saved);
  }
  TRY(zip.finish());
  if (job.collection) return widened;
  return key_record(job.expression).append(widened);
}

/// Matrix Market's coordinate form has a line for each nonzero, with indices from 1.
Remark write_mtx(Job& job) {
  const Shape shape = job.tensor.layout.shape;
  const DType& type = *job.tensor.dtype;
  if (shape.size() != 2)
    return fail("a .mtx file holds a matrix, found {}", job.tensor.header().type());
  const std::string_view field = type.kind == DType::Kind::complex ? "complex"
                                 : type.is_floating()              ? "real"
                                                                   : "integer";
  // The count is written again at the end, in the same width.
  int64_t count = 0;
  const auto header = [&] {
    return fmt::format("%%MatrixMarket matrix coordinate {} general\n{} {} {:19}\n", field,
                       shape[0], shape[1], count);
  };
  TRY(job.file.write(header()));
  TRY(check_has_values(job.tensor));
  const bool is_sparse = element_count(shape) > 0 &&
                         is_pattern(job.tensor, {Picture::Kind::heat_map, job.tensor.layout});
  std::string text;
  TRY(job.each_chunk(is_sparse ? Walk::Order::storage : Walk::Order::runs, [&](const Chunk& chunk) {
    text.clear();
    const Numbers numbers = chunk.numbers();
    for (int i = 0; i < chunk.count; ++i) {
      const Scalar value = scalar_at(numbers, i);
      if (value.real == 0 && value.imag == 0) continue;
      const int64_t at = chunk.indices[i];
      fmt::format_to(std::back_inserter(text), "{} {} ", (at / shape[1]) + 1, (at % shape[1]) + 1);
      if (type.is_floating()) {
        text += fmt::to_string(static_cast<double>(value.real));
      } else {
        text += value.real < 0 ? fmt::to_string(static_cast<int64_t>(value.real))
                               : fmt::to_string(static_cast<uint64_t>(value.real));
      }
      text += field == "complex" ? fmt::format(" {}\n", static_cast<double>(value.imag)) : "\n";
      ++count;
    }
    return job.file.write(text);
  }));
  TRY(job.file.seek(0));
  TRY(job.file.write(header()));
  return Record().words(", with ").add("nonzeros", count).words(" nonzeros");
}

Remark write_npy(Job& job) {
  return write_binary(job,
                      [&](const DType& type) { return npy_header(type, job.tensor.layout.shape); });
}

Remark write_safetensors(Job& job) {
  const auto header_for = [&](const DType& type) {
    return safetensors_header(type, job.tensor.layout.shape, job.expression);
  };
  return key_record(job.expression).append(TRY(write_binary(job, header_for)));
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
                                                {".npz", write_npz},
                                                {".safetensors", write_safetensors},
                                                {".csv", write_csv},
                                                {".mtx", write_mtx},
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
  const Term operand = TRY(resolve(call, {expression}, format.extension == ".npz")).front();
  auto file = OutputFile::create(name, call.arguments.flag("force").has_value());
  if (!file) return failure(file.error());
  Job job{call, operand.tensor.value_or(Descriptor()), expression, *std::move(file),
          operand.collection};
  const Record remark = TRY(format.write(job));
  const int64_t size = TRY(job.file.commit());
  return Record()
      .words("saved ")
      .append(operand.collection
                  ? Record().add("tensors", operand.collection->size()).words(" tensors")
                  : type_record(operand.tensor->header()))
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
    "Write a tensor to a .npy, .npz, .safetensors, .csv, .mtx, .png or .html file.",
    "tensor save logits /tmp/logits.npy",
    Command::Operands::tensors,
    save,
    {{"force", "", "Replaces the file if it exists"}, range_flag, channel_flag}};

}  // namespace tensorpeek
