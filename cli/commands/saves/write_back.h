// Writing into the save of a stopped server, between two imports: the first keeps what the game has
// written, and the second records what worldkeep has.
#pragma once

#include <string>
#include <vector>

#include "cli/flags.h"
#include "cli/output/output.h"
#include "saves/patch.h"

namespace worldkeep::cli {

// Those of `export` and `rollback`.
struct WriteBackFlags : ReadFlags, ChangeFlags, IntoFlags {
  std::optional<std::string> as;
  std::optional<Box> box;
  bool inventory = false;
};

class WriteBack {
 public:
  // The flags have --into.
  WriteBack(RemoteStore& store, WriteBackFlags flags) : store_(store), flags_(std::move(flags)) {}

  // This comes first. A dry run imports nothing.
  absl::Status CatchUp();
  // The flags, with this save's world and group where they name none.
  const WriteBackFlags& flags() const { return flags_; }
  const std::optional<std::string>& main_world() const { return main_world_; }
  // Fails if the scope could not be written afterwards, or would take other changes with it.
  absl::Status CheckBeforeJob(const Scope& scope);
  // Of `export --into`: with a preview and a question.
  absl::StatusOr<CommandResult> Export();
  // Writes the scope as a job has left it, and adds that to the job's result.
  absl::Status AfterJob(const Scope& scope, CommandResult& result);

 private:
  absl::Status Import(std::set<Address> written);
  absl::StatusOr<CommandResult> Write(const Scope& scope, const When& when, bool only_edits,
                                      bool dry_run);

  RemoteStore& store_;
  WriteBackFlags flags_;
  saves::PatchOptions found_{};  // what the first import has shown
  bool has_other_saves_ = false;
  std::optional<std::string> main_world_;
  std::vector<std::string> notes_;
  std::string restore_point_;  // that has the save as it was found; empty if there is none
};

// For a job that has changed a world that came from a save.
absl::Status NoteSaveUnchanged(RemoteStore& store, const Job& job, CommandResult& result);

}  // namespace worldkeep::cli
