// Backups that a running service takes by itself.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <thread>

#include "backup/backup.h"

namespace worldkeep::cli {

// The first is due an interval after the newest that the repository has. It ends with the thread.
std::jthread ScheduleBackups(RecordStore& store, std::string repository,
                             std::chrono::seconds interval, Retention retention, bool dense,
                             std::function<void(const Document&)> log);

}  // namespace worldkeep::cli
