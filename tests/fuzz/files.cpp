// The input of each target is a file of tensors, or for `pickle` only the pickle in one.

#include <zlib.h>

#include "formatter/files/npy.h"
#include "formatter/files/pytorch/contents.h"
#include "formatter/files/safetensors.h"
#include "plugin/commands/command.h"
#include "tests/fuzz/target.h"
#include "tests/unit/fake_debugger.h"

namespace tensorpeek {
namespace {

using namespace std::string_literals;
using Seeds = std::vector<std::string>;

std::string elements() { return std::string(96, '?'); }

void open_each(const Result<FileEntries>& entries) {
  if (!entries) return require_printable(entries.error().message);
  for (const FileEntry& entry : *entries) {
    const auto tensor = entry.open();
    if (!tensor) {
      require_printable(tensor.error().message);
      continue;
    }
    std::vector<std::byte> bytes(tensor->storage_bytes);
    require(tensor->read(0, bytes).has_value(), "all of a storage can be read");
  }
}

void run_file(const std::string& name, std::string_view contents) {
  write_file(name, contents);
  open_each(open_tensor_file(name));
  // This is the key of a tensor in each seed.
  require_printable(outcome(FakeDebugger().command("print", name + R"(["w"])")));
}

void run_npy(std::string_view contents) {
  write_file("in.npy", contents);
  FakeDebugger debugger;
  const auto shown = debugger.command("print", "in.npy");
  require_printable(outcome(shown));
  if (!shown) return;
  require(debugger.command("save", "in.npy out.npy").has_value(), "what can be shown can be saved");
  require(outcome(debugger.command("print", "out.npy")) == *shown,
          "a saved copy reads back the same");
}

void run_index(std::string_view contents) {
  write_file("a.safetensors", *safetensors_header(dtype("float32"), {2, 3}, "w") + elements());
  run_file("in.index.json", contents);
}

void run_pickle(std::string_view contents) {
  const InputFile file = InputFile::in_memory("in.pt", std::string(contents));
  const auto storage = [](const std::string& /*key*/) {
    return InputFile::in_memory("0", elements());
  };
  FileCursor cursor(file);
  open_each(parse_pickle(cursor).and_then(
      [&](const auto& pickle) { return list_checkpoint({file, pickle, storage}); }));
}

template <class... Numbers>
std::string packed(Numbers... numbers) {
  return (std::string(reinterpret_cast<const char*>(&numbers), sizeof numbers) + ...);
}

std::string deflated(const std::string& bytes) {
  uLong size = compressBound(bytes.size());
  std::string stream(size, 0);
  compress(reinterpret_cast<Bytef*>(stream.data()), &size,
           reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  return stream.substr(2, size - 6);  // A zip archive has neither zlib's header nor its checksum.
}

/// A deflated archive also has the records of zip64.
std::string zipped(const std::vector<std::pair<std::string, std::string>>& members,
                   uint16_t method) {
  const bool is_zip64 = method == Z_DEFLATED;
  std::string body, directory;
  for (const auto& [name, bytes] : members) {
    const std::string stored = method == Z_DEFLATED ? deflated(bytes) : bytes;
    const uLong crc = crc32(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
    const std::string common = packed<uint16_t, uint16_t, uint16_t>(0, 0, method) +
                               packed<uint32_t, uint32_t, uint32_t, uint32_t, uint16_t>(
                                   0, crc, stored.size(), bytes.size(), name.size());
    const std::string extra = is_zip64 ? "\1\0\x08\0"s + packed<uint64_t>(body.size()) : "";
    directory += "PK\1\2\0\0"s + common + packed<uint16_t>(extra.size()) + std::string(10, 0);
    directory += packed<uint32_t>(is_zip64 ? UINT32_MAX : body.size()).append(name).append(extra);
    body.append("PK\3\4").append(common).append(2, 0).append(name).append(stored);
  }
  const std::string end64 = "PK\6\6" + std::string(28, 0) +
                            packed(members.size(), directory.size(), body.size()) + "PK\6\7" +
                            packed(0, body.size() + directory.size(), 1);
  return body + directory + (is_zip64 ? end64 : "") + "PK\5\6" + std::string(6, 0) +
         packed<uint16_t, uint32_t, uint32_t, uint16_t>(members.size(), directory.size(),
                                                        body.size(), 0);
}

Seeds npy_seeds() {
  const std::string dict = R"({"descr":">c8","fortran_order":True,"shape":(2L,3L)})";
  Seeds files = {"\x93NUMPY\2\0"s + packed<uint32_t>(dict.size()) + dict + elements()};
  for (const DType& dtype : all_dtypes()) {
    if (const auto header = npy_header(dtype, {2, 3})) files.push_back(*header + elements());
  }
  return files;
}

Seeds npz_seeds() {
  const std::string array = npy_seeds().front();
  return {zipped({{"w.npy", array}}, 0), zipped({{"w.npy", array}, {"b.npy", array}}, Z_DEFLATED)};
}

Seeds safetensors_seeds() {
  const std::string header =
      R"({"__metadata__":{"format":"pt"},"w":{"dtype":"I8","shape":[],"data_offsets":[4,5]}})";
  return {packed<uint64_t>(header.size()) + header + elements(),
          *safetensors_header(dtype("bfloat16"), {2, 3}, "w") + elements()};
}

Seeds index_seeds() {
  return {R"({"metadata":{"total_size":24},"weight_map":{"w":"a.safetensors","b":"b.bin"}})"};
}

std::string pickled(const std::string& text) { return 'U' + packed<uint8_t>(text.size()) + text; }

/// The tensor is [2, 3], and `more` is its arguments after the hooks.
std::string pickled_tensor(const std::string& version = "2", const std::string& more = "") {
  return "ctorch._utils\n_rebuild_tensor_v" + version + "\n((" + pickled("storage") +
         "ctorch\nFloatStorage\n" + pickled("0") + pickled("cpu") +
         "K\6tQK\0K\2K\3\x86K\3K\1\x86\x89}"s + more + "tR";
}

Seeds pickle_seeds() {
  const std::string dict = '}' + pickled("w") + pickled_tensor() + 's';
  return {
      "\x80\2" + dict + '.',
      pickled_tensor("3", "ctorch\nuint16\n}" + pickled("neg") + "\x88s") + '.',
      "c__torch__\nModule\n)\x81" + dict + "b.",
      "ca\nNet\n)\x81}(" + pickled("_parameters") + dict + pickled("_modules") + "}ub.",
      "ccollections\nOrderedDict\n)Rq\1(K\1h\1K\2](G12345678G87654321eK\3\x8a\2xyu.",
      "ctorch._utils\n_rebuild_parameter\n" + pickled_tensor() + "\x85R\x94h\0\x86."s,
  };
}

Seeds pytorch_seeds() {
  const std::string pickle = pickle_seeds().front();
  const std::string bytes = elements().substr(0, 24);
  return {zipped({{"a/data.pkl", pickle}, {"a/data/0", bytes}, {"a/byteorder", "big"}}, 0),
          "\x80\2\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19.M\xe9\3.}." + pickle + ']' +
              pickled("0") + "a." + packed<int64_t>(6) + bytes};
}

Seeds gguf_seeds() {
  const auto string = [](const std::string& text) { return packed<uint64_t>(text.size()) + text; };
  Seeds files;
  for (const int type : {0, 2, 8, 20}) {
    files.push_back("GGUF" + packed(3, int64_t{1}, int64_t{2}) + string("general.alignment") +
                    packed(4, 8) + string("tokens") + packed(9, 8, int64_t{1}) + string("a") +
                    string("w") + packed(2, int64_t{32}, int64_t{1}, type, int64_t{0}) +
                    elements() + elements());
  }
  return files;
}

Seeds csv_seeds() {
  return {"\xef\xbb\xbf\"a,b\",c\r\n1.5,-2e3\r\nnan,\"inf\"\r\n",
          "# x\n1,5;2\n3;4,125\n",
          "1 2\n3\t4\n",
          "(1+2j)\t-0\n",
          "18446744073709551615\n1\n",
          "TRUE,false\n"};
}

}  // namespace

extern const Target npy{"npy", run_npy, npy_seeds};
extern const Target npz{"npz", [](auto input) { run_file("in.npz", input); }, npz_seeds};
extern const Target safetensors{
    "safetensors", [](auto input) { run_file("in.safetensors", input); }, safetensors_seeds};
extern const Target shard_index{"shard_index", run_index, index_seeds};
extern const Target pickle{"pickle", run_pickle, pickle_seeds};
extern const Target pytorch{"pytorch", [](auto input) { run_file("in.pt", input); }, pytorch_seeds};
extern const Target gguf{"gguf", [](auto input) { run_file("in.gguf", input); }, gguf_seeds};
extern const Target csv{"csv", [](auto input) { run_file("in.csv", input); }, csv_seeds};

}  // namespace tensorpeek
