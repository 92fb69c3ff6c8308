#include "plugin/libraries/describe.h"

#include "formatter/base/text.h"
#include "plugin/libraries/arrays/structs.h"
#include "plugin/target/memory/line_cache.h"
#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {

bool is_self_contained(const Descriptor& tensor) {
  const Storage* storage = tensor.source ? tensor.source->storage() : nullptr;
  return storage != nullptr && !storage->is_in_program();
}

Result<Descriptor> describe(const Object& object) {
  LineCache lines(object.program());
  return numbers_in(object.program(), TRY(read_with_library(object)));
}

Result<Descriptor> read_with_library(const Object& object) {
  const Program& program = object.program();
  TRY(check_pointer_width(program));

  if (object.type().kind() == Type::Kind::pointer)
    return read_with_library(TRY(TRY(object.alive()).dereference()));

  const TypePtr type = program.intern(object.value().type);
  const auto found = TRY(registry_of(program).match(*type));
  if (!found) return fail("expected a tensor, found {}", printable(type->name()));
  const Field& part = found->part;
  auto read =
      found->entry->read(TRY(object.part(part.offset, part.type ? part.type : type).alive()));
  if (object.value().origin == Value::Origin::saved && !(read && is_self_contained(*read)))
    return elements_not_kept();

  Descriptor tensor = TRY(std::move(read));
  tensor.library = found->library->name;
  if (tensor.dialect == nullptr && !found->library->dialects.empty())
    tensor.dialect = found->library->dialects.front();
  return tensor;
}

Result<Descriptor> describe_grad(const Program& program, const Descriptor& tensor) {
  if (!tensor.grad) {
    return fail("{} has no gradient: {}", tensor.header().type(),
                tensor.marks.requires_grad ? "backward() has not reached it, or it is not a leaf"
                                           : "it does not require grad");
  }
  Descriptor grad = TRY(tensor.grad(program));
  grad.library = tensor.library;
  grad.dialect = tensor.dialect;
  return validate(program, std::move(grad));
}

}  // namespace tensorpeek
