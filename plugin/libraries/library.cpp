#include "plugin/libraries/library.h"

#include <array>

#include "formatter/text.h"

namespace tensorpeek {

extern const Library dlpack, libtorch, opencv_cuda, thrust;
extern const Library ggml, numpy, onnxruntime, paddle;

std::span<const Library* const> all_libraries() {
  static constexpr std::array libraries = {
      &libtorch, &dlpack, &opencv_cuda, &thrust, &ggml, &numpy, &onnxruntime, &paddle,
  };
  return libraries;
}

namespace {

struct Match {
  const Library* library = nullptr;
  Reader read = nullptr;
  Field base;  // the part of the object that is the tensor
};

Match match_exactly(const Type& type) {
  for (const Library* library : all_libraries()) {
    for (const TensorType& candidate : library->types) {
      if (candidate.family == type.family()) return {library, candidate.read};
    }
  }
  return {};
}

Match match(const TypePtr& type) {
  if (Match own = match_exactly(*type); own.library != nullptr) {
    own.base = {{}, 0, type};
    return own;
  }
  for (const Field& field : type->fields()) {
    Match inherited = field.name.empty() ? match(field.type) : Match{};
    inherited.base.offset += field.offset;
    if (inherited.library != nullptr) return inherited;
  }
  return {};
}

}  // namespace

const Library* library_of(const Type& type) { return match_exactly(type).library; }

bool is_tensor(const TypePtr& type) { return type && match(type).library != nullptr; }

Result<Descriptor> describe(const Object& object) {
  if (object.value().life == Value::Life::optimized_out) return fail("optimized out");
  if (object.value().life == Value::Life::not_constructed) return fail("not constructed yet");
  if (object.type().kind() == Type::Kind::pointer) return describe(TRY(object.dereference()));

  const Match found = match(object.value().type);
  if (found.library == nullptr)
    return fail("expected a tensor, found {}", printable(object.type().name()));
  const Program& program = object.program();
  Descriptor tensor =
      TRY(found.read(object.part(found.base.offset, program.intern(found.base.type))));
  tensor.library = found.library->name;
  return validate(program, std::move(tensor));
}

Result<Descriptor> describe_grad(const Program& program, const Descriptor& tensor) {
  if (!tensor.grad) {
    return fail("{} has no gradient: {}", tensor.header().type(),
                tensor.marks.requires_grad ? "backward() has not reached it, or it is not a leaf"
                                           : "it does not require grad");
  }
  Descriptor grad = TRY(tensor.grad(program));
  grad.library = tensor.library;
  return validate(program, std::move(grad));
}

Result<const DType*> element_dtype(const TypePtr& element) {
  if (const DType* found = element ? dtype_of(*element) : nullptr) return found;
  return fail("expected elements that are numbers, found {}",
              element ? printable(element->name()) : "an unknown type");
}

}  // namespace tensorpeek
