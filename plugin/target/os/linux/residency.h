// Keeps direct reads from hanging. process_vm_readv waits for a page that is not resident, and only
// a kill ends that wait. If the stopped program itself supplies the page, through userfaultfd or
// FUSE, the wait never ends.
#pragma once

#include <memory>
#include <span>

#include "plugin/target/memory/read_request.h"

namespace tensorpeek {

class Residency {
 public:
  explicit Residency(int pid);

  /// Makes the requested pages resident, where that needs no help from the program. Returns how
  /// many of the leading requests can now be read without blocking.
  size_t page_in(std::span<const ReadRequest> requests) const;

 private:
  struct Files;

  std::vector<AddressRange> absent_pages(std::span<const ReadRequest> requests) const;
  /// Returns the number of the first page that could not be loaded, if any.
  std::optional<Address> load(const std::vector<AddressRange>& pages) const;

  std::shared_ptr<Files> files_;  // shared with a blocked thread, which may outlive this object
};

}  // namespace tensorpeek
