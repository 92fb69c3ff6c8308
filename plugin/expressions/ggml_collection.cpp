#include "plugin/expressions/ggml_collection.h"

#include <algorithm>

#include "formatter/base/text.h"
#include "plugin/libraries/describe.h"
#include "plugin/libraries/ggml/operator_names.h"
#include "plugin/libraries/ggml/reuse.h"
#include "plugin/target/memory/line_cache.h"
#include "plugin/target/progress.h"

namespace tensorpeek {
namespace {

class GgmlCollector {
 public:
  explicit GgmlCollector(const Program& program)
      : program_(program), type_(program.symbols().find_type("ggml_tensor")) {
    type_ = type_ ? program.intern(type_) : type_named("ggml_tensor");
  }

  Result<Collection> of_graph(Address address) {
    const GgmlGraph graph = TRY(add_graph(address));
    std::vector<Address> tensors = graph.nodes;
    tensors.insert(tensors.end(), graph.leafs.begin(), graph.leafs.end());
    return collect(tensors);
  }

  Result<Collection> of_context(Address address) {
    const auto [tensors, graphs] = TRY(read_ggml_context(program_, address));
    for (const Address graph : graphs) TRY(add_graph(graph));
    std::vector<Address> unordered;
    std::ranges::copy_if(tensors, std::back_inserter(unordered),
                         [&](Address tensor) { return !known_.contains(tensor); });
    TRY(read_all(unordered));
    losses_.merge(TRY(losses_without_order(program_, known_, unordered)));
    return collect(tensors);
  }

 private:
  Object tensor_at(Address address) const {
    return {program_, {type_, address, nullptr, Value::Origin::checked}};
  }

  /// A tensor that cannot be read is left out here, and its own row gives the reason.
  const GgmlNode* read(Address address) {
    if (address == 0) return nullptr;
    if (const auto found = known_.find(address); found != known_.end()) return &found->second;
    const LineCache lines(program_);
    auto node = read_ggml_node(tensor_at(address));
    return node ? &known_.emplace(address, *std::move(node)).first->second : nullptr;
  }

  Result<void> read_all(const std::vector<Address>& tensors) {
    Progress progress(program_.console(), std::ssize(tensors));
    for (int64_t i = 0; i < std::ssize(tensors); ++i) {
      TRY(progress.reach(i));
      const GgmlNode* node = read(tensors[i]);
      if (node == nullptr) continue;
      read(node->view_src);
      for (const Address source : node->src) read(source);
    }
    return {};
  }

  Result<GgmlGraph> add_graph(Address address) {
    GgmlGraph graph = TRY(read_ggml_graph(program_, address));
    TRY(read_all(graph.nodes));
    TRY(read_all(graph.leafs));
    losses_.merge(TRY(losses_in_graph(program_, known_, graph, program_.is_inside("libggml"))));
    return graph;
  }

  /// A name that is missing or that several tensors have gets the number of its row.
  std::map<Address, std::string> keys_of(const std::vector<Address>& tensors) const {
    const auto name_of = [&](Address tensor) {
      return known_.contains(tensor) ? known_.at(tensor).name : "";
    };
    std::map<std::string, int64_t> counts;
    for (const Address tensor : tensors) ++counts[name_of(tensor)];
    std::map<Address, std::string> keys;
    for (size_t i = 0; i < tensors.size(); ++i) {
      const std::string name = name_of(tensors[i]);
      keys[tensors[i]] = !name.empty() && counts[name] == 1 ? name : fmt::format("{}#{}", name, i);
    }
    return keys;
  }

  Collection collect(const std::vector<Address>& tensors) const {
    const std::map<Address, std::string> keys = keys_of(tensors);
    Collection collection;
    for (const Address tensor : tensors) {
      std::vector<std::string> marks;
      std::string reason;
      if (const auto node = known_.find(tensor); node != known_.end() && node->second.op != 0) {
        if (std::string name = ggml_operator_name(program_, node->second); !name.empty())
          marks.push_back(std::move(name));
      }
      if (const auto lost = losses_.find(tensor); lost != losses_.end()) {
        const auto [cause, other] = lost->second;
        const auto [mark, words] = wording(cause);
        marks.emplace_back(mark);
        reason =
            fmt::format("{} \"{}\"", words,
                        printable(keys.contains(other) ? keys.at(other) : known_.at(other).name));
      }
      collection.push_back({keys.at(tensor), [object = tensor_at(tensor), marks, reason] {
                              return describe(object).map([&](Descriptor described) {
                                described.marks.others = marks;
                                if (!reason.empty()) described.no_values_reason = reason;
                                return described;
                              });
                            }});
    }
    return collection;
  }

  static std::pair<std::string_view, std::string_view> wording(LostValues::Cause cause) {
    if (cause == LostValues::Cause::reused) return {"reused", "its memory has been reused by"};
    if (cause == LostValues::Cause::shared) return {"shared", "its memory may now hold"};
    return {"fused", "the backend need not store it, as it can be fused with"};
  }

  const Program& program_;
  TypePtr type_;
  GgmlNodes known_;
  GgmlLosses losses_;
};

}  // namespace

bool is_ggml_collection(std::string_view type) {
  return type == "ggml_cgraph" || type == "ggml_context";
}

Result<Collection> ggml_collection(const Program& program, std::string_view type, Address address) {
  TRY(check_pointer_width(program));
  GgmlCollector collector(program);
  return type == "ggml_cgraph" ? collector.of_graph(address) : collector.of_context(address);
}

}  // namespace tensorpeek
