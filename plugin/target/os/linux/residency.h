// process_vm_readv waits for a page that is not in memory, and nothing but a kill ends that wait.
// If the program itself supplies the page, through userfaultfd or FUSE, it lasts for ever.
#pragma once

#include <memory>
#include <span>

#include "plugin/target/memory/read_request.h"

namespace tensorpeek {

class Residency {
 public:
  explicit Residency(int pid);

  /// Gets the pages of the requests into memory, as far as that takes no help from the program.
  /// Gives how many of the requests, from the first, can now be read without a wait.
  size_t bring_in(std::span<const ReadRequest> requests) const;

 private:
  struct Files;

  std::vector<AddressRange> absent_pages(std::span<const ReadRequest> requests) const;
  /// Gives the first page that could not be loaded, if any.
  std::optional<Address> load(const std::vector<AddressRange>& pages) const;

  std::shared_ptr<Files> files_;  // a thread that is stuck may outlive this object
};

}  // namespace tensorpeek
