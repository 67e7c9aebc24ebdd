// Preloaded into a program, it kills that before a chosen call. KILL_AT is "CALL N FOLDER": the Nth
// fsync, rename or remove of anything in that folder.
#include <dlfcn.h>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <string>

namespace worldkeep {
namespace {

void Count(const std::string& call, const std::filesystem::path& path) {
  static std::atomic<int> calls = 0;
  const char* setting = std::getenv("KILL_AT");
  std::istringstream words(setting == nullptr ? "" : setting);
  std::string wanted;
  int nth = 0;
  std::string folder;
  std::getline(words >> wanted >> nth >> std::ws, folder);
  if (call == wanted && path.string().starts_with(folder) && ++calls == nth) raise(SIGKILL);
}

template <class... Arguments>
int CallNext(const char* name, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

}  // namespace

// These take the place of the C library's.
int Fsync(int descriptor) asm("fsync");
int Rename(const char* from, const char* to) asm("rename");
int Remove(const char* path) asm("remove");

int Fsync(int descriptor) {
  std::error_code ignored;
  Count("fsync",
        std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor), ignored));
  return CallNext("fsync", descriptor);
}

int Rename(const char* from, const char* to) {
  Count("rename", to);
  return CallNext("rename", from, to);
}

int Remove(const char* path) {
  Count("remove", path);
  return CallNext("remove", path);
}

}  // namespace worldkeep
