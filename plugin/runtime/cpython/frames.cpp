// cell  { PyObject; PyObject* contents; }
// bytes { PyObject; int64_t size; hash; char data[]; }

#include "plugin/runtime/cpython/frames.h"

#include <algorithm>
#include <unordered_set>

#include "formatter/base/text.h"
#include "plugin/runtime/python.h"
#include "plugin/target/memory/memory_map.h"

namespace tensorpeek {
namespace {

constexpr int no_member = PythonLayout::absent;

struct PythonThread {
  Address id;  // its pthread_t
  /// This is an address in the C stack of the thread's innermost call of the interpreter. It tells
  /// which of the debugger's threads this is, with no need for registers or thread numbers.
  Address c_stack;
  PythonStack frames;
};

/// Returns the nodes of a linked list, whose first node is named by the word at `head`.
Result<std::vector<Address>> linked_nodes(const Program& program, Address head, int next) {
  constexpr size_t most_nodes = 100'000;
  std::vector<Address> nodes;
  std::unordered_set<Address> seen;
  for (Address node = TRY(program.read<Address>(head)); node != 0;
       node = TRY(program.read<Address>(node + next))) {
    if (!seen.insert(node).second || nodes.size() == most_nodes)
      return fail("its frames or threads form a cycle, or number over {}", most_nodes);
    nodes.push_back(node);
  }
  return nodes;
}

Result<PythonThread> read_thread(const Python& python, Address state) {
  const Program& program = python.program;
  const PythonLayout& layout = python.layout;
  PythonThread thread{TRY(program.read<Address>(state + layout.thread.id))};
  if (layout.thread.cframe != no_member)
    thread.c_stack = TRY(program.read<Address>(state + layout.thread.cframe));
  const Address owner = layout.thread.is_frame_in_cframe ? thread.c_stack : state;
  for (const Address frame :
       TRY(linked_nodes(program, owner + layout.thread.frame, layout.frame.previous))) {
    const bool is_shim =
        layout.frame.owner != no_member &&
        TRY(program.read<uint8_t>(frame + layout.frame.owner)) >= PythonLayout::first_shim_owner;
    if (is_shim && thread.c_stack == 0) thread.c_stack = frame;
    if (!is_shim && TRY(program.read<Address>(frame + layout.frame.globals)) != 0)
      thread.frames.push_back(frame);
  }
  return thread;
}

/// A thread that is stopped as it enters the interpreter may have frames that cannot be read yet.
/// That should not hide those of the others.
struct PythonThreads {
  std::vector<PythonThread> threads;
  std::optional<Error> error;
};

Result<void> read_threads(const Python& python, PythonThreads& found) {
  const PythonLayout& layout = python.layout;
  for (const Address interpreter :
       TRY(linked_nodes(python.program, python.runtime + layout.runtime.first_interpreter,
                        layout.runtime.next_interpreter))) {
    for (const Address state : TRY(linked_nodes(
             python.program, interpreter + layout.runtime.first_thread, layout.thread.next))) {
      auto thread = read_thread(python, state);
      if (!thread) found.error = thread.error();
      if (thread && !thread->frames.empty()) found.threads.push_back(*std::move(thread));
    }
  }
  return {};
}

const PythonThreads& python_threads(const Python& python) {
  auto& known = python.program.until_resume().get<std::optional<PythonThreads>>();
  if (known) return *known;
  if (const auto read = read_threads(python, known.emplace()); !read) known->error = read.error();
  return *known;
}

/// A thread that has entered several interpreters has a state in each, and the innermost counts.
const PythonThread* thread_on(const std::vector<PythonThread>& threads, const AddressRange& stack,
                              Address stack_pointer) {
  const PythonThread* found = nullptr;
  for (const PythonThread& thread : threads) {
    // A pthread_t points to the top of its stack, and a stack above that may share the mapping.
    const bool ends_below = stack.contains(thread.id) && thread.id < stack_pointer;
    if (stack.contains(thread.c_stack) && !ends_below &&
        (found == nullptr || thread.c_stack < found->c_stack))
      found = &thread;
  }
  return found;
}

/// Without a memory map, the thread is the one whose interpreter has a frame among the callers.
Result<PythonStack> stack_among_callers(const std::vector<PythonThread>& threads,
                                        std::unique_ptr<Frame> frame) {
  constexpr int most_frames = 1000;
  for (int depth = 0; frame && depth < most_frames; ++depth, frame = frame->caller()) {
    const AddressRange stack = frame->stack();
    if (const PythonThread* found = thread_on(threads, stack, stack.begin)) return found->frames;
  }
  return fail("the debugger has no map of this thread's stack, which finds its Python frames");
}

Result<Address> code_of_frame(const Python& python, Address frame) {
  const PythonLayout::Frame& layout = python.layout.frame;
  const Address code = TRY(python.program.read<Address>(frame + layout.code)) & ~layout.tag_bits;
  if (TRY(class_of(python, code))->is_a("code")) return code;
  return fail("the Python frame at {:#x} is corrupt: it has no code", frame);
}

struct VariableSlot {
  std::string name;
  bool is_cell;
};

/// Returns the variables that the code keeps in its frame, in their order there.
Result<std::vector<VariableSlot>> variable_slots(const Python& python, Address code) {
  constexpr int64_t most_variables = 1 << 16;
  constexpr uint8_t cell_or_free = 0xc0;
  const Program& program = python.program;
  const PythonLayout::Code& layout = python.layout.code;
  const Address kinds = layout.variable_kinds == no_member
                            ? 0
                            : TRY(program.read<Address>(code + layout.variable_kinds)) + 32;
  std::vector<VariableSlot> slots;
  for (const int names : {layout.variable_names, layout.cell_names, layout.free_names}) {
    if (names == no_member) continue;
    const PythonSequence tuple =
        TRY(python_sequence(python, TRY(program.read<Address>(code + names))));
    for (const Address name : TRY(tuple.read(python, most_variables))) {
      const bool is_cell =
          kinds != 0 ? (TRY(program.read<uint8_t>(kinds + slots.size())) & cell_or_free) != 0
                     : names != layout.variable_names;
      slots.push_back({TRY(python_string(python, name)), is_cell});
    }
  }
  return slots;
}

/// Appends the entries of the dict that the word at `slot` points to, if it points to one.
Result<void> add_namespace(const Python& python, Address slot, PythonVariables& variables) {
  const auto dict = TRY(python.program.read<Address>(slot));
  if (dict == 0 || !TRY(class_of(python, dict))->has(PythonClass::is_dict)) return {};
  for (const auto& [key, value] : TRY(dict_entries(python, dict))) {
    if (const auto name = python_string(python, key)) variables.push_back({*name, value});
  }
  return {};
}

}  // namespace

std::vector<PythonStack> python_stacks(const Python& python) {
  std::vector<PythonStack> stacks;
  for (const PythonThread& thread : python_threads(python).threads) stacks.push_back(thread.frames);
  return stacks;
}

Result<PythonStack> selected_python_stack(const Python& python) {
  // A signal handler, such as that of `faulthandler`, may run on a stack of its own.
  constexpr int deepest_handler = 16;
  const auto& [threads, error] = python_threads(python);
  auto frame = threads.empty() ? nullptr : python.program.frames().frame();
  for (int depth = 0; frame && depth < deepest_handler; ++depth, frame = frame->caller()) {
    const Address stack_pointer = frame->stack_pointer();
    const auto stack = region_at(python.program, stack_pointer);
    if (!stack && depth == 0) return stack_among_callers(threads, std::move(frame));
    if (const PythonThread* found = stack ? thread_on(threads, *stack, stack_pointer) : nullptr)
      return found->frames;
  }
  if (error) return fail("Python's frames cannot be read: {}", error->message);
  return PythonStack();
}

Result<PythonVariables> local_variables(const Python& python, Address frame) {
  constexpr uint32_t optimized_flag = 1;
  const Program& program = python.program;
  const PythonLayout& layout = python.layout;
  const Address code = TRY(code_of_frame(python, frame));
  // A module or a class body keeps its variables in a dict, except those of a comprehension.
  const bool is_function =
      (TRY(program.read<uint32_t>(code + layout.code.flags)) & optimized_flag) != 0;
  PythonVariables variables;
  Address slot = frame + layout.frame.variables;
  for (const auto& [name, is_cell] : TRY(variable_slots(python, code))) {
    Address value =
        TRY(program.read<Address>(std::exchange(slot, slot + 8))) & ~layout.frame.tag_bits;
    // An argument is moved into its cell by the function's first instructions.
    if (is_cell && value != 0 && TRY(class_of(python, value))->is_a("cell"))
      value = TRY(program.read<Address>(value + python_header_bytes));
    // Python 3.10 lists such an argument twice, and empties the first.
    if (is_cell)
      std::erase_if(variables,
                    [&name = name](const auto& one) { return one.name == name && one.value == 0; });
    if (is_function || value != 0) variables.push_back({name, value});
  }
  if (!is_function) TRY(add_namespace(python, frame + layout.frame.locals, variables));
  return variables;
}

Result<PythonVariables> global_variables(const Python& python, Address frame) {
  PythonVariables variables;
  TRY(add_namespace(python, frame + python.layout.frame.globals, variables));
  return variables;
}

Result<std::string> python_file(const Python& python, Address frame) {
  const Address code = TRY(code_of_frame(python, frame));
  return python_string(python,
                       TRY(python.program.read<Address>(code + python.layout.code.filename)));
}

Result<std::string> describe_python_frame(const Python& python, Address frame) {
  const Address code = TRY(code_of_frame(python, frame));
  const Address name = TRY(python.program.read<Address>(code + python.layout.code.name));
  const std::string path = TRY(python_file(python, frame));
  return printable(
      fmt::format("{} in {}", TRY(python_string(python, name)), path.substr(path.rfind('/') + 1)));
}

}  // namespace tensorpeek
