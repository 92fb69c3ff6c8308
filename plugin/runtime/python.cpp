// PyObject     { ssize_t references; PyTypeObject* type; }
// PyTypeObject { PyObject; ssize_t size; const char* name; ...; PyTypeObject* base (at 256); }

#include "plugin/runtime/python.h"

#include "formatter/base/text.h"

namespace tensorpeek {

Result<std::string> python_class_name(const Program& program, Address type) {
  constexpr size_t longest_name = 128;
  return printable(TRY(program.read_string(TRY(program.read<Address>(type + 24)), longest_name)));
}

Result<DynamicClass> python_class(const Program& program, Address object) {
  constexpr size_t deepest_lineage = 32;
  if (object == 0) return fail("null pointer");
  DynamicClass found;
  const bool referenced = program.read<uint32_t>(object).value_or(0) != 0;
  Address type = referenced ? program.read<Address>(object + 8).value_or(0) : 0;
  while (type != 0 && found.lineage.size() < deepest_lineage) {
    const auto name = python_class_name(program, type);
    if (!name) break;
    found.lineage.push_back(*name);
    type = program.read<Address>(type + 256).value_or(0);
  }
  if (found.is_a("object")) return found;
  return fail("{:#x} holds no live Python object, or one of a free-threaded build", object);
}

}  // namespace tensorpeek
