// optional  libstdc++ { { union { T _M_value; } _M_payload; bool _M_engaged; } _M_payload; }
//           libc++    { T __val_; bool __engaged_; }
//           c10       { bool init_; union { T value_; } storage_; }
// EValue    { union { Tensor as_tensor; ... } payload; Tag tag; }

#include "plugin/runtime/pointer_like.h"

#include <array>

#include "formatter/base/text.h"
#include "plugin/runtime/containers.h"
#include "plugin/runtime/variants.h"
#include "plugin/target/bases.h"

namespace tensorpeek {
namespace {

struct Handle {
  std::string_view family, pointer;
};

constexpr auto handles = std::to_array<Handle>({
    {"__gnu_cxx::__normal_iterator", "_M_current"},
    {"c10::intrusive_ptr", "target_"},
    {"std::__wrap_iter", "__i_"},
    {"torch::nn::ModuleHolder", "impl_"},
});

Result<Object> engaged_flag(const Object& optional) {
  return any_member(optional, {"_M_payload._M_engaged", "__engaged_", "init_"});
}

Result<Object> payload(const Object& optional) {
  return any_member(optional, {"_M_payload._M_payload._M_value", "__val_", "storage_.value_"});
}

Result<Object> optional_value(const Object& optional) {
  if (is_variant(optional.type())) return alternative_of(optional);
  if (is_evalue(optional.type())) {
    constexpr int64_t tensor_tag = 1;
    const int64_t tag = TRY(optional.integer("tag"));
    if (tag == tensor_tag) return optional.member("payload.as_tensor");
    return fail("expected an EValue that holds a tensor, found one with tag {}", tag);
  }
  if (TRY(TRY(engaged_flag(optional)).integer()) == 0) return fail("the optional is empty");
  return payload(optional);
}

}  // namespace

bool is_evalue(const Type& type) { return type.family() == "executorch::runtime::EValue"; }

bool is_optional(const Type& type) {
  return type.family() == "std::optional" || type.family() == "c10::optional" || is_evalue(type) ||
         is_variant(type);
}

bool has_optional_members(const Object& optional) {
  return engaged_flag(optional) && payload(optional);
}

bool owns_one_object(const Type& type) {
  if (!is_smart_pointer(type) || type.family() == "thrust::device_ptr") return false;
  const TypePtr element = type.template_argument(0);
  return element && element->kind() != Type::Kind::array;
}

Result<Object> pointee(const Object& pointer_like) {
  const Object object = TRY(pointer_like.alive());
  const Type& type = object.type();
  if (type.kind() == Type::Kind::pointer || type.kind() == Type::Kind::array)
    return object.element(0);
  if (is_smart_pointer(type)) return TRY(unwrap_pointer(object)).dereference();
  if (is_optional(type)) return optional_value(object);

  for (const Handle& handle : handles) {
    const auto is_handle = [&](const Type& candidate) {
      return candidate.family() == handle.family;
    };
    if (is_handle(type) || find_base(type, is_handle))
      return pointee(TRY(object.member(handle.pointer)));
  }
  return fail("expected a pointer, a smart pointer or an optional, found {}",
              printable(type.family()));
}

}  // namespace tensorpeek
