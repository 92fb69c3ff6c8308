// Reads this thread's own Python frames. They cannot change while the thread is in an operator, so
// this needs no GIL, which the operator has usually released.

#include <charconv>
#include <cstring>

#include "plugin/agent/debugger.h"
#include "plugin/agent/location.h"
#include "plugin/agent/memory.h"
#include "plugin/agent/system.h"
#include "plugin/runtime/cpython/layout.h"
#include "plugin/runtime/cpython/utf8.h"

namespace tensorpeek::agent {
namespace {

struct Interpreter {
  const void* (*this_thread)() = nullptr;
  int (*line_at)(const void* code, int offset) = nullptr;
  std::optional<PythonLayout> layout;

  Interpreter() {
    const char* (*version)() = nullptr;
    if (!resolve(version, nullptr, "Py_GetVersion") ||
        !resolve(this_thread, nullptr, "PyGILState_GetThisThreadState") ||
        !resolve(line_at, nullptr, "PyCode_Addr2Line"))
      return;
    const std::string_view text = version();
    int minor = 0;
    std::from_chars(text.data() + 2, text.data() + text.size(), minor);
    // Only the builds whose objects have another header export these.
    const bool is_usual = find_symbol(nullptr, "_Py_MergeZeroLocalRefcount") == nullptr &&
                          find_symbol(nullptr, "_Py_ForgetReference") == nullptr;
    if (is_usual && text.starts_with("3.")) layout = python_layout(3, minor);
  }
};

void append_character(std::string& text, uint32_t code) {
  // Python keeps a byte of a file name that is not UTF-8 as a lone surrogate.
  if (code >= 0xdc80 && code <= 0xdcff) return text.push_back(static_cast<char>(code));
  append_utf8(text, code);
}

std::string text_of(const void* string, const PythonLayout::String& layout) {
  const auto state = member<uint8_t>(string, layout.state);
  const auto length = member<size_t>(string, layout.length);
  if (!PythonLayout::String::is_compact(state)) return {};
  if (PythonLayout::String::is_ascii(state))
    return {&member<char>(string, layout.ascii_data), length};
  const size_t width = PythonLayout::String::character_bytes(state);
  std::string text;
  for (size_t i = 0; i < length; ++i) {
    uint32_t code = 0;
    std::memcpy(&code, &member<char>(string, layout.compact_data) + (i * width), width);
    append_character(text, code);
  }
  return text;
}

const void* innermost_frame(const void* thread, const PythonLayout::Thread& layout) {
  const void* holder =
      layout.is_frame_in_cframe ? member<const void*>(thread, layout.cframe) : thread;
  return holder != nullptr ? member<const void*>(holder, layout.frame) : nullptr;
}

bool runs_python(const void* frame, const PythonLayout::Frame& layout) {
  return (layout.owner == PythonLayout::absent ||
          member<uint8_t>(frame, layout.owner) < PythonLayout::first_shim_owner) &&
         member<const void*>(frame, layout.globals) != nullptr;
}

int instruction_offset(const void* frame, const void* code, const PythonLayout& layout) {
  if (layout.code.bytecode == PythonLayout::absent)
    return member<int>(frame, layout.frame.instruction) * PythonLayout::instruction_bytes;
  return static_cast<int>(member<const char*>(frame, layout.frame.instruction) -
                          &member<const char>(code, layout.code.bytecode));
}

}  // namespace

std::optional<Location> python_location() {
  const auto& python = lasting<Interpreter>();
  const void* thread = python.layout ? python.this_thread() : nullptr;
  if (thread == nullptr) return std::nullopt;
  const PythonLayout& layout = *python.layout;
  for (const void* frame = innermost_frame(thread, layout.thread); frame != nullptr;
       frame = member<const void*>(frame, layout.frame.previous)) {
    if (!runs_python(frame, layout.frame)) continue;
    const auto* code = std::bit_cast<const void*>(member<uint64_t>(frame, layout.frame.code) &
                                                  ~layout.frame.tag_bits);
    std::string file = text_of(member<const void*>(code, layout.code.filename), layout.string);
    if (is_pytorchs_file(file)) continue;
    return Location{std::move(file),
                    text_of(member<const void*>(code, layout.code.name), layout.string),
                    python.line_at(code, instruction_offset(frame, code, layout))};
  }
  return std::nullopt;
}

}  // namespace tensorpeek::agent
