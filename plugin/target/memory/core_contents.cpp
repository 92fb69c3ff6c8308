#include "plugin/target/memory/core_contents.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "formatter/files/file.h"

namespace tensorpeek {
namespace {

struct CoreContents {
  bool tried = false;
  FileHandle file;
  std::vector<CoreFile::Segment> segments;  // These are sorted by address.
};

/// Another run may have replaced the file at this path, so this takes only one that the debugger
/// itself has open for reading.
FileHandle debuggers_own_file(const std::string& path) {
  constexpr int descriptors_searched = 1024;
  struct stat named{};
  if (stat(path.c_str(), &named) != 0 || !S_ISREG(named.st_mode)) return nullptr;
  for (int descriptor = 0; descriptor < descriptors_searched; ++descriptor) {
    struct stat held{};
    if (fstat(descriptor, &held) == 0 && held.st_dev == named.st_dev &&
        held.st_ino == named.st_ino && (fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY)
      return FileHandle(fdopen(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), "r"));
  }
  return nullptr;
}

const CoreContents& core_contents(const Program& program) {
  auto& contents = program.until_library_change().get<CoreContents>();
  if (std::exchange(contents.tried, true)) return contents;
  auto core = program.memory().core_file();
  if (!core || core->dumped.empty()) return contents;
  // GDB closes its files between commands, and a read makes it open this one again.
  std::byte first{};
  program.memory().read(core->dumped.front().begin, {&first, 1});
  contents.file = debuggers_own_file(core->path);
  contents.segments = std::move(core->dumped);
  std::ranges::sort(contents.segments, {}, &AddressRange::begin);
  return contents;
}

}  // namespace

bool read_from_core_file(const Program& program, const ReadRequest& request) {
  // A print makes only a few short reads, which would not repay the search for the file.
  constexpr size_t shortest_read = 1024;
  if (program.info().kind != ProcessInfo::Kind::core || request.into.size() < shortest_read)
    return false;
  const CoreContents& contents = core_contents(program);
  const auto segment =
      std::ranges::upper_bound(contents.segments, request.address, {}, &AddressRange::end);
  if (!contents.file || segment == contents.segments.end() || !segment->contains(request.address) ||
      request.into.size() > segment->end - request.address)
    return false;
  const auto offset = static_cast<off_t>(segment->file_offset + (request.address - segment->begin));
  return pread(fileno(contents.file.get()), request.into.data(), request.into.size(), offset) ==
         std::ssize(request.into);
}

}  // namespace tensorpeek
