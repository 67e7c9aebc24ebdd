// Another program, run by a test or a benchmark. It is killed when this object, or this process,
// ends.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace worldkeep {

class Child {
 public:
  struct Exit {
    int status;  // 128 and the signal, if one ended it
    // Its peak resident memory. Linux counts this process's own, at the start, as a floor.
    uint64_t peak_bytes;
    double cpu_millis;
    std::string output;  // what ReadLine has not taken
  };

  static absl::StatusOr<std::unique_ptr<Child>> Start(std::vector<std::string> command);
  ~Child();

  // Of its standard output, without the newline. Empty at the end.
  std::string ReadLine();
  pid_t pid() const { return pid_; }
  // Of all its threads, so far.
  double CpuMillis() const;
  void Signal(int signal) const;
  // Returns once it has stopped. SIGCONT lets it go on.
  void Pause() const;
  Exit Wait();

 private:
  Child(pid_t pid, FILE* output) : pid_(pid), output_(output) {}

  pid_t pid_;
  FILE* output_;
};

// `worldkeep serve` on loopback, by default at any port that is free. `data` is a folder, or the
// address of a database.
struct ServiceProcess {
  static absl::StatusOr<ServiceProcess> Start(const std::string& program, const std::string& data,
                                              const std::vector<std::string>& flags = {},
                                              const std::string& listen = "127.0.0.1:0");

  std::unique_ptr<Child> child;
  std::string address;
};

}  // namespace worldkeep
