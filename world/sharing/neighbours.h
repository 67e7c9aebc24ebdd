// A World's side of Share: it posts what other servers watch, shows what they post, and learns of
// deliveries and letters. It calls once a share interval while any server watches another, and
// otherwise only after the lease's heartbeat has been answered.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <set>

#include "world/loading/resource_loader.h"
#include "world/saving/autosave.h"
#include "world/sharing/mailboxes.h"
#include "world/sharing/post_tracker.h"
#include "worldkeep/chunks/remote_entities.h"

namespace worldkeep {

class Neighbours {
 public:
  // The parts of the World that get the updates.
  struct Readers {
    ColumnReplicas& replicas;
    ColumnLoader& columns;
    ResourceLoader& resources;
    Mailboxes& mailboxes;
    Autosave& autosave;
  };

  Neighbours(LeaseClient& lease, RecordStore& records, ObjectTracker& tracker, Readers readers);
  ~Neighbours() { Close(); }

  // Both are called between ticks. Receive applies what has come. Call, once the units are up to
  // date, makes the next call if it is due.
  void Receive();
  void Call();
  // Waits for the call that is under way, and makes no more.
  void Close();

  // Whether the first call has ended.
  bool started() const { return started_; }
  RemoteEntities& remote() { return remote_; }

 private:
  using Clock = std::chrono::steady_clock;
  using Poster = std::pair<LeaseId, uint64_t>;  // with the post's key

  struct Update {
    ShareUpdate share;
    std::vector<DecodedPost> posts;
  };
  struct Shown {
    ColumnPos topic;
    Ref<EntityStore> ref;  // empty, or stale, if the entity is here itself
  };

  absl::StatusOr<Update> Exchange(ShareRequest request, const std::vector<DecodedPost>& posts);
  void Take(Update update);
  void TakePosts(const Topics& topics, std::vector<DecodedPost>&& posts);
  void SetUnattended(std::set<ColumnPos> unattended);
  void ShowStored(ColumnPos position);
  Ref<EntityStore> Show(Ref<EntityStore> ref, Holder<EntityStore> holder);
  void Hide(Ref<EntityStore> ref);

  LeaseClient& lease_;
  RecordStore& records_;
  ObjectTracker& tracker_;
  Readers readers_;
  PostTracker posts_;
  RemoteEntities remote_;

  uint64_t version_ = 0;
  std::vector<Address> watched_;
  bool watches_ = false;  // as the last call said
  bool started_ = false;
  bool refused_ = false;  // storage refuses the call for good
  bool full_ = false;     // which has been reported
  int failures_ = 0;
  Clock::time_point next_call_;
  std::optional<Future<Update>> call_;

  std::map<Poster, Shown> shown_;
  std::map<ColumnPos, std::set<Poster>> shown_in_;
  // The replicas that nobody posts about, with the entities that are stored in them.
  std::map<ColumnPos, std::vector<Ref<EntityStore>>> unattended_;

  std::stop_source closing_;
  ThreadPool caller_{1};
};

}  // namespace worldkeep
