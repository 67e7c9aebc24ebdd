// A running world: two stores, a schedule, and the loading and saving of all that is in them.
//
// The "world's thread" is its own between Start and Close, and otherwise whichever one calls Tick
// or Await. Only that thread uses the stores, the schedule, and the calls not marked for any
// thread.
#pragma once

#include <memory>
#include <string>

#include "worldkeep/chunks/chunk_store.h"
#include "worldkeep/chunks/entity_store.h"
#include "worldkeep/chunks/world_options.h"
#include "worldkeep/chunks/world_storage.h"
#include "worldkeep/ecs/plugin.h"

namespace worldkeep {

// Keeps an area loaded until its last copy ends, on any thread.
class Ticket {
 public:
  Ticket() = default;

 private:
  friend class World;
  std::shared_ptr<const Area> area_;
};

struct WorldStats {
  size_t columns = 0;  // loaded
  size_t players = 0;
  size_t unsaved = 0;  // columns and players with changes that are not yet durable
  size_t bytes = 0;    // what counts against the memory budget
  // The real time for which the last autosave that had anything to write held the world's thread.
  Duration autosave_pause{};
};

class World final : public Executor {
 public:
  // Blocks until `storage`, which must outlive the world, has answered. A world that does not exist
  // is created if there is a generator for it.
  static absl::StatusOr<std::unique_ptr<World>> Open(WorldStorage& storage, const std::string& name,
                                                     WorldOptions options = {});
  // Closes the world. A failure to save then goes to on_problem.
  ~World() override;

  EntityStore& entities();
  ChunkStore& chunks();
  // It comes with two systems: "Hierarchy", first in kLateUpdate, and "Decay", last.
  Schedule& schedule();
  const Schema& schema() const;

  // Running

  // Starts the schedule, and then the world's own thread, which ticks at the fixed rate.
  absl::Status Start();
  // For a game with a loop of its own: one tick on this thread, starting the schedule if need be.
  absl::Status Tick();

  // Any thread. Runs `task` on the world's thread, before or after the systems of a tick. One that
  // is given after Close is dropped.
  void Execute(std::function<void()> task) override;

  // Waits for a future. Unless the world has its own thread, it loads, saves and runs tasks
  // meanwhile, while game time stands still. Fails within a system or a task.
  template <class T>
  absl::StatusOr<T> Await(Future<T> future) {
    WK_RETURN_IF_ERROR(WorkUntil([&future] { return future.ready(); }));
    return future.Get();
  }

  // Stops the thread and the systems, unloads everything and saves it. Returns the first thing that
  // could not be saved; all the rest has been. Not for use within a system or a task.
  absl::Status Close();

  // Loading. All three are for any thread.

  // An area is at most 129 columns a side, and loads from its centre outwards.
  absl::StatusOr<Ticket> Hold(Area area);
  // Completes once each column of a held area is loaded or absent, or with the first that has
  // failed for good. RESOURCE_EXHAUSTED if the memory budget is too small. For a column that this
  // server may claim it waits for the claim, and for any other for the copy.
  Future<Done> WhenLoaded(Area area);
  // Claims and loads a player, asking any server that has it to hand it over, or takes `first_time`
  // if there is none, and keeps the columns around it loaded. When it is removed from entities(),
  // for any reason, it is saved and released.
  Future<Ref<EntityStore>> AddPlayer(Uuid uuid, Holder<EntityStore> first_time = {});

  // Changing and saving

  absl::Status SetBlock(BlockPos position, std::string_view block) {
    return chunks().SetBlock(position, block);
  }

  // Says that something went from one to the other, as an item from a chest to a player, so that if
  // an autosave has to be split, their changes stay together. Call it while both are there.
  template <class From, class To>
  absl::Status DeclareTransfer(Ref<From> from, Ref<To> to) {
    return Join(from.any(), to.any());
  }

  // Any thread. Saves now, and completes once every earlier change is durable, or with the first
  // that storage refused. A change that on_refusal had discarded before the call does not count.
  Future<Done> Save();

  // A loaded column from its live components, with the entities that it had when the last tick
  // ended.
  absl::StatusOr<Holder<ChunkStore>> CopyColumn(ColumnPos position);

  WorldStats stats() const;

 private:
  class Impl;

  explicit World(std::unique_ptr<Impl> impl);
  absl::Status WorkUntil(const std::function<bool()>& done);
  absl::Status Join(detail::AnyRef a, detail::AnyRef b);

  std::unique_ptr<Impl> impl_;
};

using Plugin = BasicPlugin<Schema, World>;
using Plugins = BasicPlugins<Schema, World>;

}  // namespace worldkeep
