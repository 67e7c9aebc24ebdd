// Preloaded into the service, this moves its wall clock by the seconds that the file CLOCK_OFFSET
// holds just then. The kernel's timed waits cannot follow, so gRPC keeps the true time.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <ctime>

std::chrono::system_clock::time_point MovedNow() asm("_ZNSt6chrono3_V212system_clock3nowEv");
std::chrono::system_clock::time_point MovedNow() {
  static const auto* const kOffset = [] {
    const int file = open(std::getenv("CLOCK_OFFSET"), O_RDONLY | O_CLOEXEC);
    void* mapped = mmap(nullptr, sizeof(int64_t), PROT_READ, MAP_SHARED, file, 0);
    close(file);
    return static_cast<volatile int64_t*>(mapped);
  }();
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  return std::chrono::system_clock::time_point(std::chrono::seconds(now.tv_sec + *kOffset) +
                                               std::chrono::nanoseconds(now.tv_nsec));
}
