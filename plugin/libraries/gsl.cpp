// gsl_vector       { size_t size, stride; T* data; ... }
// gsl_matrix       { size_t size1, size2, tda; T* data; ... }
// _gsl_vector_view { gsl_vector vector; }, and the same for matrices and for const views
// Each comes in one version for each element type. The `data` of a complex one points to the parts.

#include <array>

#include "plugin/libraries/library.h"
#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {
namespace {

struct GslElement {
  std::string_view suffix, dtype;
};

constexpr auto gsl_elements = std::to_array<GslElement>({
    {"", "float64"},
    {"_float", "float32"},
    {"_complex", "complex128"},
    {"_complex_float", "complex64"},
    {"_long", "int64"},
    {"_ulong", "uint64"},
    {"_int", "int32"},
    {"_uint", "uint32"},
    {"_short", "int16"},
    {"_ushort", "uint16"},
    {"_char", "int8"},
    {"_uchar", "uint8"},
});

Result<Layout> gsl_layout(const Object& array) {
  if (array.type().field("stride"))
    return Layout{{TRY(array.integer("size"))}, {TRY(array.integer("stride"))}};
  const int64_t columns = TRY(array.integer("size2"));
  const int64_t row_stride = TRY(array.integer("tda"));
  if (row_stride < columns)
    return fail("corrupt matrix: it has {} columns, and its rows are {} apart", columns,
                row_stride);
  return Layout{{TRY(array.integer("size1")), columns}, {row_stride, 1}};
}

std::vector<TensorType> gsl_types() {
  std::vector<TensorType> types;
  for (const std::string_view kind : {"vector", "matrix"}) {
    for (const GslElement& element : gsl_elements) {
      const auto read = [kind, element](const Object& object) -> Result<Descriptor> {
        const Object array = object.type().field(kind) ? TRY(object.member(kind)) : object;
        return Descriptor{.dtype = &dtype(element.dtype),
                          .layout = TRY(gsl_layout(array)),
                          .source = in_program(TRY(array.integer("data")))};
      };
      const std::string name = fmt::format("gsl_{}{}", kind, element.suffix);
      types.push_back({.family = name, .read = read, .is_always_by_pointer = true});
      for (const std::string_view view : {"view", "const_view"})
        types.push_back({fmt::format("_{}_{}", name, view), read});
    }
  }
  return types;
}

}  // namespace

extern const Library gsl{"gsl", gsl_types()};

}  // namespace tensorpeek
