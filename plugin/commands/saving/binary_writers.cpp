#include "formatter/base/text.h"
#include "formatter/files/npy.h"
#include "formatter/files/packing/zip_writer.h"
#include "formatter/files/safetensors.h"
#include "plugin/commands/saving/exported.h"
#include "plugin/commands/saving/writers.h"

namespace tensorpeek {
namespace {

Record key_record(const std::string& key) {
  return Record().words(", under the key '").add("key", key).words("'");
}

/// `header_for(dtype)` gives nothing for a dtype that the format lacks.
Result<ExportedElements> saved_elements(const Descriptor& tensor, const auto& header_for) {
  auto elements =
      ExportedElements::of(tensor, [&](const DType& type) { return header_for(type).has_value(); });
  if (elements) return *std::move(elements);
  return fail("this format has no dtype that holds {}: save it as .npy", tile_dtype(tensor).name);
}

Remark write_binary(SaveJob& job, const auto& header_for) {
  ExportedElements elements = TRY(saved_elements(job.tensor, header_for));
  const DType& saved = elements.dtype();
  const std::string header = *header_for(saved);
  TRY(job.file.write(header));
  TRY(job.each_chunk(Walk::Order::runs, [&](const Chunk& chunk) -> Result<void> {
    TRY(job.file.seek(std::ssize(header) + (chunk.indices[0] * saved.block_bytes)));
    return job.file.write(elements.bytes(chunk));
  }));
  return widening_record(*job.tensor.dtype, saved);
}

}  // namespace

Remark write_npy(SaveJob& job) {
  return write_binary(job,
                      [&](const DType& type) { return npy_header(type, job.tensor.layout.shape); });
}

Remark write_safetensors(SaveJob& job) {
  const auto header_for = [&](const DType& type) {
    return safetensors_header(type, job.tensor.layout.shape, job.expression);
  };
  return key_record(job.expression).append(TRY(write_binary(job, header_for)));
}

/// A member's checksum takes its bytes in order, so this cannot seek as `write_binary` does.
Remark write_npz(SaveJob& job) {
  const Collection members = job.collection.value_or(
      Collection{{job.expression, [tensor = job.tensor] { return tensor; }}});
  if (std::ssize(members) > ZipWriter::most_members)
    return fail("there are {} tensors, and the limit for a .npz is {}", members.size(),
                ZipWriter::most_members);
  ZipWriter zip(job.file);
  int64_t room = ZipWriter::largest_contents;
  Record widened;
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
    ExportedElements elements =
        TRY(saved_elements(job.tensor, [&](const DType& type) { return npy_header(type, shape); }));
    const DType& saved = elements.dtype();
    room -= std::min(element_count({element_count(shape), saved.block_bytes}), room + 1);
    if (room < 0)
      return fail("a .npz holds up to 4 GB: save a large tensor as .npy, or a sparse one as .mtx");
    const std::string header = *npy_header(saved, shape);
    TRY(zip.begin_member(member.name + ".npy"));
    TRY(zip.write(std::as_bytes(std::span(header))));
    TRY(job.each_chunk(Walk::Order::logical,
                       [&](const Chunk& chunk) { return zip.write(elements.bytes(chunk)); }));
    TRY(zip.end_member());
    if (widened.empty()) widened = widening_record(*job.tensor.dtype, saved);
  }
  TRY(zip.finish());
  if (job.collection) return widened;
  return key_record(job.expression).append(widened);
}

}  // namespace tensorpeek
