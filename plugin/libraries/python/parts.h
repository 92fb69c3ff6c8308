// Lists what a Python object holds, for the commands that search it for tensors.
#pragma once

#include "plugin/libraries/python/access.h"
#include "plugin/target/object.h"
#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// Returns the Python object as a value that the readers of tensors take.
Object python_object(const Program& program, Address object);

Result<Descriptor> describe_python_tensor(const Program& program, Address object);

enum class PythonKind : uint8_t {
  /// A number, a function, a class, an imported module or the like, which is not searched.
  leaf,
  tensor,
  torch_module,
  container,
  /// An instance of any other class that is written in Python.
  instance
};

/// An object that cannot be read is a leaf.
PythonKind python_kind(const Python& python, Address object);

struct PythonPart {
  Address value;
  /// This is the part's name in a dotted path, as in `state_dict()`. It is not yet safe to show.
  std::string key;
  /// This is how an expression reaches the part, such as `.weight` or `["ids"]`. It is empty if the
  /// key is neither a string nor an integer, and is then `key_object`.
  std::string step;
  Address key_object = 0;
  /// Whether it is an ordinary attribute of a module, and so no part of the module's state.
  bool is_outside_state = false;
};

struct PythonParts {
  /// These leave out the leaves.
  std::vector<PythonPart> parts;
  /// These count the items that were looked at, and those beyond the limit.
  int64_t seen = 0, unseen = 0;
};

/// It looks at no more than `most_items` of a container.
Result<PythonParts> python_parts(const Python& python, Address object, int64_t most_items);

}  // namespace tensorpeek
