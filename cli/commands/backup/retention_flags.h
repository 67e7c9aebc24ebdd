// The --keep-* flags of `backup prune` and `serve`.
#pragma once

#include <fmt/format.h>

#include "cli/parser/command.h"
#include "records/retention.h"

namespace worldkeep::cli {

inline void AddRetention(Command& command, Retention& keep) {
  const auto add = [&command](const char* name, int32_t least, size_t& count, const char* what) {
    command.Number(name, "COUNT", least, count, fmt::format("{} (default {})", what, count));
  };
  add("--keep-last", 1, keep.last, "The newest backups to keep");
  add("--keep-hourly", 0, keep.hourly, "The hours of which to keep the last backup");
  add("--keep-daily", 0, keep.daily, "The days of which to keep the last backup");
  add("--keep-weekly", 0, keep.weekly, "The weeks of which to keep the last backup");
  add("--keep-monthly", 0, keep.monthly, "The months of which to keep the last backup");
}

}  // namespace worldkeep::cli
