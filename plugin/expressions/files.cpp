#include "plugin/expressions/files.h"

#include <fmt/ranges.h>

#include "formatter/base/text.h"
#include "formatter/files/file.h"
#include "formatter/files/tensor_file.h"
#include "plugin/expressions/buffer_layout.h"
#include "plugin/expressions/evaluator.h"
#include "plugin/libraries/ggml/tables.h"
#include "plugin/libraries/library.h"
#include "plugin/tensor/sources/lazy.h"
#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {
namespace {

bool describes_raw_bytes(const Flags& arguments) {
  return arguments.has_flag("shape") && arguments.has_flag("dtype");
}

bool exists(std::string_view name) { return InputFile::open(std::string(name)).has_value(); }

/// No expression starts like a path, so this is one file, unless it starts with another.
bool is_missing_path(std::string_view name) {
  const bool is_path = name.starts_with('/') || name.starts_with("~/") || name.starts_with("./") ||
                       name.starts_with("../");
  if (!is_path || !is_tensor_file_name(name)) return false;
  for (size_t end = 1; end < name.size(); ++end) {
    if (is_tensor_file_name(name.substr(0, end)) && exists(name.substr(0, end))) return false;
  }
  return true;
}

/// A tensor from one of PyTorch's usual formats has its methods.
const Dialect* dialect_of_file(std::string_view name) {
  const std::string extension = keyword(name.substr(name.rfind('.') + 1));
  const bool is_other = extension.starts_with("np") || extension == "csv" || extension == "gguf";
  return is_other ? nullptr : dialect_of("libtorch");
}

Result<Descriptor> describe_file_tensor(const Program& program, const FileTensor& stored,
                                        const Dialect* dialect = nullptr) {
  Descriptor tensor{.library = "file",
                    .dtype = stored.dtype,
                    .layout = stored.layout,
                    .device = {Device::Kind::cpu},
                    .source = in_file(stored.read, stored.storage_bytes),
                    .dialect = dialect};
  add_codebook(program, tensor);
  change_signs(tensor, stored.is_negated, stored.is_conjugated);
  return validate(program, std::move(tensor));
}

Result<Collection> open_raw_file(const Program& program, const std::string& name,
                                 const Flags& arguments) {
  const InputFile file = TRY(InputFile::open(name));
  const DType* dtype = TRY(parse_dtype(*arguments.flag("dtype")));
  const FileTensor stored{
      dtype, TRY(layout_from_flags(program, arguments, {}, file.size() / dtype->block_bytes)),
      file.size(),
      [file](int64_t offset, std::span<std::byte> into) { return file.read(offset, into); }};
  return Collection{{"", [program, stored] { return describe_file_tensor(program, stored); }}};
}

}  // namespace

FileTest file_test(const Flags& arguments) {
  return [takes_any = describes_raw_bytes(arguments)](std::string_view name) {
    if (!takes_any && !is_tensor_file_name(name)) return false;
    return (exists(name) && name.find('.') != npos) || is_missing_path(name);
  };
}

Result<Collection> open_file(const Program& program, const std::string& name,
                             const Flags& arguments) {
  const auto entries =
      is_tensor_file_name(name) ? open_tensor_file(name) : fail("it has no known extension");
  // Both PyTorch's checkpoints and dumps of memory are called `.bin`.
  const bool may_be_raw = !is_tensor_file_name(name) || keyword(name).ends_with(".bin");
  if (!entries && may_be_raw && describes_raw_bytes(arguments))
    return open_raw_file(program, name, arguments);

  Collection collection;
  for (const FileEntry& entry : TRY(entries)) {
    collection.push_back(
        {fmt::to_string(fmt::join(entry.path, ".")),
         [program, open = entry.open, dialect = dialect_of_file(name)]() -> Result<Descriptor> {
           return describe_file_tensor(program, TRY(open()), dialect);
         }});
  }
  return collection;
}

}  // namespace tensorpeek
