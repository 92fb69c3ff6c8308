// Reads the classes of Python objects. What is read is cached until the program resumes.
#pragma once

#include "plugin/runtime/cpython/interpreter.h"

namespace tensorpeek {

struct PythonClass {
  /// These are the bits of `tp_flags` that matter here.
  enum Flag : uint32_t {
    has_inline_values = 1U << 2,
    has_managed_dict = 1U << 4,
    is_on_heap = 1U << 9,
    is_int = 1U << 24,
    is_list = 1U << 25,
    is_tuple = 1U << 26,
    is_str = 1U << 28,
    is_dict = 1U << 29,
    is_metaclass = 1U << 31,
  };

  Address address;
  std::string name;  // safe to print
  uint64_t flags;
  int64_t basic_size, item_size, dict_offset;
  /// This is null for a built-in class from 3.12 on.
  Address dict;
  /// These are the C functions behind `__getattribute__`, `__get__` and `__set__`.
  Address get_attribute, descriptor_get, descriptor_set;
  /// The method resolution order starts with the class itself, and ends with `object`.
  std::vector<const PythonClass*> mro;

  bool has(Flag flag) const { return (flags & flag) != 0; }
  /// A class of an extension module has that module in its name.
  bool is_written_in_c() const { return !has(is_on_heap) || name.find('.') != std::string::npos; }
  /// Whether this is, or derives from, the class of that name that is written in C.
  bool is_a(std::string_view c_class) const;
};

/// Fails unless the address holds a live object. The result is valid until the program resumes.
Result<const PythonClass*> class_of(const Python& python, Address object);

}  // namespace tensorpeek
