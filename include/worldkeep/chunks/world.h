// A running world: two stores, a schedule, and the loading and saving of all that is in them.
//
// The "world's thread" is its own between Start and Close, and otherwise whichever one calls Tick
// or Await. Only that thread uses the stores, the schedule, and the calls not marked for any
// thread.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "worldkeep/chunks/chunk_store.h"
#include "worldkeep/chunks/entity_store.h"
#include "worldkeep/chunks/remote_entities.h"
#include "worldkeep/chunks/tick_changes.h"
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
  size_t unsaved = 0;  // columns, players and resources with changes that are not yet durable
  size_t bytes = 0;    // what counts against the memory budget
  // The real time for which the last autosave that had anything to write held the world's thread.
  Duration autosave_pause{};
};

// One side of a transfer: an entity, a column, a section, a block entity or a resource.
class TransferParty {
 public:
  TransferParty() = default;
  // NOLINTBEGIN(google-explicit-constructor): it is written as an argument.
  template <class Kind>
  TransferParty(Ref<Kind> ref) : ref_(ref.any()) {}
  template <class T>
  TransferParty(ResourceType<T> type) : resource_(&type.definition()) {}
  // NOLINTEND(google-explicit-constructor)

 private:
  friend class World;

  std::optional<detail::AnyRef> ref_;
  const detail::ComponentDefinition* resource_ = nullptr;
};

class World final : public Executor {
 public:
  // Blocks until `storage`, which must outlive the world, has answered. A world that does not exist
  // is created if there is a generator for it. Fails if one of the schema's resources cannot be
  // read.
  static absl::StatusOr<std::unique_ptr<World>> Open(WorldStorage& storage, const std::string& name,
                                                     WorldOptions options = {});
  // Closes the world. A failure to save then goes to on_problem.
  ~World() override;  // NOLINT(bugprone-exception-escape): see its definition.

  EntityStore& entities();
  ChunkStore& chunks();
  RemoteEntities& remote();
  // It comes with two systems: "Hierarchy", first in kLateUpdate, and "Decay", last.
  Schedule& schedule();
  const Schema& schema() const;

  // Running

  // Starts the schedule, and then the world's own thread, which ticks at the fixed rate.
  absl::Status Start();
  // For a game with a loop of its own: one tick on this thread, starting the schedule if need be.
  absl::Status Tick();

  // What has changed from the end of the tick before the last to the end of the last. Valid until
  // the next ends.
  const TickChanges& changes();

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
  // server may claim it waits for the claim, and for any other for the replica.
  Future<Done> WhenLoaded(Area area);
  // Claims and loads a player, asking any server that has it to hand it over, or takes `first_time`
  // if there is none, and keeps the columns around it loaded. When it is removed from entities(),
  // for any reason, it is saved and released. After `patience`, in real time, it fails with
  // ABORTED and the name of the server that has the player.
  Future<Ref<EntityStore>> AddPlayer(Uuid uuid, Holder<EntityStore> first_time = {},
                                     std::optional<Duration> patience = {});

  // Resources. One server of the world has each at a time, at first the one that came first.

  // On the others it is a live replica. Valid to the end of the tick.
  template <class T>
  const T* Get(ResourceType<T> type) const {
    return static_cast<const T*>(FindResource(type.definition()));
  }
  // Null while another server has it.
  template <class T>
  T* Edit(ResourceType<T> type) {
    return static_cast<T*>(EditResource(type.definition()));
  }
  // Asks that server to hand it over. It is then this one's at least for the next tick's systems.
  template <class T>
  Future<Done> Acquire(ResourceType<T> type) {
    return AcquireResource(type.definition());
  }

  // Other servers and worlds

  // Has the server that has the column call its handler, once, now or when the column is next
  // loaded. Completes once the message is stored. `with` makes it a transfer from that party.
  template <class T>
  Future<Done> Send(ColumnPos to, const Component<Messages, T>& message, TransferParty with = {}) {
    return SendMessage(to, message.type.definition(), &message.value, with);
  }
  // It runs between two ticks. All that it changes is saved together with the end of the message.
  template <class T>
  void OnMessage(MessageType<T> type,
                 std::type_identity_t<std::function<void(ColumnPos, const T&)>> handle) {
    HandleMessages(type.definition(),
                   [handle = std::move(handle)](ColumnPos at, const void* message) {
                     handle(at, *static_cast<const T*>(message));
                   });
  }
  // Changes a cell: at once if its column is this server's, and otherwise as Send does.
  Future<Done> Request(CellEdit edit, TransferParty with = {});

  // Moves an entity or a player, with its children, in one commit. It stays here until that begins,
  // and is back if it fails. The other world need not be open. A player is released, with that
  // world as its CurrentWorld: call AddPlayer there.
  Future<Done> MoveEntity(Ref<EntityStore> ref, std::string world, const Transform& to);

  // Changing and saving

  absl::Status SetBlock(BlockPos position, std::string_view block) {
    return chunks().SetBlock(position, block);
  }

  // Says that something has gone from one to the other in this tick, as an item from a chest to a
  // player. What the tick changes in the two is then saved together, or undone together. Call it
  // while both are there.
  absl::Status DeclareTransfer(TransferParty from, TransferParty to);

  // Any thread. Saves now, and completes once every earlier change is durable, or with the first
  // that was refused, once all the rest is. One that was given up before the call does not count.
  Future<Done> Save();

  // A loaded column from its live components, with the entities that it had when the last tick
  // ended.
  absl::StatusOr<Holder<ChunkStore>> CopyColumn(ColumnPos position);

  WorldStats stats() const;

 private:
  class Impl;

  explicit World(std::unique_ptr<Impl> impl);
  absl::Status WorkUntil(const std::function<bool()>& done);
  const void* FindResource(const detail::ComponentDefinition& type) const;
  void* EditResource(const detail::ComponentDefinition& type);
  Future<Done> AcquireResource(const detail::ComponentDefinition& type);
  Future<Done> SendMessage(ColumnPos to, const detail::ComponentDefinition& type,
                           const void* message, TransferParty with);
  void HandleMessages(const detail::ComponentDefinition& type,
                      std::function<void(ColumnPos, const void*)> handle);

  std::unique_ptr<Impl> impl_;
};

using Plugin = BasicPlugin<Schema, World>;
using Plugins = BasicPlugins<Schema, World>;

}  // namespace worldkeep
