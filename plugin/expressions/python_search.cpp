#include "plugin/expressions/python_search.h"

#include <algorithm>
#include <deque>
#include <set>

#include "plugin/libraries/libtorch/tensor_impl.h"
#include "plugin/libraries/python/parts.h"
#include "plugin/libraries/type_erased.h"
#include "plugin/target/progress.h"

namespace tensorpeek {
namespace {

constexpr int64_t most_searched_objects = 500'000;
constexpr int deepest_python_path = 32;

class PythonCollector {
 public:
  explicit PythonCollector(const Python& python) : python_(python) {}

  Collection found;

  Result<void> add(Address object, const std::string& name, int depth) {
    const PythonKind kind = python_kind(python_, object);
    if (kind == PythonKind::tensor) {
      found.push_back({name, [program = python_.program, object] {
                         return describe_python_tensor(program, object);
                       }});
      return {};
    }
    if (!entered_.insert(object).second) return {};
    const auto [parts, seen, unseen] = TRY(python_parts(python_, object, most_searched_objects));
    seen_ += seen + unseen;
    if (seen_ > most_searched_objects || depth > deepest_python_path)
      return fail("it holds over {} objects, or is nested over {} deep: pick a part of it",
                  most_searched_objects, deepest_python_path);
    TRY(progress_.reach(seen_));
    for (const PythonPart& part : parts) {
      if (!part.is_outside_state)
        TRY(add(part.value, name.empty() ? part.key : name + "." + part.key, depth + 1));
    }
    // A module that is shared has all of its names, as in `state_dict()`. Other instances often
    // refer to each other, and each is entered once.
    if (kind != PythonKind::instance) entered_.erase(object);
    return {};
  }

 private:
  const Python& python_;
  Progress progress_{python_.program.console(), most_searched_objects};
  std::set<Address> entered_;
  int64_t seen_ = 0;
};

/// A breadth-first search, which finds the shortest paths.
class PythonSearch {
 public:
  PythonSearch(const Python& python, SearchLimits limits) : python_(python), limits_(limits) {}

  void add(const PythonVariable& variable, size_t scope) {
    queue_.push_back({{variable.name, variable.value, scope, queue_.size()}, 0});
  }

  Result<std::vector<PythonTensor>> run() {
    Progress progress(python_.program.console(), most_searched_objects);
    while (!queue_.empty()) {
      const auto [next, depth] = queue_.front();
      queue_.pop_front();
      const PythonKind kind = python_kind(python_, next.object);
      if (kind == PythonKind::tensor) {
        if (paths_.emplace(next.object, next.path).second || depth == 0) tensors_.push_back(next);
      } else if (kind != PythonKind::leaf && depth < limits_.depth &&
                 seen_ <= most_searched_objects && paths_.emplace(next.object, next.path).second) {
        enter(next, depth, kind == PythonKind::torch_module);
        TRY(progress.reach(seen_));
      }
    }
    return std::move(tensors_);
  }

 private:
  struct Pending {
    PythonTensor object;
    int depth;
  };

  void enter(const PythonTensor& whole, int depth, bool is_module) {
    // One object that is being changed should not hide the others.
    const auto inside = python_parts(python_, whole.object, limits_.items).value_or(PythonParts());
    seen_ += inside.seen;
    bool has_tensors = false;
    int64_t urgent = 0;
    for (const PythonPart& part : inside.parts) {
      // An optimiser's state is a dict whose keys are the parameters.
      const auto key = paths_.find(part.key_object);
      if (part.step.empty() && key == paths_.end()) continue;
      const std::string step = part.step.empty() ? "[" + key->second + "]" : part.step;
      const bool is_state = is_module && !part.is_outside_state;
      queue_.insert(is_state ? queue_.begin() + urgent++ : queue_.end(),
                    {{whole.path + step, part.value, whole.scope, whole.variable}, depth + 1});
      has_tensors = has_tensors || python_kind(python_, part.value) == PythonKind::tensor;
    }
    if (has_tensors && inside.unseen > 0)
      tensors_.push_back({whole.path + "[...]", 0, whole.scope, whole.variable, inside.unseen});
  }

  const Python& python_;
  SearchLimits limits_;
  std::deque<Pending> queue_;
  std::map<Address, std::string> paths_;
  std::vector<PythonTensor> tensors_;
  int64_t seen_ = 0;
};

/// Returns the scopes of all threads, from the outermost frame in, where a model has its own name
/// and is not yet `self`.
Result<std::vector<PythonScope>> scopes_of_all_threads(const Python& python, size_t& own_scopes) {
  const PythonStack selected = selected_python_stack(python).value_or(PythonStack());
  std::vector<PythonStack> stacks = python_stacks(python);
  std::ranges::stable_partition(stacks, [&](const PythonStack& one) { return one == selected; });
  std::vector<PythonScope> all;
  for (const PythonStack& stack : stacks) {
    std::vector<PythonScope> scopes = TRY(python_scopes(python, stack));
    std::reverse(scopes.begin(), scopes.begin() + std::ssize(stack));
    all.insert(all.end(), scopes.begin(), scopes.end());
    if (stack == selected) own_scopes = all.size();
  }
  return all;
}

}  // namespace

Result<Collection> python_collection(const Python& python, Address object) {
  PythonCollector collector(python);
  TRY(collector.add(object, "", 0));
  return std::move(collector.found);
}

Result<std::vector<PythonTensor>> search_python(const Python& python,
                                                const std::vector<PythonScope>& scopes,
                                                SearchLimits limits) {
  PythonSearch search(python, limits);
  for (size_t i = 0; i < scopes.size(); ++i) {
    for (const PythonVariable& variable : scopes[i].variables) search.add(variable, i);
  }
  return search.run();
}

Result<std::map<Address, std::string>> python_names_of_torch_tensors(const Program& program) {
  constexpr SearchLimits limits{.depth = deepest_python_path, .items = 10'000};
  std::map<Address, std::string> names;
  const auto python = find_python(program).value_or(std::nullopt);
  size_t own_scopes = 0;
  const auto scopes = python ? scopes_of_all_threads(*python, own_scopes) : fail("no Python");
  if (!scopes) return names;
  for (const PythonTensor& tensor : TRY(search_python(*python, *scopes, limits))) {
    const auto handle = unwrap_type_erased(python_object(program, tensor.object));
    if (!handle || handle->type().name() != "at::Tensor") continue;
    const Address impl = handle->read<Address>().value_or(0);
    const char* where = tensor.scope < own_scopes ? "" : " (another thread)";
    names.emplace(impl, tensor.path + where);
    if (const Address grad = torch_grad_impl(program, impl))
      names.emplace(grad, tensor.path + ".grad" + where);
  }
  return names;
}

}  // namespace tensorpeek
