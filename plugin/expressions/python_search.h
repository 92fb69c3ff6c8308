// Searches Python's objects for tensors, and names each by the path that leads to it.
#pragma once

#include <map>

#include "plugin/expressions/collection.h"
#include "plugin/expressions/python_names.h"

namespace tensorpeek {

/// Returns the tensors in a module, a container or an instance, named as by `state_dict()`.
Result<Collection> python_collection(const Python& python, Address object);

struct PythonTensor {
  std::string path;        // an expression, such as `batch["ids"]`
  Address object;          // 0 if this stands for the `unseen` items at the end of a container
  size_t scope, variable;  // the numbers of those that the path starts from
  int64_t unseen = 0;
};

struct SearchLimits {
  int depth;      // steps from a variable
  int64_t items;  // of one container
};

/// Returns each variable that is a tensor, and each other tensor once. A shorter path comes before
/// a longer one, except that all of a module comes as soon as it is reached.
Result<std::vector<PythonTensor>> search_python(const Python& python,
                                                const std::vector<PythonScope>& scopes,
                                                SearchLimits limits);

/// Returns the names that any thread has for libtorch's tensors and their gradients, by the address
/// of the TensorImpl. It is empty in a program without Python.
Result<std::map<Address, std::string>> python_names_of_torch_tensors(const Program& program);

}  // namespace tensorpeek
