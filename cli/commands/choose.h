// From flags to the world, the player and the point of history that they mean.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/flags.h"
#include "compare/past_reader.h"

namespace worldkeep::cli {

// The named world; or the only one that is not temporary, or else "default".
absl::StatusOr<WorldInfo> ChooseWorld(const UniverseInfo& universe,
                                      const std::optional<std::string>& name);

// Fails if a group is named that is neither there nor the default.
absl::Status CheckGroup(const UniverseInfo& universe, const std::optional<std::string>& group);

// For a world whose import or restore has not ended.
std::string IncompleteNote(const std::string& world);

// By UUID, or by name in any case. Without a group it looks in all. A UUID that is in none is taken
// to be of the only group, or the default one.
absl::StatusOr<Address> ChoosePlayer(RecordReader& reader, const std::string& player,
                                     const std::optional<std::string>& group);

// What --world, --area, --player and --group name. A world that is named need not exist.
absl::StatusOr<Scope> ChooseScope(RecordReader& reader, const ScopeFlags& flags);

// A universe as a reading command sees it: as of --as-of, or as it is.
class ReadSession {
 public:
  static absl::StatusOr<ReadSession> Open(const ReadFlags& flags);
  // Also chooses the world.
  static absl::StatusOr<ReadSession> OfWorld(const ReadFlags& flags);

  // For many reads: the present too is then one revision, unless the world is temporary.
  static absl::StatusOr<ReadSession> Steady(const ReadFlags& flags, bool of_world);

  const std::shared_ptr<RemoteStore>& store() const { return session_.store(); }
  RecordReader& reader() const;
  const UniverseInfo& universe() const { return universe_; }
  const WorldInfo& world() const { return world_; }
  // Zero for the present.
  Revision as_of() const { return past_ ? past_->RevisionOf(true, world_.name) : Revision(); }
  // What a command that read the whole world must add to what it left out.
  std::vector<std::string> Caveats() const;

 private:
  explicit ReadSession(Session session) : session_(std::move(session)) {}

  static absl::StatusOr<ReadSession> Start(const ReadFlags& flags, bool of_world);

  Session session_;
  std::unique_ptr<PastReader> past_;
  UniverseInfo universe_;
  WorldInfo world_;
};

}  // namespace worldkeep::cli
