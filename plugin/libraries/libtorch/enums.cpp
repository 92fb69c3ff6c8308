#include "plugin/libraries/libtorch/enums.h"

#include <algorithm>

#include "formatter/array/packed_dtypes.h"
#include "plugin/libraries/library.h"
#include "plugin/libraries/libtorch/layout.h"

namespace tensorpeek {
namespace {

std::vector<DType> make_dtypes() {
  std::vector<DType> dtypes;
  for (const std::string_view name : torch_scalar_types) {
    const auto decoded = std::ranges::find(all_dtypes(), name, &DType::name);
    const int opaque_bytes = name == "bits16" ? 2 : 1;
    // A quantised tensor is shown as the real numbers that its integers represent.
    const auto kind = name.starts_with('q') ? DType::Kind::real : DType::Kind::opaque;
    dtypes.push_back(decoded != all_dtypes().end()
                         ? *decoded
                         : DType{name, kind, name == "qint32" ? 4 : opaque_bytes});
  }
  return dtypes;
}

}  // namespace

Result<const DType*> torch_dtype(int scalar_type) {
  static const std::vector<DType> dtypes = make_dtypes();
  if (scalar_type >= std::ssize(dtypes)) {
    return fail(
        "its dtype is number {}, and tensorpeek knows those up to {}: look for a newer tensorpeek",
        scalar_type, dtypes.size() - 1);
  }
  return &dtypes[scalar_type];
}

Result<void> unpack_pairs(Descriptor& tensor) {
  if (tensor.dtype->name != "float4_e2m1fn_x2") return {};
  static const Dialect pairs = [] {
    Dialect dialect = *tensorpeek::dialect_of("libtorch");
    for (const std::string_view count : {"size", "sizes", "shape", "dim", "numel"})
      dialect.spellings.insert(dialect.spellings.begin(), {count, ""});
    return dialect;
  }();
  tensor.dtype = find_stored_dtype("float4_e2m1fn");
  tensor.layout = TRY(with_packed_axis(tensor.layout, *tensor.dtype));
  tensor.marks.others.emplace_back("pairs");
  tensor.dialect = &pairs;
  return {};
}

Result<Device> torch_device(int type, int index) {
  if (type < 0 || type >= std::ssize(torch_device_types)) {
    return fail("its device type is number {}, and tensorpeek knows those up to {}", type,
                torch_device_types.size() - 1);
  }
  return Device::named(torch_device_types[type], index);
}

}  // namespace tensorpeek
