// A World's side of Share: it posts what other servers watch, shows what they post, and hears of
// what has been left for it. It calls once a share interval while any server watches another, and
// otherwise only when the lease's heartbeat has news.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <set>

#include "world/saving/autosave.h"
#include "world/sharing/post_tracker.h"
#include "world/sharing/post_office.h"
#include "world/loading/resource_loader.h"
#include "worldkeep/chunks/remote_entities.h"

namespace worldkeep {

class Neighbours {
 public:
  // Those that it passes the news on to.
  struct Readers {
    ColumnReplicas& copies;
    ColumnLoader& columns;
    ResourceLoader& resources;
    PostOffice& post_office;
    Autosave& autosave;
  };

  Neighbours(LeaseClient& lease, RecordStore& records, ObjectTracker& keeper, Readers readers,
             const WorldOptions& options);
  ~Neighbours() { Close(); }

  // These two are called between ticks: the first to take in what has come, and the second, once
  // the pieces are up to date, to make the next call if it is due.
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

  struct News {
    ShareNews share;
    std::vector<OpenPost> posts;
  };
  struct Shown {
    ColumnPos topic;
    Ref<EntityStore> ref;  // empty, or stale, if the entity is here itself
  };

  absl::StatusOr<News> Exchange(ShareRequest request, const std::vector<OpenPost>& posts);
  void Take(News news);
  void TakePosts(const Topics& topics, std::vector<OpenPost>&& posts);
  void SetUnattended(std::set<ColumnPos> unattended);
  void ShowStored(ColumnPos position);
  Ref<EntityStore> Show(Ref<EntityStore> ref, Holder<EntityStore> holder);
  void Hide(Ref<EntityStore> ref);

  LeaseClient& lease_;
  RecordStore& records_;
  ObjectTracker& keeper_;
  Readers readers_;
  const WorldOptions& options_;
  PostTracker posts_;
  RemoteEntities remote_;

  uint64_t version_ = 0;
  std::vector<Address> watched_;
  bool watches_ = false;  // as the last call said
  bool started_ = false;
  bool cut_off_ = false;  // storage refuses the call for good
  bool full_ = false;     // which has been reported
  int failures_ = 0;
  Clock::time_point next_call_;
  std::optional<Future<News>> call_;

  std::map<Poster, Shown> shown_;
  std::map<ColumnPos, std::set<Poster>> shown_in_;
  // The copies that nobody posts about, with the entities that are stored in them.
  std::map<ColumnPos, std::vector<Ref<EntityStore>>> unattended_;

  std::stop_source closing_;
  ThreadPool caller_{1};
};

}  // namespace worldkeep
