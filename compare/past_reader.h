// A universe at one point of its history, which is held for as long as this lives and is read.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "records/record_store.h"

namespace worldkeep {

class PastReader final : public RecordReader {
 public:
  // As of now, what an unfinished job is changing is read as it was before that job. Temporary
  // worlds are never there. The store must outlive the reader.
  static absl::StatusOr<std::unique_ptr<PastReader>> Open(RecordStore& store, const When& when,
                                                          const Scope& subject = {});
  ~PastReader() override;

  // The objects of one load have one owner.
  absl::StatusOr<Revision> Load(const Selection& selection, const std::stop_token& stop,
                                const Sink& sink) override;
  absl::StatusOr<Listing> List(const ListRequest& request) override;
  absl::StatusOr<UniverseInfo> Describe() override { return universe_; }
  absl::StatusOr<FoundPlayers> FindPlayers(const PlayerQuery& query) override;

  // Gives each world that is still there under another name that name. That hides a deleted world
  // which had the name: it returns a line on each such world of the scope.
  std::vector<std::string> FollowRenames(const UniverseInfo& now, const Scope& scope = {});

  const Point& point() const { return points_.front(); }
  // What an owner is read as of.
  Revision RevisionOf(bool in_world, const std::string& owner) const;
  // A line for each owner that is read as of an earlier revision.
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  explicit PastReader(RecordStore& store) : store_(store) {}

  absl::Status GoBefore(const UnfinishedJob& job);
  const std::string& NameThen(bool in_world, const std::string& owner) const;

  RecordStore& store_;
  std::vector<Point> points_;
  UniverseInfo universe_;
  std::map<std::pair<bool, std::string>, uint64_t> earlier_;  // by whether it is a world
  std::map<std::string, std::string> former_names_;
  std::vector<std::string> notes_;
};

}  // namespace worldkeep
