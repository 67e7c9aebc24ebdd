#include "storage/background_tasks.h"

#include "util/backoff.h"
#include "util/errors.h"
#include "util/text.h"

namespace worldkeep {
namespace {

// Calls `work` after each pause, and at once while it returns true. Each new failure is logged.
std::jthread Repeat(std::chrono::milliseconds pause, EventSink log,
                    std::function<absl::StatusOr<bool>()> work) {
  return std::jthread(
      [pause, log = std::move(log), work = std::move(work)](const std::stop_token& stop) {
        absl::Status last;
        for (WaitOrStop(pause, stop); !stop.stop_requested();) {
          const absl::StatusOr<bool> more = work();
          if (!more.ok() && std::exchange(last, more.status()) != more.status()) {
            log({{"event", "housekeeping_failed"}, {"message", Printable(MessageOf(last))}});
          }
          if (!more.value_or(false)) WaitOrStop(pause, stop);
        }
      });
}

}  // namespace

BackgroundTasks::BackgroundTasks(Universe& universe, const EventSink& log) : universe_(universe) {
  // Each round counts as this long, however late it is: a slow service expires leases late.
  static constexpr std::chrono::milliseconds kRound(50);
  expirer_ = Repeat(kRound, log, [this]() -> absl::StatusOr<bool> {
    WK_RETURN_IF_ERROR(universe_.Expire(kRound));
    return false;
  });
  collector_ = Repeat(std::chrono::seconds(1), log, [this] {
    return universe_.may_collect() ? universe_.CollectGarbage() : false;
  });
}

BackgroundTasks::~BackgroundTasks() {
  expirer_ = {};
  collector_ = {};
  const auto until = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  while (universe_.may_collect() && universe_.CollectGarbage().value_or(false) &&
         std::chrono::steady_clock::now() < until)
    continue;
}

}  // namespace worldkeep
