// The input picks a value of a recorded program, and damages the memory that its reader looks at.
// So the fuzzer starts past every check, and a few bytes of input reach any member.

#include <algorithm>
#include <array>

#include "plugin/libraries/describe.h"
#include "plugin/libraries/libtorch/calibration.h"
#include "plugin/views/tree.h"
#include "tests/fuzz/recording.h"
#include "tests/fuzz/target.h"

namespace tensorpeek {
namespace {

// An input is a head, then any number of damages.
constexpr size_t subject_bytes = 2, head_bytes = 4, damage_bytes = 12;

/// Gives numbers, and zeros after its end.
struct Input {
  std::string_view rest;

  template <class T = uint8_t>
  T take() {
    T number = 0;
    rest.remove_prefix(rest.copy(reinterpret_cast<char*>(&number), sizeof number));
    return number;
  }
  template <class T = uint8_t>
  const auto& one_of(const auto& choices) {
    return choices[take<T>() % choices.size()];
  }
};

struct Subject {
  const Recording* recording;
  std::string operand;
  std::vector<Address> words;  // to damage
};

using Subjects = std::vector<Subject>;

/// The words that `look` reads in the undamaged program.
std::vector<Address> words_read_by(const Recording& recording, const auto& look) {
  constexpr size_t affordable_bytes = 300'000;
  Replay replay(recording);
  replay.words_read.emplace();
  look(replay);
  if (replay.bytes_read > affordable_bytes) return {};
  return {replay.words_read->begin(), replay.words_read->end()};
}

/// Also says how many values of each library there are to start from.
Subjects find_readers_subjects() {
  Subjects subjects;
  std::map<std::string_view, int> counts;
  for (const Recording& recording : all_recordings()) {
    for (const std::string& operand : recording.operands) {
      auto words = words_read_by(recording, [&](Replay& replay) {
        const auto tensor = replay.tensor(operand);
        if (!tensor || !tensor->no_values_reason.empty()) return;
        ++counts[tensor->library];
        one_line_form(replay.program(), *tensor, {}, DeviceAccess::read);
      });
      if (!words.empty()) subjects.push_back({&recording, operand, std::move(words)});
    }
  }
  for (const Registry registry; const Library* library : registry.libraries()) {
    const int count = counts[library->name];
    fmt::print(stderr, "{}: {} has {} recorded values\n", count > 0 ? "INFO" : "SKIPPED",
               library->name, count);
    require(count > 0 || std::filesystem::exists(fuzz_directory() / "tests-were-skipped"),
            "each reader has a recording: add its test to READERS_TESTS in recorder.py");
  }
  return subjects;
}

/// A few of libtorch's tensors, with only the words that its layout is measured from.
Subjects find_calibration_subjects() {
  Subjects subjects;
  for (const Recording& recording : all_recordings()) {
    const auto words = words_read_by(recording, [](Replay& replay) {
      if (torch_layout(replay.program())) autograd_layout(replay.program());
    });
    for (const char* operand : {"x", "conjugated", "product", "follower", "coo", "channels"}) {
      if (!words.empty() && recording.values.contains(operand))
        subjects.push_back({&recording, operand, words});
    }
  }
  return subjects;
}

template <Subjects (*Find)()>
const Subjects& subjects() {
  static const Subjects found = Find();
  require(!found.empty(), "scripts/test has recorded the programs");
  return found;
}

uint64_t damaged(uint64_t word, Input& input) {
  constexpr uint64_t low_half = 0xffffffff;
  const auto small = [&] { return static_cast<uint64_t>(int64_t{input.take<int8_t>()}); };
  const auto power = [&] { return uint64_t{1} << (input.take() % 64); };
  switch (input.take() % 8) {
    case 0:
      return small();
    case 1:
      return word + small();
    case 2:
      return word ^ power();
    case 3:
      return word + power();
    case 4: {
      const uint64_t edge = power();
      return (input.take() % 2 == 0 ? edge : -edge) + (small() % 4) - 2;
    }
    case 5:
      return (word & ~low_half) | (small() & low_half);
    case 6:
      return (word & low_half) | (small() << 32);
    default:
      return input.take<uint64_t>();
  }
}

void damage(Replay& replay, const std::vector<Address>& words, Input input) {
  const auto any_word = [&] { return input.one_of<uint16_t>(words); };
  const Address address = any_word();
  switch (input.take() % 16) {
    case 0:
      return replay.unmap_page_of(address);
    case 1:
      replay.filler = replay.word(address);
      return;
    case 2:
      return replay.set_word(address, any_word());
    case 3:
      return replay.set_word(address, replay.word(any_word()));
    default:
      return replay.set_word(address, damaged(replay.word(address), input));
  }
}

/// As a pane does: the one-line form, and rows down to an element.
void expand(const Program& program, NodeId node, uint8_t place) {
  require_printable(node_text(program, {}, node));
  const size_t count = child_count(program, node);
  require(count <= 400, "a node has a few hundred children at most");
  const auto child = child_at(program, node, place * count / 256);
  if (child && child->node != 0) expand(program, child->node, place);
}

/// A sparse tensor's list of elements must agree with looking for each of them.
void check_listing(const Program& program, const Descriptor& tensor, bool is_damaged) {
  const auto listing = tensor.source->stored_elements({program, DeviceAccess::read});
  if (!listing) return;
  const int64_t count = element_count(tensor.layout.shape);
  const Run first{0, std::min<int64_t>(count, 500), 1};
  std::vector<Element> listed(first.count);
  int64_t last = -1;
  for (const auto& [offset, value] : listing->entries) {
    require(std::exchange(last, offset) < offset && offset < count, "a listing rises inside");
    if (offset < first.count) listed[offset] = value;
  }
  // A search takes the tensor's word that its entries are sorted.
  if (is_damaged && tensor.details.text().find("coalesced: yes") != std::string::npos) return;
  const auto reading = read_runs(program, tensor, {&first, 1}, DeviceAccess::read);
  if (!reading || !listing->unreadable.empty()) return;
  const std::vector<Element>& found = reading->sample.elements;
  require(std::ranges::equal(std::as_bytes(std::span(listed)), std::as_bytes(std::span(found))),
          "a listing has the elements that a search finds");
}

struct Use {
  std::string_view command, after_operand;
};

constexpr auto uses = std::to_array<Use>({{"print", ""},
                                          {"print", " --style torch"},
                                          {"print", " --style numpy"},
                                          {"print", " --style paddle"},
                                          {"print", "[-1]"},
                                          {"print", "[::-1]"},
                                          {"print", "[..., 1::2]"},
                                          {"print", " --grad"},
                                          {"info", ""},
                                          {"stats", ""},
                                          {"find", " >1"},
                                          {"plot", ""},
                                          {"save", " out.npy"},
                                          {"save", " out.png"}});

template <Subjects (*Find)()>
void run(std::string_view bytes) {
  Input input{bytes};
  const auto& [recording, operand, words] = input.one_of<uint16_t>(subjects<Find>());
  const Use& use = input.one_of(uses);
  const uint8_t place = input.take();
  Replay replay(*recording);
  for (size_t at = head_bytes; at < bytes.size(); at += damage_bytes)
    damage(replay, words, {bytes.substr(at, damage_bytes)});

  const Program program = replay.program();
  if (const auto value = replay.evaluate(operand, false);
      value && replay.session.registry().is_tensor(value->type)) {
    expand(program, open_tree({program, *value}), place);
    const auto tensor = describe({program, *value});
    if (tensor && tensor->source->is_sparse() && tensor->no_values_reason.empty() &&
        use.command == "info")
      check_listing(program, *tensor, bytes.size() > head_bytes);
    // A walk that ends by Ctrl-C takes the time of a hundred other inputs.
    const bool is_large = tensor && element_count(tensor->layout.shape) > 2000;
    if (is_large && use.command != "print" && use.command != "info" && place < 250) return;
  }
  const std::string line = operand + std::string(use.after_operand);
  if (!replay.is_slow(use.command, line))
    require_printable(outcome(replay.command(use.command, line)));
}

template <Subjects (*Find)()>
std::vector<std::string> seeds() {
  std::vector<std::string> inputs(subjects<Find>().size());
  for (size_t i = 0; i < inputs.size(); ++i)
    inputs[i] = {static_cast<char>(i), static_cast<char>(i >> 8), static_cast<char>(i), 0};
  return inputs;
}

/// Keeps the subject, and draws anew its use, one of its damages, or one more.
void mutate(std::string& input, std::minstd_rand& random) {
  const size_t damages = (std::max(input.size(), head_bytes) - head_bytes) / damage_bytes;
  const size_t part = random() % (damages + 3);
  const size_t end = head_bytes + (std::min(part, damages + 1) * damage_bytes);
  input.resize(std::max(input.size(), end));
  std::generate(input.begin() + (part == 0 ? subject_bytes : end - damage_bytes),
                input.begin() + end, [&] { return static_cast<char>(random() >> 8); });
}

}  // namespace

extern const Target readers{"readers", run<find_readers_subjects>, seeds<find_readers_subjects>,
                            mutate};
extern const Target calibration{"calibration", run<find_calibration_subjects>,
                                seeds<find_calibration_subjects>, mutate};

}  // namespace tensorpeek
