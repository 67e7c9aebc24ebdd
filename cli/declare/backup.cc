#include <fmt/format.h>

#include "cli/parser/command.h"

namespace worldkeep::cli {

void AddRetention(Command& command) {
  Retention& keep = command.arguments().retention;
  const auto add = [&command](const char* name, int32_t least, size_t& count, const char* what) {
    command.Number(
        name, "COUNT", least, [&count](size_t given) { count = given; },
        fmt::format("{} (default {})", what, count));
  };
  add("--keep-last", 1, keep.last, "The newest backups to keep");
  add("--keep-hourly", 0, keep.hourly, "The hours of which to keep the last backup");
  add("--keep-daily", 0, keep.daily, "The days of which to keep the last backup");
  add("--keep-weekly", 0, keep.weekly, "The weeks of which to keep the last backup");
  add("--keep-monthly", 0, keep.monthly, "The months of which to keep the last backup");
}

void DeclareBackupCommands(const Command& program) {
  Arguments& a = program.arguments();
  const Command backup = program.Add("backup", nullptr, "Make, check, restore and thin backups",
                                     "backup create /mnt/backups");
  const auto add = [&](const char* name, Command::Run run, const char* help, const char* example) {
    return backup.Add(name, run, help, example).Text("REPO", a.path, "The repository's folder");
  };
  add("create", RunBackupCreate, "Back up one revision; it costs what has changed",
      "backup create /mnt/backups --server 127.0.0.1:7450")
      .World("Only this world, without players")
      .AsOf()
      .Flag("--thorough", a.thorough, "Read what it shares with earlier backups, and mend that")
      .Flag("--dense", a.dense, "Store new records in the dense packing, which takes longer");
  add("init", RunBackupInit, "Start an empty repository, also where one has gone",
      "backup init /mnt/backups");
  add("delete", RunBackupDelete, "Remove one backup",
      "backup delete /mnt/backups 20261225T120000Z-0123456789ab")
      .Text("ID", a.name, "The backup, as `backup list` shows it")
      .Confirms();
  add("list", RunBackupList, "List the backups", "backup list /mnt/backups");
  add("verify", RunBackupVerify, "Read and check every file and every record",
      "backup verify /mnt/backups");
  add("restore", RunBackupRestore, "Restore all of a backup, or a world, an area or a player",
      "backup restore /mnt/backups --player Alice --as-of 1d")
      .Text("--id", "ID", a.backup_id,
            "This backup, as `backup list` shows it (default: the newest)")
      .Point("--as-of", a.as_of,
             "The newest backup by this time, age or revision; or a snapshot in one")
      .World("Only this world")
      .Area()
      .Player()
      .Text("--as", "NAME", a.as, "Restore that world under another name")
      .Force()
      .Confirms()
      .Needs([](const Arguments& given) { return !given.backup_id || !given.as_of; },
             "give --id or --as-of, not both");
  Command prune =
      add("prune", RunBackupPrune, "Keep hourly to monthly backups, and remove the rest",
          "backup prune /mnt/backups --keep-daily 14 --yes");
  AddRetention(prune.Confirms());
}

}  // namespace worldkeep::cli
