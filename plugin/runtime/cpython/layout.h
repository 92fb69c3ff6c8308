// The offsets of CPython's structures that move between versions, in a 64-bit build with the GIL.
// test_python_layout.py checks them against each version's headers. Code that runs in the debugged
// program uses this file too, so it includes nothing of ours.
#pragma once

#include <cstdint>
#include <optional>

namespace tensorpeek {

struct PythonLayout {
  /// This stands for a member that the version does not have.
  static constexpr int absent = -1;
  /// A frame with this `owner` or a higher one is a shim on the C stack, and runs no Python code.
  static constexpr int first_shim_owner = 3;
  static constexpr int instruction_bytes = 2;

  /// These lead from `_PyRuntime` to each interpreter, and from that to its threads. They move
  /// within a version from 3.13 on, so `_PyRuntime` then starts with a table of offsets. If
  /// `is_published`, each of these is the place in that table of the 64-bit offset itself.
  struct Runtime {
    bool is_published;
    int first_interpreter, next_interpreter, first_thread;
  };

  /// PyThreadState. If it has a `cframe`, that points into the thread's C stack. The pointer to the
  /// innermost frame is at `frame`: in the cframe if `is_frame_in_cframe`, or else in the state.
  struct Thread {
    int next, id, cframe;
    bool is_frame_in_cframe;
    int frame;
  };

  /// PyFrameObject in 3.10, and _PyInterpreterFrame later. A frame is not Python's own if its
  /// `owner`, which is one byte, is a shim's, or else if its `globals` are null.
  struct Frame {
    int previous, code, globals, locals, owner;
    /// If the code has a `bytecode`, this holds a pointer into that, and the distance between the
    /// two is what PyCode_Addr2Line takes. Otherwise it holds a 32-bit count of instructions.
    int instruction;
    int variables;
    /// These low bits of `code` and of each variable are flags, and not part of the pointer.
    uint64_t tag_bits;
  };

  /// PyCodeObject. Either `variable_kinds` tells which variables are cells, or those follow the
  /// others and have `cell_names` and `free_names`.
  struct Code {
    int flags, filename, name, bytecode;
    int variable_names, variable_kinds, cell_names, free_names;
  };

  /// A compact string holds `length` characters, at `ascii_data` if it is ASCII and otherwise at
  /// `compact_data`. They are Latin-1, UCS-2 or UCS-4. The byte at `state` says which.
  struct String {
    int length, state, ascii_data, compact_data;

    static constexpr int character_bytes(uint8_t state) { return state >> 2 & 7; }
    static constexpr bool is_compact(uint8_t state) { return (state & 0x20) != 0; }
    static constexpr bool is_ascii(uint8_t state) { return (state & 0x40) != 0; }
  };

  int minor;
  Runtime runtime;
  Thread thread;
  Frame frame;
  Code code;
  String string;
  int tuple_items;
  /// This is where a class keeps the names of the attributes that its instances store inline.
  int shared_keys;
};

/// Returns nullopt for a version whose layout is not known.
constexpr std::optional<PythonLayout> python_layout(int major, int minor) {
  constexpr int no = PythonLayout::absent;
  // clang-format off
  constexpr PythonLayout layouts[] = {
      {.minor = 10,
       .runtime = {.is_published = false, .first_interpreter = 32, .next_interpreter = 0, .first_thread = 8},
       .thread = {.next = 8, .id = 176, .cframe = 48, .is_frame_in_cframe = false, .frame = 24},
       .frame = {.previous = 24, .code = 32, .globals = 48, .locals = 56, .owner = no,
                 .instruction = 96, .variables = 352, .tag_bits = 0},
       .code = {.flags = 36, .filename = 104, .name = 112, .bytecode = no,
                .variable_names = 72, .variable_kinds = no, .cell_names = 88, .free_names = 80},
       .string = {.length = 16, .state = 32, .ascii_data = 48, .compact_data = 72},
       .tuple_items = 24, .shared_keys = no},
      {.minor = 11,
       .runtime = {.is_published = false, .first_interpreter = 40, .next_interpreter = 0, .first_thread = 16},
       .thread = {.next = 8, .id = 152, .cframe = 56, .is_frame_in_cframe = true, .frame = 8},
       .frame = {.previous = 48, .code = 32, .globals = 8, .locals = 24, .owner = no,
                 .instruction = 56, .variables = 72, .tag_bits = 0},
       .code = {.flags = 48, .filename = 112, .name = 120, .bytecode = 184,
                .variable_names = 96, .variable_kinds = 104, .cell_names = no, .free_names = no},
       .string = {.length = 16, .state = 32, .ascii_data = 48, .compact_data = 72},
       .tuple_items = 24, .shared_keys = 872},
      {.minor = 12,
       .runtime = {.is_published = false, .first_interpreter = 40, .next_interpreter = 0, .first_thread = 72},
       .thread = {.next = 8, .id = 136, .cframe = 56, .is_frame_in_cframe = true, .frame = 0},
       .frame = {.previous = 8, .code = 0, .globals = 24, .locals = 40, .owner = 70,
                 .instruction = 56, .variables = 72, .tag_bits = 0},
       .code = {.flags = 48, .filename = 112, .name = 120, .bytecode = 192,
                .variable_names = 96, .variable_kinds = 104, .cell_names = no, .free_names = no},
       .string = {.length = 16, .state = 32, .ascii_data = 40, .compact_data = 56},
       .tuple_items = 24, .shared_keys = 880},
      {.minor = 13,
       .runtime = {.is_published = true, .first_interpreter = 40, .next_interpreter = 64, .first_thread = 72},
       .thread = {.next = 8, .id = 152, .cframe = no, .is_frame_in_cframe = false, .frame = 72},
       .frame = {.previous = 8, .code = 0, .globals = 24, .locals = 40, .owner = 70,
                 .instruction = 56, .variables = 72, .tag_bits = 0},
       .code = {.flags = 48, .filename = 112, .name = 120, .bytecode = 200,
                .variable_names = 96, .variable_kinds = 104, .cell_names = no, .free_names = no},
       .string = {.length = 16, .state = 32, .ascii_data = 40, .compact_data = 56},
       .tuple_items = 24, .shared_keys = 880},
      {.minor = 14,
       .runtime = {.is_published = true, .first_interpreter = 40, .next_interpreter = 64, .first_thread = 72},
       .thread = {.next = 8, .id = 152, .cframe = no, .is_frame_in_cframe = false, .frame = 72},
       .frame = {.previous = 8, .code = 0, .globals = 24, .locals = 40, .owner = 74,
                 .instruction = 56, .variables = 80, .tag_bits = 3},
       .code = {.flags = 48, .filename = 112, .name = 120, .bytecode = 208,
                .variable_names = 96, .variable_kinds = 104, .cell_names = no, .free_names = no},
       .string = {.length = 16, .state = 32, .ascii_data = 40, .compact_data = 56},
       .tuple_items = 32, .shared_keys = 880}};
  // clang-format on
  for (const PythonLayout& layout : layouts) {
    if (major == 3 && layout.minor == minor) return layout;
  }
  return std::nullopt;
}

}  // namespace tensorpeek
