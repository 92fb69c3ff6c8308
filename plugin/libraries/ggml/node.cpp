// ggml_tensor { ggml_type type; buffer; int64_t ne[4]; size_t nb[4]; ggml_op op;
//               int32_t op_params[16]; int32_t flags; ggml_tensor* src[10]; ggml_tensor* view_src;
//               size_t view_offs; void* data; char name[64]; void* extra; }
// `ne` is innermost first, `nb` counts bytes, and `data` includes a view's offset.

#include "plugin/libraries/ggml/node.h"

#include <algorithm>

#include "formatter/array/ggml_dtypes.h"

namespace tensorpeek {
namespace {

/// A pointer or an array that no debug information describes.
class CompoundType : public Type {
 public:
  CompoundType(Kind kind, std::string name, int64_t size, TypePtr element)
      : Type(kind, std::move(name), size), element_(std::move(element)) {}

 private:
  TypePtr load_target() const override { return element_; }

  TypePtr element_;
};

/// The layout since November 2024.
class UsualGgmlTensor : public Type {
 public:
  UsualGgmlTensor() : Type(Kind::record, "ggml_tensor", 336) {}

 private:
  static TypePtr pointer(const TypePtr& target) {
    return std::make_shared<CompoundType>(Kind::pointer, target->name() + " *", 8, target);
  }
  static TypePtr array(const TypePtr& element, int64_t count) {
    return std::make_shared<CompoundType>(Kind::array,
                                          fmt::format("{}[{}]", element->name(), count),
                                          count * element->size(), element);
  }

  std::vector<Field> load_fields() const override {
    const auto character = std::make_shared<Type>(Kind::signed_integer, "char", 1);
    const auto int32 = std::make_shared<Type>(Kind::signed_integer, "int", 4);
    const auto int64 = std::make_shared<Type>(Kind::signed_integer, "long", 8);
    const auto size = std::make_shared<Type>(Kind::unsigned_integer, "unsigned long", 8);
    const auto untyped = pointer(std::make_shared<Type>(Kind::other, "void", 0));
    const auto tensor = pointer(type_named("ggml_tensor"));
    return {{"type", 0, int32},          {"buffer", 8, untyped},
            {"ne", 16, array(int64, 4)}, {"nb", 48, array(size, 4)},
            {"op", 80, int32},           {"op_params", 84, array(int32, 16)},
            {"flags", 148, int32},       {"src", 152, array(tensor, 10)},
            {"view_src", 232, tensor},   {"view_offs", 240, size},
            {"data", 248, untyped},      {"name", 256, array(character, 64)},
            {"extra", 320, untyped}};
  }
};

/// Detects an old ggml when there is no debug information. Before November 2024 a member `grad` put
/// `view_src` and the members after it 8 bytes later. At the current offsets, an old view seems to
/// have an offset but no source, and any other old tensor no data and a pointer for its name.
Result<void> check_usual_offsets(const Object& tensor) {
  const auto [source, offset, data, name] = TRY(tensor.read<std::array<Address, 4>>(232));
  const bool is_older =
      source == 0 && (offset != 0 || (data == 0 && tensor.program().read<std::byte>(name)));
  if (!is_older) return {};
  return fail(
      "not a tensor of ggml from November 2024 or later: for an older one, compile with -g");
}

/// Leaves `into` as it is if this release has no such member. An array may be shorter there.
template <class T>
Result<void> read_member(const Object& tensor, std::string_view name, T& into) {
  const auto field = tensor.type().field(name);
  if (!field) return {};
  const auto size = static_cast<size_t>(field->type->size());
  const auto bytes = std::as_writable_bytes(std::span(&into, 1));
  return tensor.read(field->offset, bytes.first(size == 0 ? sizeof(T) : std::min(size, sizeof(T))));
}

}  // namespace

std::vector<int64_t> GgmlNode::shape() const {
  size_t rank = ne.size();
  while (rank > 1 && ne[rank - 1] == 1) --rank;
  return {ne.rend() - rank, ne.rend()};
}

Result<Object> with_ggml_members(const Object& object) {
  if (object.type().family() != "ggml_tensor" || object.type().field("data")) return object;
  TRY(check_usual_offsets(object));
  static const TypePtr usual = std::make_shared<UsualGgmlTensor>();
  return object.part(0, usual);
}

Result<GgmlNode> read_ggml_node(const Object& tensor) {
  GgmlNode node{.dtype = TRY(ggml_dtype(TRY(tensor.read<int32_t>())))};
  const Object whole = TRY(with_ggml_members(tensor));
  TRY(read_member(whole, "buffer", node.buffer));
  TRY(read_member(whole, "ne", node.ne));
  TRY(read_member(whole, "nb", node.nb));
  TRY(read_member(whole, "op", node.op));
  TRY(read_member(whole, "op_params", node.first_parameter));
  TRY(read_member(whole, "flags", node.flags));
  TRY(read_member(whole, "src", node.src));
  TRY(read_member(whole, "view_src", node.view_src));
  TRY(read_member(whole, "data", node.data));
  TRY(read_member(whole, "extra", node.extra));
  std::array<char, 64> name{};
  TRY(read_member(whole, "name", name));
  node.name.assign(name.begin(), std::ranges::find(name, '\0'));
  return node;
}

}  // namespace tensorpeek
