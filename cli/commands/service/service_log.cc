#include "cli/commands/service/service_log.h"

#include <google/protobuf/stubs/logging.h>
#include <grpc/support/log.h>
#include <unistd.h>

#include <thread>

#include "cli/output/output.h"
#include "codecs/compact_json.h"
#include "records/when.h"
#include "util/mutex.h"
#include "util/text.h"

namespace worldkeep::cli {
namespace {

struct Backlog {
  Mutex mutex;
  CondVar changed;
  std::string lines ABSL_GUARDED_BY(mutex);
  int64_t dropped ABSL_GUARDED_BY(mutex) = 0;
  bool writing ABSL_GUARDED_BY(mutex) = false;
  std::chrono::steady_clock::time_point second ABSL_GUARDED_BY(mutex);
  int foreign_lines ABSL_GUARDED_BY(mutex) = 0;  // in that second
};

// It is never freed, since its thread may be stuck in a write when the program ends.
Backlog& TheBacklog() {
  static auto* const kBacklog = new Backlog;
  return *kBacklog;
}

std::string LogLineOf(const Document& event) {
  Document line = {{"time", FormatTime(floor<std::chrono::milliseconds>(WallNow()))}};
  line.fields().insert(line.fields().end(), event.fields().begin(), event.fields().end());
  return CompactJson(line) + '\n';
}

void WriteBacklog() {
  Backlog& backlog = TheBacklog();
  MutexLock lock(backlog.mutex);
  while (true) {
    while (backlog.lines.empty()) backlog.changed.Wait(lock);
    std::string lines = std::exchange(backlog.lines, {});
    if (const int64_t dropped = std::exchange(backlog.dropped, 0); dropped > 0)
      lines += LogLineOf({{"event", "log_dropped"}, {"lines", Count(dropped)}});
    backlog.writing = true;
    lock.Unlock();
    for (std::string_view rest = lines; !rest.empty();) {
      const ssize_t written = write(STDERR_FILENO, rest.data(), rest.size());
      if (written < 0 && errno != EINTR && errno != EAGAIN) break;
      if (written < 0) std::this_thread::sleep_for(std::chrono::milliseconds(10));
      rest.remove_prefix(std::max<ssize_t>(written, 0));
    }
    lock.Lock();
    backlog.writing = false;
    backlog.changed.NotifyAll();
  }
}

void AwaitBacklog(std::chrono::milliseconds time) {
  Backlog& backlog = TheBacklog();
  MutexLock lock(backlog.mutex);
  const auto deadline = std::chrono::steady_clock::now() + time;
  while (!backlog.lines.empty() || backlog.writing) {
    if (!backlog.changed.WaitUntil(lock, deadline)) return;
  }
}

// Any client can cause these.
void LogForeign(const char* library, std::string_view message) {
  constexpr int kMostASecond = 10;
  {
    Backlog& backlog = TheBacklog();
    const MutexLock lock(backlog.mutex);
    const auto second = floor<std::chrono::seconds>(std::chrono::steady_clock::now());
    if (std::exchange(backlog.second, second) != second) backlog.foreign_lines = 0;
    if (++backlog.foreign_lines > kMostASecond) return;
  }
  Log({{"event", "library_error"}, {"library", library}, {"message", Printable(message)}});
  // The program aborts next.
  if (message.starts_with("assertion failed") || message.starts_with("CHECK failed"))
    AwaitBacklog(std::chrono::seconds(1));
}

}  // namespace

void Log(const Document& event) {
  constexpr size_t kMostBytes = size_t{1} << 20;
  const std::string line = LogLineOf(event);
  Backlog& backlog = TheBacklog();
  const MutexLock lock(backlog.mutex);
  if (backlog.lines.size() < kMostBytes) {
    backlog.lines += line;
    backlog.changed.NotifyAll();
  } else {
    ++backlog.dropped;
  }
}

LogWriter::LogWriter() {
  gpr_set_log_function([](gpr_log_func_args* line) { LogForeign("grpc", line->message); });
  google::protobuf::SetLogHandler([](google::protobuf::LogLevel, const char*, int,
                                     const std::string& text) { LogForeign("protobuf", text); });
  std::thread(WriteBacklog).detach();
}

LogWriter::~LogWriter() { AwaitBacklog(std::chrono::seconds(1)); }

}  // namespace worldkeep::cli
