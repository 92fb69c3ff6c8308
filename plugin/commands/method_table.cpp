// The methods that are answered without the program. A library has only those that it really has,
// and the debugger treats every other as it always did.

#include <algorithm>
#include <array>

#include "formatter/base/text.h"
#include "plugin/commands/c_types.h"
#include "plugin/commands/methods.h"
#include "plugin/libraries/element_types.h"

namespace tensorpeek {
namespace {

struct MethodGroup {
  std::string_view libraries, names;
  std::string_view signatures;  // with commas between
  /// Eigen and Armadillo round these for integers, and the expression language does not.
  bool needs_reals = false;
};

constexpr std::string_view every_library = "libtorch eigen armadillo";
constexpr auto method_groups = std::to_array<MethodGroup>({
    {every_library, "operator[]", "i"},
    {every_library, "operator+ operator*", "t,i,r"},
    {every_library, "operator/", "t,i,r", true},
    {every_library, "operator-", ",t,i,r"},
    {"eigen armadillo", "operator()", "i,ii,iii"},
    {"eigen", "coeff coeffRef", "i,ii"},
    {"armadillo", "at", "i,ii,iii"},
    {"eigen armadillo", "row col", "i"},
    {"eigen armadillo", "size", ""},
    {"eigen", "rows cols sum trace transpose diagonal", ""},
    {"eigen", "mean norm determinant inverse", "", true},
    {"eigen", "minCoeff maxCoeff any all", ""},
    {"armadillo", "min max t", ""},
    {"libtorch", "dim numel sizes t abs sqrt exp log isnan isinf isfinite trace det", ""},
    {"libtorch", "min max std var norm flatten", ""},
    {"libtorch", "sum mean argmin argmax any all squeeze", ",i"},
    {"libtorch", "size unsqueeze softmax", "i"},
    {"libtorch", "transpose", "ii"},
});

bool has_word(std::string_view words, std::string_view word) {
  return std::ranges::count(split_unnested(words, " "), word) > 0;
}

/// Quaternions and transforms have the same methods, with other meanings.
constexpr std::string_view matrix_families =
    "Eigen::Matrix Eigen::Array Eigen::Map Eigen::Ref Eigen::Block Eigen::Transpose "
    "arma::Mat arma::Cube arma::subview";

/// The type must be a matrix of one of C's numbers, or a view of one. Only the library's own
/// methods can give any other element with its type.
bool applies_to_matrix(const MethodGroup& group, TypePtr type) {
  while (type && has_word(matrix_families, type->family())) type = type->template_argument(0);
  const DType* element = type ? dtype_of(*type) : nullptr;
  return element != nullptr && !c_type_of(*element).empty() &&
         (element->is_floating() || !group.needs_reals);
}

}  // namespace

bool is_indexing(std::string_view method) {
  return has_word("operator[] operator() coeff coeffRef at", method);
}

std::vector<std::string_view> method_signatures(const Registry& registry, const TypePtr& type,
                                                std::string_view method) {
  std::vector<std::string_view> signatures;
  for (const MethodGroup& group : method_groups) {
    if (!has_word(group.names, method)) continue;
    if (type) {
      const Library* library = registry.library_of(*type);
      if (library == nullptr || !has_word(group.libraries, library->name)) continue;
      if (library->name != "libtorch" && !applies_to_matrix(group, type)) continue;
    }
    std::ranges::copy(split_unnested(group.signatures, ","), std::back_inserter(signatures));
  }
  return signatures;
}

}  // namespace tensorpeek
