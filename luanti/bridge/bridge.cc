#include "luanti/bridge/bridge.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <list>

#include "luanti/bridge/pg_session.h"
#include "luanti/bridge/played_map.h"
#include "util/backoff.h"
#include "util/errors.h"
#include "util/text.h"
#include "wire/acceptor.h"

namespace worldkeep::luanti {
namespace {

using Clock = std::chrono::steady_clock;

class Socket final : public Peer {
 public:
  explicit Socket(int descriptor) : descriptor_(descriptor) {
    fcntl(descriptor, F_SETFL, 0);  // it blocks
    SetPatience(10);
    // A game whose machine has gone is noticed within a minute.
    Set(SOL_SOCKET, SO_KEEPALIVE, 1);
    Set(IPPROTO_TCP, TCP_KEEPIDLE, 20);
    Set(IPPROTO_TCP, TCP_KEEPINTVL, 10);
    Set(IPPROTO_TCP, TCP_USER_TIMEOUT, 60'000);
  }
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket() override { close(descriptor_); }

  size_t Receive(std::span<char> buffer) override {
    // A game that loads an area asks again sooner than a sleeping thread wakes.
    constexpr std::chrono::microseconds kAwake(250);
    const auto until = Clock::now() + kAwake;
    for (bool just_answered = true; while_idle_; just_answered = false) {
      const ssize_t count = recv(descriptor_, buffer.data(), buffer.size(), MSG_DONTWAIT);
      if (count >= 0) return count;
      if (errno != EAGAIN) break;
      const bool paused = Clock::now() > until;
      if (while_idle_(just_answered || paused)) continue;
      if (paused) break;
      std::this_thread::yield();
    }
    return std::max<ssize_t>(TEMP_FAILURE_RETRY(recv(descriptor_, buffer.data(), buffer.size(), 0)),
                             0);
  }

  bool Send(std::string_view bytes) override {
    while (!bytes.empty()) {
      const ssize_t sent =
          TEMP_FAILURE_RETRY(send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL));
      if (sent < 0) return false;
      bytes.remove_prefix(sent);
    }
    return true;
  }

  void Admit() override { SetPatience(0); }

  // Receive calls it while nothing comes, for as long as it returns true. `at_leisure`: nothing is
  // likely to come at once.
  void WhileIdle(std::function<bool(bool at_leisure)> step) { while_idle_ = std::move(step); }

  // Any thread may call these two.
  bool HasLeft() const {
    pollfd polled{descriptor_, POLLRDHUP, 0};
    return poll(&polled, 1, 0) > 0;
  }
  void Shut() const { shutdown(descriptor_, SHUT_RDWR); }

 private:
  template <class T>
  void Set(int level, int name, T value) const {
    setsockopt(descriptor_, level, name, &value, sizeof value);
  }
  void SetPatience(int seconds) const { Set(SOL_SOCKET, SO_RCVTIMEO, timeval{seconds, 0}); }

  int descriptor_;
  std::function<bool(bool)> while_idle_;
};

// The one place at the world. Two games would each overwrite what the other has saved.
struct Seat {
  Mutex mutex;
  CondVar freed;
  const Socket* taken_by ABSL_GUARDED_BY(mutex) = nullptr;
  std::unique_ptr<WorldClaim> reserved ABSL_GUARDED_BY(mutex);  // for the first game
  uint64_t played_until ABSL_GUARDED_BY(mutex) = 0;             // a revision
};

class SeatedMap final : public GameMap {
 public:
  SeatedMap(const Uplink& uplink, Seat& seat, Socket& socket)
      : uplink_(uplink), seat_(seat), socket_(socket) {}

  ~SeatedMap() override {
    socket_.WhileIdle(nullptr);
    const uint64_t known = map_ ? claim_->known().number : 0;
    claim_.reset();
    if (map_) uplink_.log({{"event", "game_left"}, {"message", "the world is not claimed"}});
    const MutexLock lock(seat_.mutex);
    if (seat_.taken_by != &socket_) return;
    seat_.taken_by = nullptr;
    seat_.played_until = std::max(seat_.played_until, known);
    seat_.freed.NotifyAll();
  }

  absl::Status Open(bool resumed) override {
    WK_ASSIGN_OR_RETURN(const uint64_t played_until, Sit());
    if (claim_ == nullptr || !claim_->Check().ok()) {
      claim_.reset();
      WK_ASSIGN_OR_RETURN(claim_, WorldClaim::Take(uplink_, [this] { return !socket_.HasLeft(); }));
    }
    if (resumed) WK_RETURN_IF_ERROR(CheckUnchanged(played_until));
    map_ = std::make_unique<PlayedMap>(uplink_, *claim_);
    socket_.WhileIdle([this](bool at_leisure) { return map_->WorkAhead(at_leisure); });
    uplink_.log({{"event", "game_connected"}});
    return absl::OkStatus();
  }

  absl::StatusOr<std::optional<std::string>> Read(MapPos position) override {
    return map_->Read(position);
  }
  absl::Status List(absl::FunctionRef<absl::Status(MapPos)> visit) override {
    return map_->List(visit);
  }
  absl::Status Commit(const Blocks& blocks) override { return map_->Commit(blocks); }

  void Refused(const absl::Status& why) override {
    uplink_.log({{"event", "refused"}, {"message", Printable(MessageOf(why))}});
  }

 private:
  // Returns the seat's `played_until`. It waits for a game that has left, or is just leaving.
  absl::StatusOr<uint64_t> Sit() {
    constexpr std::chrono::milliseconds kLook(100);
    const auto patience = Clock::now() + std::chrono::seconds(2);
    MutexLock lock(seat_.mutex);
    while (seat_.taken_by != nullptr && seat_.taken_by != &socket_) {
      if (socket_.HasLeft()) return absl::CancelledError("the game has left");
      if (Clock::now() > patience && !seat_.taken_by->HasLeft())
        return FailedPrecondition("another server is playing world \"{}\" through this bridge",
                                  uplink_.world);
      seat_.freed.WaitUntil(lock, Clock::now() + kLook);
    }
    seat_.taken_by = &socket_;
    if (claim_ == nullptr) claim_ = std::move(seat_.reserved);
    return seat_.played_until;
  }

  // What a game has in memory must not go back over an edit.
  absl::Status CheckUnchanged(uint64_t played_until) const {
    WK_ASSIGN_OR_RETURN(const std::optional<LogEntry> change,
                        uplink_.LastChangeAfter(played_until));
    const bool of_a_game = change && played_until == 0 &&
                           (change->author.starts_with(kBridgeHolder) ||
                            change->author.starts_with("worldkeep import"));
    if (!change || of_a_game) return absl::OkStatus();
    return FailedPrecondition(
        "world \"{}\" was changed by \"{}\" while this server had lost its connection; start it "
        "again",
        uplink_.world, change->author);
  }

  const Uplink& uplink_;
  Seat& seat_;
  Socket& socket_;
  std::unique_ptr<WorldClaim> claim_;
  std::unique_ptr<PlayedMap> map_;
};

struct GameConnection {
  explicit GameConnection(int descriptor) : socket(descriptor) {}

  Socket socket;
  std::atomic<bool> ended = false;
  std::jthread thread;
};

// Returns whether it had to. One that `worlds create` has made, and that is still empty, is
// replaced, since a world's game never changes.
absl::StatusOr<bool> EnsureWorld(const Uplink& uplink) {
  RemoteStore& store = uplink.store;
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store.Describe());
  if (const WorldInfo* world = universe.FindWorld(uplink.world)) {
    if (world->origin.game == games::kLuanti) return false;
    WK_ASSIGN_OR_RETURN(const LogPage log, store.Log({.scope = {world->name}}));
    bool used =
        world->origin.is_of_save() || std::ranges::any_of(log.entries, &LogEntry::change_count);
    for (const ObjectKind kind : {ObjectKind::kColumn, ObjectKind::kWorldResource}) {
      WK_ASSIGN_OR_RETURN(const Listing listing, store.List({kind, world->name}));
      used =
          used || !listing.objects.empty() || !listing.gaps.empty() || !listing.next_page.empty();
    }
    if (used) return FailedPrecondition("world \"{}\" is not one of Luanti", world->name);
    WK_RETURN_IF_ERROR(At("an empty world of another game has that name",
                          store.DeleteWorld(world->name, uplink.holder, false).status()));
  }
  WorldInfo world{uplink.world};
  world.origin.game = games::kLuanti;
  WK_RETURN_IF_ERROR(store.CreateWorld(world, uplink.holder).status());
  return true;
}

}  // namespace

absl::Status RunBridge(RemoteStore& store, const BridgeOptions& options,
                       const std::stop_token& stop) {
  constexpr size_t kMostConnections = 32;
  constexpr std::chrono::minutes kReservation(1);
  const Uplink uplink{store, options.world, options.holder, options.log, stop};
  Seat seat;
  std::list<GameConnection> connections;  // the acceptor's, while that runs
  WK_ASSIGN_OR_RETURN(auto acceptor, Acceptor::Bind(options.listen));
  absl::StatusOr<bool> is_new;
  WK_RETURN_IF_ERROR(uplink.Persist([&] { return (is_new = EnsureWorld(uplink)).status(); }));
  WK_ASSIGN_OR_RETURN(auto claim, WorldClaim::Take(uplink, [] { return true; }));
  const auto exchange_reserved = [&seat](std::unique_ptr<WorldClaim> next) {
    const MutexLock lock(seat.mutex);
    return std::exchange(seat.reserved, std::move(next));
  };
  exchange_reserved(std::move(claim));
  const auto take = [&](int /*listener*/, int descriptor) {
    connections.remove_if([](const GameConnection& each) { return each.ended.load(); });
    GameConnection& connection = connections.emplace_back(descriptor);
    connection.thread = std::jthread([&] {
      {
        SeatedMap map(uplink, seat, connection.socket);
        ServeGame(connection.socket, options.password, map);
      }
      connection.socket.Shut();
      connection.ended = true;
    });
  };
  acceptor->Start(kMostConnections, take, options.log);
  options.started(acceptor->port(), *is_new);
  WaitOrStop(kReservation, stop);
  exchange_reserved(nullptr);
  while (!stop.stop_requested()) WaitOrStop(std::chrono::hours(1), stop);
  acceptor.reset();
  for (const GameConnection& connection : connections) connection.socket.Shut();
  return absl::OkStatus();
}

}  // namespace worldkeep::luanti
