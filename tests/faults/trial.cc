#include "tests/faults/trial.h"

#include <cerrno>
#include <cstdlib>

#include "tests/disk/watch.h"
#include "tests/support/random.h"
#include "util/errors.h"
#include "util/files.h"
#include "util/mutex.h"
#include "util/text.h"

namespace worldkeep {
namespace {

namespace fs = std::filesystem;

// One run of a script, in a folder of its own.
class Run {
 public:
  explicit Run(const NewScript& make, const disk::Files* files = nullptr) {
    if (files != nullptr) disk::WriteFiles(root_, *files);
    script_ = make(root_);
    if (files == nullptr) script_->Prepare();
    start_.emplace(root_);
    disk::Watch(root_, {[this](const disk::Operation& operation) { return Fault(operation); },
                        [this](disk::Operation operation) {
                          const MutexLock lock(mutex_);
                          trace_.push_back(std::move(operation));
                        }});
  }
  Run(const Run&) = delete;
  ~Run() {
    script_.reset();
    disk::Watch("");
  }

  Script& script() { return *script_; }
  const fs::path& root() const { return root_; }
  const disk::Image& start() const { return *start_; }
  void Close() { script_.reset(); }

  std::vector<disk::Operation> Trace() const {
    const MutexLock lock(mutex_);
    return trace_;
  }
  disk::Files After(disk::Loss loss, std::mt19937_64& random) const {
    disk::Image image = start();
    for (const disk::Operation& operation : Trace()) image.Apply(operation);
    return image.After(loss, random);
  }

  void FailAt(size_t operation, int error) {
    fail_at_ = operation;
    error_ = error;
  }
  bool has_failed() const { return seen_ > fail_at_; }
  void StopFailing() { error_ = 0; }

 private:
  int Fault(const disk::Operation& operation) {
    const size_t number = seen_++;
    if (error_ == ENOSPC) return number >= fail_at_ && operation.needs_room() ? ENOSPC : 0;
    return number == fail_at_ ? error_.load() : 0;
  }

  TemporaryFolder folder_ = TemporaryFolder::Create().value();
  fs::path root_ = canonical(folder_.path());
  std::optional<disk::Image> start_;
  std::atomic<size_t> seen_ = 0;
  std::atomic<size_t> fail_at_ = SIZE_MAX;
  std::atomic<int> error_ = 0;
  mutable Mutex mutex_;
  std::vector<disk::Operation> trace_ ABSL_GUARDED_BY(mutex_);
  std::unique_ptr<Script> script_;
};

// As after a restart, which then takes the step that was under way.
absl::Status Recover(const NewScript& make, const disk::Files& files, size_t done) {
  Run run(make, &files);
  Script& script = run.script();
  WK_RETURN_IF_ERROR(script.Check(done, done < script.size()));
  if (done == script.size()) return absl::OkStatus();
  WK_RETURN_IF_ERROR(At("taking it again", script.Take(done)));
  return At("after taking it again", script.Check(done + 1, false));
}

// So that no operation passes the watch by.
absl::Status CheckComplete(const Run& run, std::mt19937_64& random) {
  const disk::Files traced = run.After(disk::Loss::kNone, random);
  const disk::Files real = disk::ReadFiles(run.root());
  for (const auto& [path, content] : real) {
    if (!traced.contains(path) || traced.at(path) != content)
      return Invalid("the trace does not account for {}", path);
  }
  return traced.size() == real.size() ? absl::OkStatus()
                                      : Invalid("the trace has missed a removal");
}

// Returns whether the script came as far as that operation.
absl::StatusOr<bool> FailAt(const NewScript& make, size_t operation, int error,
                            std::mt19937_64& random) {
  auto run = std::make_unique<Run>(make);
  run->FailAt(operation, error);
  Script& script = run->script();
  size_t done = 0;
  // A failure in the background may show only in a later step.
  for (int steps_after = 0; done < script.size() && steps_after < 3; ++done) {
    const absl::Status status = script.Take(done);
    steps_after += run->has_failed() ? 1 : 0;
    if (status.ok()) continue;
    const std::string place = fmt::format("step {} failed with \"{}\"", done, MessageOf(status));
    if (!run->has_failed() || absl::IsDataLoss(status) ||
        (error == ENOSPC && !absl::IsResourceExhausted(status)))
      return Invalid("{}, which is not its cause", place);
    WK_RETURN_IF_ERROR(At(place, script.Check(done, true)));
    run->StopFailing();
    WK_RETURN_IF_ERROR(At(place + ", and then", script.Take(done)));
  }
  if (!run->has_failed()) return false;
  run->StopFailing();
  const disk::Files files = run->After(disk::kLosses[random() % disk::kLosses.size()], random);
  WK_RETURN_IF_ERROR(script.Check(done, false));
  run.reset();
  WK_RETURN_IF_ERROR(At(fmt::format("a power loss after step {}", done - 1),
                        Run(make, &files).script().Check(done, false)));
  return true;
}

}  // namespace

size_t Stride() {
  const char* stride = std::getenv("WORLDKEEP_TEST_STRIDE");
  return std::max<size_t>(ParseInteger<size_t>(stride == nullptr ? "" : stride).value_or(23), 1);
}

absl::StatusOr<int> LosePowerEverywhere(const NewScript& make,
                                        const std::function<bool(const disk::Operation&)>& forget) {
  std::mt19937_64 random(Random().Bits());
  auto run = std::make_unique<Run>(make);
  std::vector<size_t> ends;  // how many operations there were when each step was acknowledged
  while (ends.size() < run->script().size()) {
    WK_RETURN_IF_ERROR(At(fmt::format("step {}", ends.size()), run->script().Take(ends.size())));
    ends.push_back(run->Trace().size());
  }
  run->Close();
  WK_RETURN_IF_ERROR(CheckComplete(*run, random));
  const std::vector<disk::Operation> trace = run->Trace();
  disk::Image image = run->start();
  run.reset();

  int losses = 0;
  const size_t first = random() % Stride();
  for (size_t at = 0; at < trace.size(); ++at) {
    if (!forget || !forget(trace[at])) image.Apply(trace[at]);
    // Right after an acknowledgement is where a missing sync shows.
    if (at % Stride() != first && !std::ranges::binary_search(ends, at + 1)) continue;
    const size_t done = std::ranges::upper_bound(ends, at + 1) - ends.begin();
    for (const disk::Loss loss : disk::kLosses) {
      WK_RETURN_IF_ERROR(At(fmt::format("loss {} after operation {} on {}, in step {}",
                                        static_cast<int>(loss), at, trace[at].path, done),
                            Recover(make, image.After(loss, random), done)));
      ++losses;
    }
  }
  return losses;
}

absl::StatusOr<int> FailEverywhere(const NewScript& make, int error, size_t stride) {
  std::mt19937_64 random(Random().Bits());
  int failures = 0;
  for (size_t at = random() % stride;; at += stride, ++failures) {
    const absl::StatusOr<bool> reached = FailAt(make, at, error, random);
    WK_RETURN_IF_ERROR(At(fmt::format("operation {}", at), reached.status()));
    if (!*reached) return failures;
  }
}

absl::StatusOr<disk::Files> FilesAfter(const NewScript& make, size_t steps) {
  Run run(make);
  for (size_t step = 0; step < steps; ++step) WK_RETURN_IF_ERROR(run.script().Take(step));
  std::mt19937_64 unused;
  return run.After(disk::Loss::kNone, unused);
}

}  // namespace worldkeep
