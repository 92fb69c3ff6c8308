#include "plugin/gdb/gdb_debugger.h"

#include <functional>

namespace tensorpeek {
namespace {

class GdbType : public Type {
 public:
  GdbType(const Py& host, const Py& description)
      : Type(static_cast<Kind>(description[0].number()), description[1].text(),
             static_cast<int64_t>(description[2].number())),
        host_(host),
        type_(description[3]),
        axes_(description[4]) {}

  bool is_same(const Type& other) const override {
    const auto* same_host = dynamic_cast<const GdbType*>(&other);
    return same_host != nullptr && type_.equals(same_host->type_);
  }
  uint64_t identity_hash() const override { return type_.first_member(); }
  bool is_union() const override {
    if (!is_union_) is_union_ = kind() == Kind::record && host_.call("is_union", type_).truth();
    return *is_union_;
  }
  std::vector<ArrayAxis> axes() const override {
    std::vector<ArrayAxis> axes;
    for (const Py& axis : axes_.items())
      axes.push_back({axis[0].integer(), axis[1].integer(), axis[2].integer()});
    return axes;
  }

 private:
  std::string load_definition() const override { return host_.call("definition", type_).text(); }
  std::vector<Field> load_fields() const override {
    std::vector<Field> fields;
    for (const Py& field : host_.call("fields", type_).items()) {
      fields.push_back(
          {field[0].text(), static_cast<int64_t>(field[1].number()), to_type(host_, field[2])});
    }
    return fields;
  }
  TypePtr load_target() const override { return to_type(host_, host_.call("target", type_)); }
  TypePtr load_template_argument(size_t index) const override {
    return to_type(host_, host_.call("template_argument", type_, index));
  }

  Py host_, type_, axes_;
  mutable std::optional<bool> is_union_;
};

Failure call_error(const Py& outcome) {
  return fail(outcome[1].truth() ? Error::Kind::abandoned_call : Error::Kind::other, "{}",
              outcome[0].text());
}

}  // namespace

TypePtr to_type(const Py& host, const Py& description) {
  return description.is_none() ? nullptr : std::make_shared<GdbType>(host, description);
}

Value to_value(const Py& host, const Py& description) {
  Value value{to_type(host, description[0]), description[1].number(), nullptr,
              static_cast<Value::Origin>(description[3].number()), description[4].number()};
  if (const Py held = description[2]; !held.is_none()) {
    const auto bytes = std::as_bytes(std::span<const char>(held.bytes()));
    value.held = std::make_shared<Bytes>(bytes.begin(), bytes.end());
  }
  return value;
}

ProcessInfo GdbDebugger::process() {
  const Py info = host_.call("process");
  return {static_cast<ProcessInfo::Kind>(info[0].number()),
          static_cast<int>(info[1].number()),
          info[2].number(),
          info[3].number(),
          info[4].number(),
          info[5].number(),
          info[6].number(),
          static_cast<int>(info[7].number())};
}

Result<Value> GdbDebugger::evaluate(const std::string& expression, bool may_call) {
  const Py outcome = host_.call("evaluate", expression, uint64_t{may_call ? 1U : 0U});
  if (outcome.is_none()) return fail(Error::Kind::would_run_code, "");
  if (outcome[0].is_text()) return call_error(outcome);
  return to_value(host_, outcome);
}

Symbol GdbDebugger::symbol_at(Address address) {
  const Py symbol = host_.call("symbol_at", address);
  return {symbol[0].text(), symbol[1].text()};
}

TypePtr GdbDebugger::find_type(const std::string& name) {
  return to_type(host_, host_.call("find_type", name));
}

std::vector<Address> GdbDebugger::find_symbol(const std::string& name, const std::string& library) {
  std::vector<Address> addresses;
  for (const Py& address : host_.call("find_symbol", name, library).items())
    addresses.push_back(address.number());
  return addresses;
}

std::optional<Region> GdbDebugger::region_at(Address address) {
  const Py region = host_.call("region_at", address);
  if (region.is_none()) return std::nullopt;
  return Region{{region[0].number(), region[1].number()}, region[2].truth(), region[3].text()};
}

Result<uint64_t> GdbDebugger::call(Address function, std::span<const uint64_t> arguments,
                                   std::chrono::seconds timeout) {
  const Py outcome = host_.call("call", function, Py::list(arguments, std::identity()),
                                static_cast<uint64_t>(timeout.count()));
  if (outcome[0].is_text()) return call_error(outcome);
  return outcome[0].number();
}

}  // namespace tensorpeek
