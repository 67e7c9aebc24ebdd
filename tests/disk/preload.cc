// Preloaded into a program, it watches the folder DISK_ROOT, as these variables say:
//   DISK_TRACE    a file to which each operation is appended
//   DISK_FULL     a file; for as long as it exists, the disk is full
//   DISK_KILL_AT  "CALL N": the program is killed before the Nth fsync, rename or remove
#include <fcntl.h>
#include <unistd.h>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <map>

#include "tests/disk/watch.h"

namespace worldkeep::disk {
namespace {

std::string Setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

[[gnu::constructor]] void Start() {
  Hooks hooks;
  hooks.before = [full = Setting("DISK_FULL"), kill_at = Setting("DISK_KILL_AT"),
                  calls = std::map<std::string, int>()](const Operation& operation) mutable {
    using Kind = Operation::Kind;
    const std::string call = operation.kind == Kind::kSync     ? "fsync"
                             : operation.kind == Kind::kRename ? "rename"
                             : operation.kind == Kind::kRemove ? "remove"
                                                               : "other";
    if (kill_at == call + ' ' + std::to_string(++calls[call])) raise(SIGKILL);
    return operation.needs_room() && access(full.c_str(), F_OK) == 0 ? ENOSPC : 0;
  };
  const int trace = open(Setting("DISK_TRACE").c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (trace >= 0) {
    hooks.after = [trace](const Operation& operation) {
      const std::string bytes = operation.Encode();
      if (write(trace, bytes.data(), bytes.size()) != std::ssize(bytes)) raise(SIGKILL);
    };
  }
  Watch(Setting("DISK_ROOT"), std::move(hooks));
}

}  // namespace

}  // namespace worldkeep::disk
