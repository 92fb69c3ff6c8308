
#include "plugin/gdb/values.h"
#include "plugin/gdb/contents.h"
#include "plugin/gdb/gdb_debugger.h"
#include "plugin/gdb/types.h"
#include "plugin/target/memory/memory_map.h"

namespace tensorpeek {
namespace {

/// GDB does not give an array's strides, but it does give the addresses of its elements.
Value to_strided_array(Py array, const GdbType& type, bool is_saved) {
  if (size_of_type(array.attr("type")) == 0)
    raise_gdb_error("the array is empty or not allocated, or GDB does not know its bounds");
  if (is_saved || !address_of(array))
    raise_gdb_error("the array is a constant or a copy, not in the program's memory: use 'p'");
  Address first = address_or_zero(array);
  std::vector<ArrayAxis> axes;
  while (code_of(bare_type_of(array)) == TypeCode::array) {
    const Py range = bare_type_of(array).call("range");
    const int64_t low = range[0].integer();
    const int64_t high = range[1].integer();
    const auto stride = static_cast<int64_t>(address_or_zero(array[std::min(low + 1, high)]) -
                                             address_or_zero(array[low]));
    axes.push_back({low, high - low + 1, stride});
    // GDB gives the lowest address of the array, which is not the first element's if a stride is
    // negative.
    first -= std::min<int64_t>(stride, 0) * (high - low);
    array = array[low];
  }
  if (is_fortran_array(type.name())) std::ranges::reverse(axes);
  return {std::make_shared<GdbType>(Type::Kind::strided_array, type.name(), type.handle(),
                                    std::move(axes)),
          first};
}

/// GDB reads integers and pointers itself, so it must not be asked for one that a core file has
/// lost.
bool is_lost_scalar(Address address, int64_t size) {
  return gdb_state().control.process().kind == ProcessInfo::Kind::core &&
         is_lost(gdb_request().program, {address, address + size});
}

class ValueTranslator {
 public:
  ValueTranslator(const Py& value, bool is_saved) : value_(value), is_saved_(is_saved) {
    const Py bare = bare_type_of(value);
    is_reference_ = code_of(bare) == TypeCode::reference;
    type_ = to_type(is_reference_ ? bare.call("target") : value.attr("type"));
  }

  Value translate() {
    try {
      return translate_or_raise();
    } catch (const PythonError&) {
      return recover();
    }
  }

 private:
  Value translate_or_raise() {
    using Kind = Type::Kind;
    const Kind kind = type_->kind();
    if (is_reference_) follow_reference();
    if (kind == Kind::other && type_->code() == TypeCode::array)
      return to_strided_array(value_, *type_, is_saved_);
    // In a CUDA kernel, an address may be an offset into shared or local memory.
    const bool is_in_kernel = cuda_gdb() != nullptr && cuda_gdb()->is_in_kernel();
    std::optional<Address> address;
    if (!is_in_kernel) address = address_of(value_);
    if (!address && has_synthetic_pointer(value_)) return optimized_out();
    if (kind == Kind::boolean || kind == Kind::pointer || type_->is_integer())
      return integer(address.value_or(0));
    if (kind == Kind::real && (type_->size() == 4 || type_->size() == 8))
      return real(address.value_or(0));
    if (kind != Kind::array && kind != Kind::record) return address ? at(*address) : held({});
    if (!is_reference_ && (is_saved_ || (kind == Kind::record && is_outdated(value_))))
      return held(bytes_of(value_), Value::Origin::saved);
    return address ? at(*address) : held(bytes_of(value_));
  }

  void follow_reference() {
    // GDB's `&` of a reference is a pointer that is stored where the reference is.
    if (const Py pointer = value_.attr("address"); !pointer.is_none())
      slot_ = address_or_zero(pointer);
    value_ = value_.call("referenced_value");
    // Only the referenced value has the actual bounds of an array.
    if (type_->kind() == Type::Kind::array || type_->kind() == Type::Kind::other)
      type_ = to_type(value_.attr("type"));
  }

  Value integer(Address address) {
    if (address != 0 && is_lost_scalar(address, type_->size())) return at(address);
    const uint64_t number = value_.number();
    const auto bytes = std::as_bytes(std::span(&number, 1));
    if (slot_ == 0) slot_ = address;
    return held({bytes.begin(), bytes.end()});
  }

  Value real(Address address) {
    if (address != 0 && is_lost_scalar(address, type_->size())) return at(address);
    if (slot_ == 0) slot_ = address;
    return held(bytes_of(value_));
  }

  /// Handles the pending exception, or raises it again.
  Value recover() const {
    const Py error = catch_exception(PyExc_RuntimeError);
    if (error.is_a(gdb().attr("MemoryError")))
      return held({});  // The core reports that nothing can be read.
    if (error.is_a(gdb().attr("error")) && value_.attr("is_optimized_out").truth())
      return optimized_out();
    PyErr_SetObject(error.attr("__class__").get(), error.get());
    throw PythonError();
  }

  Value at(Address address) const {
    return {type_, address, nullptr, Value::Origin::program, slot_};
  }
  Value held(Bytes bytes, Value::Origin origin = Value::Origin::program) const {
    return {type_, 0, std::make_shared<Bytes>(std::move(bytes)), origin, slot_};
  }
  Value optimized_out() const { return {type_, 0, nullptr, Value::Origin::optimized_out}; }

  Py value_;
  bool is_saved_, is_reference_;
  GdbTypePtr type_;
  Address slot_ = 0;
};

Py referent_of(const Py& value) {
  return code_of(bare_type_of(value)) == TypeCode::reference ? value.call("referenced_value")
                                                             : value;
}

}  // namespace

Value to_value(const Py& value, bool is_saved) {
  return ValueTranslator(value, is_saved).translate();
}

bool is_same_object(const Py& first, const Py& second) {
  const Py a = referent_of(first);
  const Py b = referent_of(second);
  return address_of(a) == address_of(b) &&
         bare_type_of(a).call("unqualified").compare(Py_EQ, bare_type_of(b).call("unqualified"));
}

}  // namespace tensorpeek
