#pragma once

#include <map>

#include "plugin/target/program.h"
#include "plugin/tensor/descriptor.h"
#include "plugin/views/options.h"

namespace tensorpeek {

/// All that the plugin keeps for one debugger.
class Session {
 public:
  Options options;
  /// By name. They outlive the run that they were taken in.
  std::map<std::string, Descriptor, std::less<>> snapshots;

  Program program(Debugger& debugger) {
    const ProcessInfo now = debugger.process();
    return {debugger, now, caches_[now.target]};
  }

 private:
  std::map<uint64_t, ProcessCaches> caches_;
};

}  // namespace tensorpeek
