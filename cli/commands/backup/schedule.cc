#include "cli/commands/backup/schedule.h"

#include "backup/repository.h"
#include "cli/output/output.h"
#include "util/backoff.h"
#include "util/errors.h"
#include "util/priority.h"
#include "util/text.h"

namespace worldkeep::cli {
namespace {

constexpr std::chrono::seconds kRetryAfter(300);

std::set<std::string> TokensOf(const Settings& settings) {
  std::set<std::string> hashes;
  for (const auto& [hash, token] : settings.tokens) hashes.insert(hash);
  return hashes;
}

// At once if the tokens have changed, so that no restore brings back one that was revoked.
std::chrono::microseconds UntilDue(RecordStore& store, const std::string& path,
                                   std::chrono::seconds interval) {
  const auto repository = backup::Repository::Open(path, backup::Repository::Access::kRead);
  const Settings settings = store.ReadSettings().value_or(Settings());
  WallTime last;
  for (size_t i = 0; repository.ok() && i < (*repository)->backups().size(); ++i) {
    const backup::Manifest& each = (*repository)->backups()[i];
    if (each.only_world.empty() && each.settings.universe == settings.universe)
      last = TokensOf(each.settings) == TokensOf(settings) && each.time <= WallNow() ? each.time
                                                                                     : WallTime();
  }
  return std::clamp<std::chrono::microseconds>(last + interval - WallNow(), {}, interval);
}

// Or until the tokens are no longer those.
void WaitUntil(std::chrono::steady_clock::time_point due, RecordStore& store,
               const std::set<std::string>& tokens, const std::stop_token& stop) {
  while (!stop.stop_requested() && std::chrono::steady_clock::now() < due &&
         TokensOf(store.ReadSettings().value_or(Settings())) == tokens) {
    WaitOrStop(std::min<std::chrono::nanoseconds>(due - std::chrono::steady_clock::now(),
                                                  std::chrono::seconds(1)),
               stop);
  }
}

}  // namespace

std::jthread ScheduleBackups(RecordStore& store, std::string repository,
                             std::chrono::seconds interval, Retention retention, bool dense,
                             std::function<void(const Document&)> log) {
  return std::jthread([&store, path = std::move(repository), interval, retention, dense,
                       log = std::move(log)](const std::stop_token& stop) {
    LowerThreadPriority();
    std::set<std::string> tokens = TokensOf(store.ReadSettings().value_or(Settings()));
    WaitUntil(std::chrono::steady_clock::now() + UntilDue(store, path, interval), store, tokens,
              stop);
    while (!stop.stop_requested()) {
      const auto started = std::chrono::steady_clock::now();
      tokens = TokensOf(store.ReadSettings().value_or(Settings()));
      const absl::StatusOr<backup::CreateReport> made =
          backup::Create(store, path, {.dense = dense, .stop = stop, .scheduled = true});
      if (stop.stop_requested()) return;
      if (made.ok()) {
        const backup::Manifest& manifest = made->manifest;
        log({{"event", "backup_done"},
             {"id", manifest.id},
             {"revision", Count(manifest.revision.number)},
             {"added_bytes", Count(manifest.added_bytes)},
             {"not_backed_up", Count(manifest.left_out)},
             {"notes", Texts(made->notes)}});
      }
      const absl::StatusOr<backup::PruneReport> pruned =
          made.ok() ? backup::Prune(path, retention, false, made->manifest.settings.universe)
                    : made.status();
      if (!pruned.ok()) {
        log({{"event", made.ok() ? "backup_prune_failed" : "backup_failed"},
             {"message", Printable(MessageOf(pruned.status()))}});
      } else if (!pruned->removed.empty()) {
        log({{"event", "backups_removed"}, {"ids", Texts(pruned->removed)}});
      }
      WaitUntil(started + (made.ok() ? interval : std::min(interval, kRetryAfter)), store, tokens,
                stop);
    }
  });
}

}  // namespace worldkeep::cli
