#include "worldkeep/cli/backup_schedule.h"

#include "worldkeep/chunks/internal/backoff.h"
#include "worldkeep/chunks/internal/priority.h"
#include "worldkeep/cli/output.h"
#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/codecs/internal/text.h"
#include "worldkeep/storage/backup/repository.h"

namespace worldkeep::cli {
namespace {

constexpr std::chrono::seconds kRetryAfter(300);

std::chrono::microseconds UntilDue(const std::string& path, std::chrono::seconds interval) {
  const auto repository = backup::Repository::Open(path, backup::Repository::Access::kRead);
  WallTime last;
  for (size_t i = 0; repository.ok() && i < (*repository)->backups().size(); ++i) {
    const backup::Manifest& each = (*repository)->backups()[i];
    if (each.only_world.empty()) last = each.time;
  }
  return std::clamp<std::chrono::microseconds>(last + interval - WallNow(), {}, interval);
}

}  // namespace

std::jthread ScheduleBackups(RecordStore& store, std::string repository,
                             std::chrono::seconds interval, backup::Retention retention, bool dense,
                             std::function<void(const Document&)> log) {
  return std::jthread([&store, path = std::move(repository), interval, retention, dense,
                       log = std::move(log)](const std::stop_token& stop) {
    YieldToGames();
    for (WaitOrStop(UntilDue(path, interval), stop); !stop.stop_requested();) {
      const auto started = std::chrono::steady_clock::now();
      const absl::StatusOr<backup::CreateReport> made =
          backup::Create(store, path, {.dense = dense, .stop = stop});
      if (stop.stop_requested()) return;
      if (made.ok()) {
        const backup::Manifest& manifest = made->manifest;
        log({{"event", "backup_done"},
             {"id", manifest.id},
             {"revision", Count(manifest.revision.number)},
             {"added_bytes", Count(manifest.added_bytes)},
             {"not_backed_up", Count(manifest.left_out)},
             {"notes", Texts(made->remarks)}});
      }
      const absl::Status status =
          made.ok() ? backup::Prune(path, retention, false).status() : made.status();
      if (!status.ok())
        log({{"event", made.ok() ? "backup_prune_failed" : "backup_failed"},
             {"message", Printable(MessageOf(status))}});
      WaitOrStop(started + (made.ok() ? interval : std::min(interval, kRetryAfter)) -
                     std::chrono::steady_clock::now(),
                 stop);
    }
  });
}

}  // namespace worldkeep::cli
