#include "formatter/files/npy.h"

#include <algorithm>
#include <array>

#include "formatter/base/text.h"
#include "formatter/files/packing/zip.h"

namespace tensorpeek {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr int64_t longest_header = 65536;

/// Returns NumPy's type code, such as `f4`, or nothing if NumPy lacks the dtype.
std::optional<std::string> type_code(const DType& dtype) {
  constexpr std::string_view letters = "biufc";  // These are in the order of Kind.
  const bool lacking = dtype_of(dtype.kind, dtype.block_bytes)->name != dtype.name ||
                       dtype.name.starts_with("float8") || dtype.name == "complex32";
  if (lacking) return std::nullopt;
  return fmt::format("{}{}", letters[static_cast<size_t>(dtype.kind)], dtype.block_bytes);
}

/// Returns the text of a dict's value for this key, which is empty if the key is missing.
std::string_view dict_value(std::string_view dict, std::string_view key) {
  dict = trim(dict);
  if (!dict.starts_with('{') || !dict.ends_with('}')) return {};
  for (const std::string_view item : split_unnested(dict.substr(1, dict.size() - 2), ",")) {
    const auto parts = split_unnested(item, ":");
    if (parts.size() == 2 && parts[0].size() == key.size() + 2 &&
        parts[0].substr(1).starts_with(key))
      return parts[1];
  }
  return {};
}

std::optional<Shape> parse_shape(std::string_view tuple) {
  if (!tuple.starts_with('(') || !tuple.ends_with(')')) return std::nullopt;
  auto sizes = split_unnested(tuple.substr(1, tuple.size() - 2), ",");
  if (sizes.back().empty()) sizes.pop_back();
  Shape shape;
  for (const std::string_view size : sizes) {
    // Python 2 wrote an L after each size.
    shape.push_back(parse_integer(size.substr(0, size.find('L'))).value_or(-1));
    if (shape.back() < 0) return std::nullopt;
  }
  return shape;
}

Result<const DType*> parse_descr(std::string_view descr, const std::string& name) {
  const std::string_view code = descr.size() > 3 ? descr.substr(2, descr.size() - 3) : "";
  for (const DType& dtype : all_dtypes()) {
    if (type_code(dtype) == code) return &dtype;
  }
  if (code.starts_with('O')) {
    return fail(
        "{} holds pickled Python objects: expected numbers; save an array of one numeric dtype",
        name);
  }
  return fail(
      "{} has dtype {}: expected bool, an integer, float16, float32, float64, complex64 or "
      "complex128; convert it with astype",
      name, printable(descr.substr(0, 80)));
}

Result<FileTensor> read_npy(const InputFile& file) {
  const std::string& name = file.name();
  if (!magic.starts_with(TRY(file.start(magic.size()))))
    return wrong_format(file, "a .npy file", "\\x93NUMPY", "write it with numpy.save");
  const auto version = static_cast<uint8_t>(TRY(file.text(magic.size(), 2))[0]);
  if (version < 1 || version > 3)
    return fail("{} has version {} of the .npy format: expected 1 to 3", name, version);
  const int64_t length_bytes = version == 1 ? 2 : 4;
  uint32_t length = 0;
  TRY(file.read(8, std::as_writable_bytes(std::span(&length, 1)).first(length_bytes)));
  if (length > longest_header)
    return fail("{} has a header of {} bytes: expected at most {}", name, length, longest_header);

  const std::string header = TRY(file.text(8 + length_bytes, length));
  const std::string_view descr = dict_value(header, "descr");
  const std::string_view fortran = dict_value(header, "fortran_order");
  const auto shape = parse_shape(dict_value(header, "shape"));
  if (descr.size() < 2 || (fortran != "True" && fortran != "False") || !shape) {
    return fail("{} has a corrupt header: expected descr, fortran_order and shape, found {}", name,
                printable(trim(header).substr(0, 100)));
  }
  const DType& dtype = *TRY(parse_descr(descr, name));
  return stored_tensor(TRY(dense_bytes(file, 8 + length_bytes + length, dtype, *shape)), dtype,
                       fortran == "True" ? Layout::column_major(*shape) : Layout::row_major(*shape),
                       descr[1] == '>' ? std::endian::big : std::endian::little);
}

}  // namespace

Result<FileEntries> list_npy(const InputFile& file) {
  return FileEntries{{{}, [file] { return read_npy(file); }}};
}

Result<FileEntries> list_npz(const InputFile& file) {
  if (!TRY(is_zip(file)))
    return wrong_format(file, "a .npz file", "a zip archive", "write it with numpy.savez");
  const auto zip = TRY(ZipArchive::open(file));
  constexpr std::string_view extension = ".npy";
  EntryList entries(file);
  for (const std::string_view member : zip->names()) {
    if (!member.ends_with(extension)) continue;
    TRY(entries.add({std::string(member.substr(0, member.size() - extension.size()))},
                    [zip, member] { return zip->member(member).and_then(read_npy); }));
  }
  return entries.take();
}

std::optional<std::string> npy_header(const DType& dtype, const Shape& shape) {
  const auto code = type_code(dtype);
  if (!code) return std::nullopt;
  std::string dict = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': {}, }}",
                                 dtype.block_bytes == 1 ? '|' : '<', *code, python_tuple(shape));
  constexpr size_t alignment = 64;
  dict.append(alignment - 1 - ((magic.size() + 4 + dict.size()) % alignment), ' ') += '\n';
  const std::array<char, 4> version_and_length = {1, 0, static_cast<char>(dict.size()),
                                                  static_cast<char>(dict.size() >> 8)};
  return std::string(magic).append(version_and_length.data(), version_and_length.size()) + dict;
}

}  // namespace tensorpeek
