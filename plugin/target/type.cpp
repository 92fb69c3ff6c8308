#include "plugin/target/type.h"

#include <algorithm>
#include <array>

#include "formatter/base/text.h"

namespace tensorpeek {
namespace {

// `std::__1::`, `cuda::std::__4::`, `thrust::THRUST_300001_SM_900_NS::`, `thrust::_V_300200_NS::`
bool is_inline_namespace(std::string_view name) {
  return name.starts_with("__") || name.starts_with("THRUST_") || name.starts_with("_V_");
}

struct NamedElement {
  std::string_view type, dtype;
};

// Element types that their kind and size do not identify.
constexpr auto named_elements = std::to_array<NamedElement>({
    {"Eigen::bfloat16", "bfloat16"},
    {"Eigen::half", "float16"},
    {"_Float16", "float16"},
    {"__bf16", "bfloat16"},
    {"__half", "float16"},
    {"__nv_bfloat16", "bfloat16"},
    {"__nv_fp8_e4m3", "float8_e4m3fn"},
    {"__nv_fp8_e5m2", "float8_e5m2"},
    {"c10::BFloat16", "bfloat16"},
    {"c10::Float8_e4m3fn", "float8_e4m3fn"},
    {"c10::Float8_e4m3fnuz", "float8_e4m3fnuz"},
    {"c10::Float8_e5m2", "float8_e5m2"},
    {"c10::Float8_e5m2fnuz", "float8_e5m2fnuz"},
    {"c10::Float8_e8m0fnu", "float8_e8m0fnu"},
    {"c10::Half", "float16"},
    {"cv::bfloat", "bfloat16"},
    {"cv::float16_t", "float16"},
    {"cv::hfloat", "float16"},
});

constexpr auto complex_families =
    std::to_array<std::string_view>({"std::complex", "c10::complex", "cuda::std::complex",
                                     "thrust::complex", "cv::Complex", "Kokkos::complex"});

const DType* complex_of(const TypePtr& part_type) {
  const DType* part = part_type ? dtype_of(*part_type) : nullptr;
  if (part == nullptr || part->kind != DType::Kind::real) return nullptr;
  if (part->name == "bfloat16") return &dtype("bcomplex32");
  return dtype_of(DType::Kind::complex, int64_t{2} * part->block_bytes);
}

}  // namespace

Type::Type(Kind kind, std::string name, int64_t size)
    : kind_(kind), name_(std::move(name)), family_(family_of(name_)), size_(size) {}

const std::vector<Field>& Type::fields() const {
  if (!fields_) fields_ = kind_ == Kind::record ? load_fields() : std::vector<Field>();
  return *fields_;
}

std::optional<Field> Type::field(std::string_view name) const {
  const auto own = std::ranges::find(fields(), name, &Field::name);
  if (own != fields().end()) return *own;
  for (const Field& outer : fields()) {
    if (!outer.name.empty()) continue;
    if (auto inner = outer.type->field(name)) {
      inner->offset += outer.offset;
      return inner;
    }
  }
  return std::nullopt;
}

const std::string& Type::definition() const {
  if (!definition_) definition_ = load_definition();
  return *definition_;
}

bool Type::declares(std::string_view name) const {
  const std::string_view text = definition();
  for (size_t at = text.find('{'); (at = text.find(name, at)) != std::string_view::npos;
       at += name.size()) {
    const std::string_view after = trim(text.substr(at + name.size()));
    const bool starts_a_word = std::string_view(" *&").find(text[at - 1]) != std::string_view::npos;
    const bool ends_a_declarator = after.find_first_of(";[(<=:") == 0 && !after.starts_with("::");
    const std::string_view before = text.substr(0, at);
    const bool is_nested = std::ranges::count(before, '{') > std::ranges::count(before, '}') + 1;
    if (starts_a_word && ends_a_declarator && !is_nested) return true;
  }
  return false;
}

TypePtr Type::target() const {
  const bool has_target = kind_ == Kind::pointer || kind_ == Kind::reference ||
                          kind_ == Kind::array || kind_ == Kind::strided_array;
  if (has_target && !target_) target_ = load_target();
  return target_;
}

TypePtr Type::template_argument(size_t index) const {
  if (template_arguments_.size() <= index) template_arguments_.resize(index + 1);
  if (!template_arguments_[index]) template_arguments_[index] = load_template_argument(index);
  return template_arguments_[index];
}

TypePtr type_named(std::string name) {
  return std::make_shared<Type>(Type::Kind::record, std::move(name), 0);
}

std::string family_of(std::string_view type_name) {
  std::string family;
  size_t component = 0;
  int depth = 0;
  for (const char c : type_name) {
    if (c == '<') ++depth;
    if (depth == 0) family += c;
    if (c == '>') --depth;
    if (family.size() > component && family.ends_with("::")) {
      if (component > 0 && is_inline_namespace(std::string_view(family).substr(component))) {
        family.resize(component);
      }
      component = family.size();
    }
  }
  return family;
}

const DType* dtype_of(const Type& type) {
  const auto* named = std::ranges::find(named_elements, type.name(), &NamedElement::type);
  if (named != named_elements.end()) return &dtype(named->dtype);
  if (std::ranges::count(complex_families, type.family()) > 0)
    return complex_of(type.template_argument(0));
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
      return nullptr;
  }
}

}  // namespace tensorpeek
