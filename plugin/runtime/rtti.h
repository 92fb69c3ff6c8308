// Finds the class of a polymorphic object from the Itanium ABI's run-time type information. This
// needs neither symbols nor debug information.
#pragma once

#include <string>
#include <string_view>

#include "plugin/target/program.h"

namespace tensorpeek {

struct DynamicClass {
  /// This lists the class and then its chain of single-inheritance bases. The names are qualified,
  /// have no template arguments, and are safe to print.
  std::vector<std::string> lineage;
  bool is_template = false;

  const std::string& name() const { return lineage.front(); }
  bool is_a(std::string_view name) const;
};

Result<DynamicClass> class_of_vtable(const Program& program, Address vtable);

Result<DynamicClass> class_of_object(const Program& program, Address object);

}  // namespace tensorpeek
