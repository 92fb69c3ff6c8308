#pragma once

#include <map>

#include "plugin/core/descriptor.h"
#include "plugin/core/options.h"
#include "plugin/core/program.h"

namespace tensorpeek {

/// All that the plugin keeps for one debugger.
class Session {
 public:
  Options options;
  /// By name. They outlive the run that they were taken in.
  std::map<std::string, Descriptor, std::less<>> snapshots;

  Program program(Debugger& debugger) {
    const ProcessInfo now = debugger.process();
    return {debugger, now, memos_[now.target]};
  }

 private:
  std::map<uint64_t, ProcessMemo> memos_;
};

}  // namespace tensorpeek
