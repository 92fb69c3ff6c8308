
#include "plugin/gdb/observer.h"
#include "plugin/gdb/gdb_debugger.h"
#include "plugin/gdb/types.h"

namespace tensorpeek {
namespace {

/// An observer sees a type as its kind, its name, its size and the gdb.Type.
Py describe_type(const TypePtr& type) {
  if (!type) return Py::none();
  return Py::tuple(static_cast<int>(type->kind()), type->name(), type->size(),
                   dynamic_cast<const GdbType&>(*type).handle());
}

class ObservedGdb : public GdbMemory, public GdbSymbols, public GdbFrames, public GdbControl {
 public:
  explicit ObservedGdb(const Py& observer) : observer_(observer) {}

  /// The core never reads a core file directly, and it keeps separate caches for this target.
  ProcessInfo process() override { return {.kind = ProcessInfo::Kind::core, .launch = launch_}; }

  Result<Value> evaluate(const std::string& expression, bool may_call) override {
    auto value = GdbFrames::evaluate(expression, may_call);
    if (value) {
      observer_.call("evaluate", expression, describe_type(value->type), value->address,
                     static_cast<int>(value->origin),
                     value->held ? Py::of(std::span(*value->held)) : Py::none());
    }
    return value;
  }
  TypePtr find_type(const std::string& name) override {
    TypePtr type = GdbSymbols::find_type(name);
    if (type) observer_.call("find_type", name, describe_type(type));
    return type;
  }
  std::vector<Address> find_symbol(const std::string& name, const std::string& library) override {
    std::vector<Address> addresses = GdbSymbols::find_symbol(name, library);
    for (const Address address : addresses) observer_.call("find_symbol", name, address);
    return addresses;
  }
  bool read(Address address, std::span<std::byte> into) override {
    const bool was_read = GdbMemory::read(address, into);
    if (was_read) observer_.call("read", address, into.size());
    return was_read;
  }

 private:
  Py observer_;
  uint64_t launch_ = gdb_state().resumes;
};

}  // namespace

void run_observed(const Py& observer, std::string_view command, std::string_view line) {
  ObservedGdb observed(observer);
  const Debugger jobs{observed, observed, observed, observed, gdb_state().console};
  std::ignore = Request(gdb_state().session, jobs).run(command, line);
}

Py parts_of_type(const Py& type) {
  const TypePtr whole = to_type(type);
  const auto describe_field = [](const Field& field) {
    return Py::tuple(field.name, field.offset, describe_type(field.type));
  };
  const auto argument = [&](size_t index) {
    return describe_type(
        whole->name().find('<') == std::string::npos ? nullptr : whole->template_argument(index));
  };
  if (whole->kind() != Type::Kind::record)
    return Py::tuple(describe_type(whole->target()), Py::tuple(), Py::tuple());
  return Py::tuple(Py::none(), Py::list(whole->fields(), describe_field),
                   Py::tuple(argument(0), argument(1)));
}

}  // namespace tensorpeek
