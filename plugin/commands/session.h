// The one way into the core, for both hosts.
#pragma once

#include <functional>
#include <map>

#include "plugin/libraries/registry.h"
#include "plugin/views/display.h"
#include "plugin/views/tree.h"

namespace tensorpeek {

/// All that the plugin keeps for one debugger.
class Session {
 public:
  Options options;
  /// Counts the times that the user may have written to the stopped program.
  size_t memory_revision = 0;

  Registry& registry() { return state_.get<Registry>(); }

  Program program(const Debugger& debugger) {
    const ProcessInfo now = debugger.control.process();
    return {debugger, now, caches_[now.target], state_};
  }

 private:
  Cache state_;
  std::map<uint64_t, ProcessCaches> caches_;  // by target
};

struct Reply {
  /// The text has no final line break.
  std::string text;
  /// Whether values now print differently, so that the host must drop the text that it has cached.
  bool changes_text = false, changes_types = false;
};

struct HookOutcome {
  std::string text;  // for the user, with no final line break
  bool stops = false;
  /// The host selects the frame whose call returns to this address, if there is one.
  Address users_frame = 0;
};

/// One thing that a host asks of the core. It must not outlive `debugger`.
class Request {
 public:
  Request(Session& session, const Debugger& debugger)
      : session(session), program(session.program(debugger)) {}

  /// `line` is what follows the command's name.
  Result<Reply> run(std::string_view command, std::string_view line) const;
  /// This is for a hit of a breakpoint that `tensor break` has set. It returns nothing if the
  /// program should go on.
  std::optional<std::string> reason_to_stop(std::string_view test) const;
  /// The same for a write to the memory that `tensor watch` has asked for.
  std::optional<std::string> reason_to_stop_at_write(int key) const;
  /// A host calls this when the watched elements may have changed with no hit to report it.
  void refresh_watch(int key) const;

  /// This is for a hit of a hook that `Control::set_hook` has set.
  HookOutcome on_hook(std::string_view symbol) const;
  /// A host calls this when it may have launched or attached to another process.
  void on_new_process() const;

  /// Returns memory that the host owns, or null.
  using Allocate = std::function<std::byte*(size_t size)>;
  /// Copies the tensor that `line` gives, with its flags, as the bytes of a .npy file.
  Result<void> copy_as_npy(std::string_view line, const Allocate& allocate) const;

  /// The text for a tensor, or for a pointer to one.
  std::string display(const Value& value, Form form) const {
    return tensorpeek::display({program, value}, session.options, form);
  }

  // The rest is for panes; see views/tree.h.
  NodeId open_tree(const Value& value) const { return tensorpeek::open_tree({program, value}); }
  size_t child_count(NodeId id) const { return tensorpeek::child_count(program, id); }
  Result<Child> child_at(NodeId id, size_t index) const {
    return tensorpeek::child_at(program, id, index);
  }
  std::optional<size_t> named_child(NodeId id, std::string_view name) const {
    return tensorpeek::named_child(program, id, name);
  }
  std::string node_text(NodeId id) const {
    return tensorpeek::node_text(program, session.options, id);
  }

  Session& session;
  Program program;
};

}  // namespace tensorpeek
