#include "tools/child.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "util/errors.h"

namespace worldkeep {

absl::StatusOr<std::unique_ptr<Child>> Child::Start(std::vector<std::string> command) {
  std::vector<char*> argv(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) argv[i] = command[i].data();
  std::array<int, 2> ends{};
  const pid_t pid = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (pid < 0) return Unavailable("cannot start {}: {}", command[0], std::strerror(errno));
  if (pid == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(ends[1], STDOUT_FILENO);
    execv(argv[0], argv.data());
    _exit(127);
  }
  close(ends[1]);
  return std::unique_ptr<Child>(new Child(pid, fdopen(ends[0], "r")));
}

Child::~Child() {
  if (pid_ != 0) {
    Signal(SIGKILL);
    Wait();
  }
  std::fclose(output_);
}

std::string Child::ReadLine() {
  std::string line;
  for (int c = 0; (c = std::fgetc(output_)) != EOF && c != '\n';) line += static_cast<char>(c);
  return line;
}

void Child::Signal(int signal) const {
  if (pid_ != 0) kill(pid_, signal);
}

void Child::Pause() const {
  Signal(SIGSTOP);
  waitpid(pid_, nullptr, WUNTRACED);
}

Child::Exit Child::Wait() {
  std::string output;
  for (int c = 0; (c = std::fgetc(output_)) != EOF;) output += static_cast<char>(c);
  int status = 0;
  rusage usage{};
  wait4(std::exchange(pid_, 0), &status, 0, &usage);
  const auto millis = [](timeval time) {
    return 1e3 * static_cast<double>(time.tv_sec) + 1e-3 * static_cast<double>(time.tv_usec);
  };
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          static_cast<uint64_t>(usage.ru_maxrss) << 10,
          millis(usage.ru_utime) + millis(usage.ru_stime), output};
}

double Child::CpuMillis() const {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(pid_, &clock) == 0) clock_gettime(clock, &time);
  return 1e3 * static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_nsec);
}

absl::StatusOr<ServiceProcess> ServiceProcess::Start(const std::string& program,
                                                     const std::string& data,
                                                     const std::vector<std::string>& flags,
                                                     const std::string& listen) {
  const char* flag = data.starts_with("mongodb") ? "--engine" : "--data";
  std::vector<std::string> command = {program, "serve", flag, data, "--listen", listen};
  command.insert(command.end(), flags.begin(), flags.end());
  WK_ASSIGN_OR_RETURN(auto child, Child::Start(command));
  const std::string line = child->ReadLine();
  if (line.empty()) return Unavailable("the service did not start");
  return ServiceProcess{std::move(child), line.substr(line.rfind(' ') + 1)};
}

}  // namespace worldkeep
