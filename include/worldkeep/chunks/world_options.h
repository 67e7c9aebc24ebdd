// How a World loads, ticks and saves. Its times are game time, except where they say otherwise.
#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "worldkeep/chunks/address.h"
#include "worldkeep/chunks/column.h"
#include "worldkeep/chunks/problem_sink.h"
#include "worldkeep/ecs/schedule.h"

namespace worldkeep {

// A column, with its entities; a player; or a holder whose one component is a resource.
using SavedHolder = std::variant<Holder<ChunkStore>, Holder<EntityStore>>;

// The columns and players of changes that storage has refused for good, or that are lost.
struct Refusal {
  struct Object {
    Address address;
    SavedHolder holder;  // as it is now
  };

  absl::Status cause;
  std::vector<Object> objects;
  // The claim on the first has been lost. Whatever the answer, it is discarded, and in the others
  // all that it has exchanged with them since they were saved is undone.
  bool lost = false;
};

enum class RefusalAction : uint8_t {
  kKeep,     // they stay as they are, and each later autosave tries them again
  kDiscard,  // columns go back to what is stored, and players are removed
};

struct WorldOptions {
  // Makes a column that is absent, on a thread of its own. It is never asked for one that is
  // damaged or cannot be reached. Without a generator an absent column stays unloaded.
  std::function<absl::StatusOr<Holder<ChunkStore>>(ColumnPos)> generator{};
  int generator_threads = 1;

  // That of the world's players.
  std::string group = kDefaultGroup;

  // The columns that this server may claim; all, if empty. It has read-only replicas of the others,
  // and of those that it waits for because another server has them.
  std::function<bool(ColumnPos)> may_claim{};
  // How long others have to wait for this server's claims if it dies, in real time.
  std::chrono::milliseconds lease_time = std::chrono::seconds(10);

  int ticks_per_second = 30;
  Duration fixed_step = Schedule::kDefaultFixedStep;

  // The columns that stay loaded on each side of a player. At most 64.
  int view_radius = 8;
  // How long a column stays after it is last wanted, if the budget has room.
  Duration linger = std::chrono::seconds(5);
  // For columns that are loaded, or unloaded and not yet saved, by an estimate of their size. One
  // of natural terrain takes up to 0.7 MiB, so this holds the views of twenty players.
  size_t memory_budget = size_t{4} << 30;

  Duration autosave_interval = std::chrono::seconds(10);
  // How long, in real time, Close goes on trying a storage that does not answer. A try that has
  // begun is seen through, which over gRPC can take ConnectOptions::patience.
  Duration close_timeout = std::chrono::seconds(30);

  // These are called on the world's thread.

  // After on_problem. The default is to keep. While the world closes, this is the last chance to
  // put the objects somewhere: they are discarded either way.
  std::function<RefusalAction(const Refusal&)> on_refusal{};
  // Another server asks for a column, a player or a resource. The default is to save and release
  // it. After false it is asked again within a few seconds.
  std::function<bool(const Address&, const std::string& by)> on_hand_over{};
  // A replica, which ChunkStore::ReadOnlyColumn gives, has changed.
  std::function<void(ColumnPos)> on_copy{};
  ProblemSink on_problem = PrintProblem;
  // An entity stands in another server's column. The default is to hand it over. After false it
  // stays with this server, which asks again when it next saves.
  std::function<bool(Ref<EntityStore>, ColumnPos to)> on_leave{};

  // How often, in real time, this server shows its neighbours what they watch, and hands entities
  // over. What it sees of them is at most three of these and a few ticks old.
  std::chrono::milliseconds share_interval{100};
};

}  // namespace worldkeep
