#include "plugin/libraries/element_types.h"

#include <algorithm>

#include "formatter/base/text.h"
#include "plugin/libraries/library.h"

namespace tensorpeek {
namespace {

/// These element types come from the compilers, the standard library and CUDA.
const ElementTypes common_types{{{"_Float16", "float16"},
                                 {"__bf16", "bfloat16"},
                                 {"__half", "float16"},
                                 {"__nv_bfloat16", "bfloat16"},
                                 {"__nv_fp8_e4m3", "float8_e4m3fn"},
                                 {"__nv_fp8_e5m2", "float8_e5m2"}},
                                {"std::complex", "cuda::std::complex"}};

const DType* complex_of(const TypePtr& part_type) {
  const DType* part = part_type ? dtype_of(*part_type) : nullptr;
  if (part == nullptr || part->kind != DType::Kind::real) return nullptr;
  if (part->name == "bfloat16") return &dtype("bcomplex32");
  return dtype_of(DType::Kind::complex, int64_t{2} * part->block_bytes);
}

const DType* find_in(const ElementTypes& types, const Type& type) {
  const auto named = std::ranges::find(types.named, type.name(), &ElementTypes::Named::type);
  if (named != types.named.end()) return &dtype(named->dtype);
  const bool is_complex = std::ranges::count(types.complex_families, type.family()) > 0;
  return is_complex ? complex_of(type.template_argument(0)) : nullptr;
}

}  // namespace

const DType* dtype_of(const Type& type) {
  if (const DType* common = find_in(common_types, type)) return common;
  switch (type.kind()) {
    case Type::Kind::boolean:
      return dtype_of(DType::Kind::boolean, type.size());
    case Type::Kind::signed_integer:
      return dtype_of(DType::Kind::signed_integer, type.size());
    case Type::Kind::unsigned_integer:
      return dtype_of(DType::Kind::unsigned_integer, type.size());
    case Type::Kind::real:
      return dtype_of(DType::Kind::real, type.size());
    case Type::Kind::complex:
      return dtype_of(DType::Kind::complex, type.size());
    default:
      break;
  }
  for (const Library* library : built_in_libraries()) {
    if (const DType* found = find_in(library->elements, type)) return found;
  }
  return nullptr;
}

Result<const DType*> element_dtype(const TypePtr& element) {
  if (const DType* found = element ? dtype_of(*element) : nullptr) return found;
  return fail("expected elements that are numbers, found {}",
              element ? printable(element->name()) : "an unknown type");
}

}  // namespace tensorpeek
