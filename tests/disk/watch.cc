#include "tests/disk/watch.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>
#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdarg>
#include <filesystem>
#include <mutex>
#include <span>

namespace worldkeep::disk {
namespace {

using Kind = Operation::Kind;

struct State {
  std::mutex mutex;  // guards the rest, and keeps the operations in order
  std::string root;
  Hooks hooks;
};

std::atomic<bool> watching = false;
thread_local bool inside = false;  // of a hook, whose own files are not watched

State& TheState() {
  static auto* const kState = new State();  // other threads write until the very end
  return *kState;
}

// These two are empty while nothing is watched.
std::string PathOf(int descriptor) {
  if (!watching || inside) return {};
  std::array<char, PATH_MAX> path{};
  const std::string link =
      descriptor == AT_FDCWD ? "/proc/self/cwd" : "/proc/self/fd/" + std::to_string(descriptor);
  return readlink(link.c_str(), path.data(), path.size() - 1) < 0 ? "" : path.data();
}

std::string PathOf(int folder, const char* name) {
  if (!watching || inside) return {};
  std::string path =
      (name[0] == '/' ? name : std::filesystem::path(PathOf(folder)) / name).lexically_normal();
  if (path.ends_with('/')) path.pop_back();
  return path;
}

// `call` does the real thing, with so many of a write's bytes.
int64_t Pass(Operation operation, const std::function<int64_t(size_t)>& call,
             std::string_view bytes = {}) {
  if (operation.path.empty()) return call(bytes.size());
  State& state = TheState();
  std::unique_lock lock(state.mutex);
  if (state.root.empty() || !(operation.path + '/').starts_with(state.root + '/')) {
    lock.unlock();
    return call(bytes.size());
  }
  inside = true;
  int error = state.hooks.before ? state.hooks.before(operation) : 0;
  int64_t result = -1;
  if (operation.kind == Kind::kWrite) {
    result = call(error == 0 ? bytes.size() : bytes.size() / 2);
    operation.data = bytes.substr(0, std::max<int64_t>(result, 0));
  } else if (error == 0) {
    result = operation.kind == Kind::kSync ? 0 : call(0);
  }
  if (result < 0 && error == 0) error = errno;
  if (result >= 0 && state.hooks.after) state.hooks.after(std::move(operation));
  inside = false;
  errno = error;
  return error == 0 ? result : -1;
}

int OpenFile(const char* name, int flags, va_list more) {
  const mode_t mode = (flags & O_CREAT) != 0 ? va_arg(more, mode_t) : 0600;
  const auto call = [&](size_t) { return syscall(SYS_openat, AT_FDCWD, name, flags, mode); };
  if ((flags & (O_CREAT | O_TRUNC)) == 0) return call(0);
  const bool exists = access(name, F_OK) == 0;
  if (exists && (flags & O_TRUNC) == 0) return call(0);
  return Pass({exists ? Kind::kTruncate : Kind::kCreate, PathOf(AT_FDCWD, name)}, call);
}

}  // namespace

void Watch(const std::string& root, Hooks hooks) {
  State& state = TheState();
  const std::lock_guard lock(state.mutex);
  state.root = root;
  state.hooks = std::move(hooks);
  watching = !root.empty();
}

// These take the place of the C library's.
int Open(const char* name, int flags, ...) asm("open");
int Open64(const char* name, int flags, ...) asm("open64") __attribute__((alias("open")));
ssize_t Write(int descriptor, const char* bytes, size_t size) asm("write");
ssize_t WriteAt(int descriptor, const char* bytes, size_t size, off_t offset) asm("pwrite");
ssize_t WriteAt64(int descriptor, const char* bytes, size_t size, off_t offset) asm("pwrite64")
    __attribute__((alias("pwrite")));
ssize_t SendFile(int to, int from, off_t* offset, size_t size) asm("sendfile");
ssize_t WriteParts(int descriptor, const iovec* parts, int count) asm("writev");
int TruncateNamed(const char* name, off_t size) asm("truncate");
int Truncate(int descriptor, off_t size) asm("ftruncate");
int Truncate64(int descriptor, off_t size) asm("ftruncate64") __attribute__((alias("ftruncate")));
int Sync(int descriptor) asm("fsync");
int SyncData(int descriptor) asm("fdatasync");
int MakeFolder(const char* name, mode_t mode) asm("mkdir");
int Rename(const char* from, const char* to) asm("rename");
int UnlinkAt(int folder, const char* name, int flags) asm("unlinkat");
int Unlink(const char* name) asm("unlink");
int Remove(const char* name) asm("remove");

int Open(const char* name, int flags, ...) {
  va_list more;
  va_start(more, flags);
  const int result = OpenFile(name, flags, more);
  va_end(more);
  return result;
}

ssize_t Write(int descriptor, const char* bytes, size_t size) {
  Operation write{Kind::kWrite, PathOf(descriptor)};
  if (write.path.starts_with('/'))
    write.offset =
        lseek(descriptor, 0, (fcntl(descriptor, F_GETFL) & O_APPEND) != 0 ? SEEK_END : SEEK_CUR);
  return Pass(std::move(write),
              [&](size_t part) { return syscall(SYS_write, descriptor, bytes, part); },
              {bytes, size});
}

ssize_t WriteAt(int descriptor, const char* bytes, size_t size, off_t offset) {
  return Pass({Kind::kWrite, PathOf(descriptor), {}, static_cast<uint64_t>(offset)},
              [&](size_t part) { return syscall(SYS_pwrite64, descriptor, bytes, part, offset); },
              {bytes, size});
}

ssize_t WriteParts(int descriptor, const iovec* parts, int count) {
  std::string bytes;
  for (const iovec& part : std::span(parts, count))
    bytes.append(static_cast<const char*>(part.iov_base), part.iov_len);
  return Write(descriptor, bytes.data(), bytes.size());
}

int TruncateNamed(const char* name, off_t size) {
  return Pass({Kind::kTruncate, PathOf(AT_FDCWD, name), {}, static_cast<uint64_t>(size)},
              [&](size_t) { return syscall(SYS_truncate, name, size); });
}

// A copy then falls back on reading and writing.
ssize_t SendFile(int /*to*/, int /*from*/, off_t* /*offset*/, size_t /*size*/) {
  errno = ENOSYS;
  return -1;
}

int Truncate(int descriptor, off_t size) {
  return Pass({Kind::kTruncate, PathOf(descriptor), {}, static_cast<uint64_t>(size)},
              [&](size_t) { return syscall(SYS_ftruncate, descriptor, size); });
}

int Sync(int descriptor) {
  return Pass({Kind::kSync, PathOf(descriptor)},
              [&](size_t) { return syscall(SYS_fsync, descriptor); });
}

int SyncData(int descriptor) {
  return Pass({Kind::kSync, PathOf(descriptor)},
              [&](size_t) { return syscall(SYS_fdatasync, descriptor); });
}

int MakeFolder(const char* name, mode_t mode) {
  const auto call = [&](size_t) { return syscall(SYS_mkdirat, AT_FDCWD, name, mode); };
  return access(name, F_OK) == 0 ? call(0)
                                 : Pass({Kind::kMakeFolder, PathOf(AT_FDCWD, name)}, call);
}

int Rename(const char* from, const char* to) {
  return Pass({Kind::kRename, PathOf(AT_FDCWD, from), PathOf(AT_FDCWD, to)},
              [&](size_t) { return syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0); });
}

int UnlinkAt(int folder, const char* name, int flags) {
  return Pass({Kind::kRemove, PathOf(folder, name)},
              [&](size_t) { return syscall(SYS_unlinkat, folder, name, flags); });
}

int Unlink(const char* name) { return UnlinkAt(AT_FDCWD, name, 0); }

int Remove(const char* name) {
  struct stat info {};
  if (lstat(name, &info) != 0) return -1;
  return UnlinkAt(AT_FDCWD, name, S_ISDIR(info.st_mode) ? AT_REMOVEDIR : 0);
}

}  // namespace worldkeep::disk
