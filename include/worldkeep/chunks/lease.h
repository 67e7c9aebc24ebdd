// A game server's sign of life, and all that it has claimed. Get one from WorldStorage::OpenLease.
// Threads may share it, and no call blocks.
//
// It sends its own heartbeats, and outlasts a restart of the service. If it expires all the same,
// as when its process is paused, it starts over and takes back each claim on an object that nobody
// has claimed or changed meanwhile. The others are lost.
#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "worldkeep/chunks/changes.h"
#include "worldkeep/chunks/future.h"

namespace worldkeep {

class RecordStore;

class Lease {
 public:
  // Cancels the claims that wait, finishes the commits, and releases everything.
  ~Lease();

  // Each claims and loads in one step; an absent object can be claimed too. Cancel the future to
  // stop waiting. A second claim of the same thing waits for the first to end.
  Future<Claimed<ChunkStore>> ClaimColumn(std::string world, ColumnPos position,
                                          ClaimOptions options = {});
  Future<Claimed<EntityStore>> ClaimPlayer(Uuid uuid, std::string group = kDefaultGroup,
                                           ClaimOptions options = {});
  // All of its columns and resources.
  Future<Claim> ClaimWorld(std::string name, ClaimOptions options = {});

  // As WorldStorage::Commit, in order with this lease's other commits and releases. It is ABORTED
  // if it writes something whose claim has been lost.
  Future<Revision> Commit(Changes changes);

  // A temporary fork, as of WorldStorage::ForkWorld, that is deleted when this lease ends or
  // expires.
  Future<Done> ForkWorld(std::string from, std::string name);

 private:
  friend class WorldStorage;

  Lease(std::shared_ptr<RecordStore> records, const Schema& schema, std::string holder,
        std::chrono::milliseconds time);

  const Schema& schema_;
  std::unique_ptr<LeaseClient> client_;
};

}  // namespace worldkeep
