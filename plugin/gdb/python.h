// Wraps the part of Python's stable ABI that the GDB host uses.
#pragma once

#include <Python.h>

#include <array>
#include <concepts>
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
  static Py import(const char* name) { return Py(PyImport_ImportModule(name)); }
  template <std::integral T>
  static Py of(T number) {
    if constexpr (std::is_same_v<T, bool>) return Py(PyBool_FromLong(number));
    if constexpr (std::is_signed_v<T>) return Py(PyLong_FromLongLong(number));
    return Py(PyLong_FromUnsignedLongLong(number));
  }
  static Py of(std::string_view text) {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size follows
    return Py(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
  }
  static Py of(std::span<const std::byte> bytes) {
    return Py(
        PyBytes_FromStringAndSize(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes)));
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

  /// Here and below, `name` must be a string literal.
  Py attr(const char* name) const { return Py(PyObject_GetAttr(object_, interned(name))); }
  bool has(const char* name) const { return PyObject_HasAttr(object_, interned(name)) == 1; }
  void set(const char* name, const auto& value) const {
    checked(PyObject_SetAttr(object_, interned(name), of(value).object_));
  }
  Py call(const char* name, const auto&... arguments) const {
    return Py(
        PyObject_CallMethodObjArgs(object_, interned(name), of(arguments).object_..., nullptr));
  }
  /// Calls a method with one keyword argument, and any positional ones.
  Py call_with(const char* name, const char* keyword, const auto& value,
               const auto&... arguments) const {
    const Py keywords(Py_BuildValue("{sO}", keyword, of(value).object_));
    return Py(PyObject_Call(attr(name).object_, tuple(arguments...).object_, keywords.object_));
  }
  Py operator[](const auto& key) const { return Py(PyObject_GetItem(object_, of(key).object_)); }

  bool is_none() const { return object_ == Py_None; }
  bool is_a(const Py& type) const {
    return checked(PyObject_IsInstance(object_, type.object_)) == 1;
  }
  bool truth() const { return checked(PyObject_IsTrue(object_)) == 1; }
  /// `operation` is one of Py_EQ, Py_NE, Py_GT and so on.
  bool compare(int operation, const Py& other) const {
    return checked(PyObject_RichCompareBool(object_, other.object_, operation)) == 1;
  }
  /// Converts as Python's `int` does.
  Py to_int() const { return Py(PyNumber_Long(object_)); }
  /// Returns the low 64 bits of `int(object)`.
  uint64_t number() const { return checked(PyLong_AsUnsignedLongLongMask(to_int().object_)); }
  int64_t integer() const { return static_cast<int64_t>(number()); }
  double real() const { return PyFloat_AsDouble(Py(PyNumber_Float(object_)).object_); }
  /// Returns the word after the object's header. A gdb.Type cannot be hashed, but this word of it
  /// is the address of GDB's own type.
  uint64_t first_member() const { return *reinterpret_cast<const uint64_t*>(object_ + 1); }

  std::vector<Py> items() const {
    const Py iterator(PyObject_GetIter(object_));
    std::vector<Py> result;
    while (PyObject* item = checked(PyIter_Next(iterator.object_))) result.emplace_back(item);
    return result;
  }
  /// Copies a buffer of exactly that size. Python 3.8's stable ABI has no buffer protocol, so this
  /// assigns to a memoryview.
  void copy_to(std::span<std::byte> into) const {
    constexpr int writable = 0x200;  // PyBUF_WRITE
    const Py target(
        PyMemoryView_FromMemory(reinterpret_cast<char*>(into.data()), std::ssize(into), writable));
    const Py source = Py(PyMemoryView_FromObject(object_)).call("cast", "B");
    const Py whole(PySlice_New(nullptr, nullptr, nullptr));
    checked(PyObject_SetItem(target.object_, whole.object_, source.object_));
  }
  /// The view is valid while this object is alive.
  std::string_view bytes() const {
    char* data = nullptr;
    Py_ssize_t size = 0;
    checked(PyBytes_AsStringAndSize(object_, &data, &size));
    return {data, static_cast<size_t>(size)};
  }
  /// Converts as Python's `str` does, except that None gives an empty string.
  std::string text() const {
    if (is_none()) return {};
    const Py string(PyObject_Str(object_));
    return std::string(
        Py(PyUnicode_AsEncodedString(string.object_, "utf-8", "surrogateescape")).bytes());
  }

  PyObject* get() const { return object_; }
  PyObject* new_reference() const {
    Py_IncRef(object_);
    return object_;
  }

 private:
  /// Python caches the lookup of an attribute only if its name is the same object each time.
  static PyObject* interned(const char* literal) {
    // This cache is direct-mapped, because a hash map would take a fiftieth of a small print.
    static std::array<std::pair<const char*, PyObject*>, 1024> names;
    auto& entry = names[reinterpret_cast<uintptr_t>(literal) % names.size()];
    if (entry.first != literal) entry = {literal, checked(PyUnicode_InternFromString(literal))};
    return entry.second;
  }

  template <class T>
  static T checked(T result) {
    if (PyErr_Occurred() != nullptr) throw PythonError();
    return result;
  }

  PyObject* object_;
};

/// Clears the pending exception and returns it, if it is of this type. Otherwise this rethrows the
/// PythonError that is being handled.
inline Py catch_exception(PyObject* type) {
  if (PyErr_ExceptionMatches(type) == 0) throw;
  PyObject* actual_type = nullptr;
  PyObject* exception = nullptr;
  PyObject* traceback = nullptr;
  PyErr_Fetch(&actual_type, &exception, &traceback);
  PyErr_NormalizeException(&actual_type, &exception, &traceback);
  Py_DecRef(actual_type);
  Py_DecRef(traceback);
  return Py(exception);
}

}  // namespace tensorpeek
