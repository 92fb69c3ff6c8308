#include "formatter/base/text.h"
#include "plugin/commands/pictures/pictures.h"
#include "plugin/commands/saving/writers.h"

namespace tensorpeek {
namespace {

Remark write_png_file(SaveJob& job) { return write_image(job.call, job.tensor, job.file); }

Remark write_html(SaveJob& job) {
  return write_viewer(job.call, job.expression, job.tensor, job.file);
}

struct Format {
  std::string_view extension;
  Remark (*write)(SaveJob&);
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
  SaveJob job{call, operand.tensor.value_or(Descriptor()), expression, *std::move(file),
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
