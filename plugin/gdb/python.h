// The little of Python's stable ABI that the GDB host uses.
#pragma once

#include <Python.h>

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tensorpeek {

/// Unwinds to the module's boundary, leaving Python's exception (Ctrl-C too) set for GDB to report.
struct PythonError : std::runtime_error {
  PythonError() : std::runtime_error("Python raised an exception") {}
};

/// An owned reference.
class Py {
 public:
  /// Takes over a new reference, where null means that an exception is set.
  explicit Py(PyObject* object) : object_(object) {
    if (object == nullptr) throw PythonError();
  }
  Py(const Py& other) : object_(other.object_) { Py_IncRef(object_); }
  Py& operator=(Py other) {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Py() { Py_DecRef(object_); }

  static Py borrow(PyObject* object) {
    Py_IncRef(object);
    return Py(object);
  }
  static Py none() { return borrow(Py_None); }
  static Py of(const Py& object) { return object; }
  static Py of(uint64_t number) { return Py(PyLong_FromUnsignedLongLong(number)); }
  static Py of(std::string_view text) {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size follows
    return Py(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
  }
  static Py of(std::span<const std::byte> bytes) {
    return Py(
        PyBytes_FromStringAndSize(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes)));
  }
  /// A view that Python can fill, and must not keep.
  static Py writable(std::span<std::byte> bytes) {
    constexpr int writable_flag =
        0x200;  // PyBUF_WRITE, which Python 3.8's stable ABI does not name
    return Py(PyMemoryView_FromMemory(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes),
                                      writable_flag));
  }
  static Py tuple(const auto&... items) {
    return Py(PyTuple_Pack(sizeof...(items), of(items).object_...));
  }
  static Py list(const auto& items, const auto& convert) {
    const Py result(PyList_New(0));
    for (const auto& item : items) {
      if (PyList_Append(result.object_, of(convert(item)).object_) != 0) throw PythonError();
    }
    return result;
  }

  /// Calls the attribute `name`.
  Py call(const char* name, const auto&... arguments) const {
    const Py function(PyObject_GetAttrString(object_, name));
    return Py(PyObject_CallObject(function.object_, tuple(arguments...).object_));
  }

  bool is_none() const { return object_ == Py_None; }
  bool is_text() const { return PyUnicode_Check(object_) != 0; }
  bool truth() const { return PyObject_IsTrue(object_) == 1; }
  uint64_t number() const { return checked(PyLong_AsUnsignedLongLongMask(object_)); }
  int64_t integer() const { return static_cast<int64_t>(number()); }
  bool equals(const Py& other) const {
    return checked(PyObject_RichCompareBool(object_, other.object_, Py_EQ)) == 1;
  }
  /// The word after the object's header. A gdb.Type cannot be hashed, but this word of it is the
  /// address of GDB's own type.
  uint64_t first_member() const { return *reinterpret_cast<const uint64_t*>(object_ + 1); }
  Py operator[](Py_ssize_t index) const { return Py(PySequence_GetItem(object_, index)); }

  std::vector<Py> items() const {
    std::vector<Py> result;
    for (Py_ssize_t i = 0, size = checked(PySequence_Size(object_)); i < size; ++i)
      result.push_back((*this)[i]);
    return result;
  }
  /// Valid while this object is.
  std::string_view bytes() const {
    char* data = nullptr;
    Py_ssize_t size = 0;
    checked(PyBytes_AsStringAndSize(object_, &data, &size));
    return {data, static_cast<size_t>(size)};
  }
  std::string text() const {
    return std::string(Py(PyUnicode_AsEncodedString(object_, "utf-8", "surrogateescape")).bytes());
  }

  PyObject* new_reference() const {
    Py_IncRef(object_);
    return object_;
  }

 private:
  template <class T>
  static T checked(T result) {
    if (PyErr_Occurred() != nullptr) throw PythonError();
    return result;
  }

  PyObject* object_;
};

}  // namespace tensorpeek
