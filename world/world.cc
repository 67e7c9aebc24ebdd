#include "worldkeep/chunks/world.h"

#include <algorithm>
#include <atomic>
#include <thread>

#include "chunks/names.h"
#include "util/backoff.h"
#include "util/errors.h"
#include "util/mutex.h"
#include "util/text.h"
#include "world/built_in_systems.h"
#include "world/loading/player_loader.h"
#include "world/sharing/neighbours.h"

namespace worldkeep {
namespace {

using Clock = std::chrono::steady_clock;

// A thread that has fallen further behind than this lets game time slip instead of catching up.
constexpr int kMaxLateTicks = 10;
constexpr std::chrono::microseconds kPollInterval{500};

absl::Status Closed() { return FailedPrecondition("the world is closed"); }

absl::Status CheckOptions(const WorldOptions& options) {
  WK_RETURN_IF_ERROR(CheckName("group", options.group));
  WK_RETURN_IF_ERROR(At("ticks_per_second", InRange(1, 10'000)(options.ticks_per_second)));
  WK_RETURN_IF_ERROR(At("generator_threads", InRange(1, 256)(options.generator_threads)));
  WK_RETURN_IF_ERROR(At("lease_time", CheckLeaseTime(options.lease_time)));
  WK_RETURN_IF_ERROR(At("share_interval", InRange(1, 60'000)(options.share_interval.count())));
  return At("view_radius", InRange(0, kMaxViewRadius)(options.view_radius));
}

absl::Status CheckArea(Area area) {
  const auto fits = [](int64_t least, int64_t most) {
    return least <= most && most - least <= 2 * kMaxViewRadius;
  };
  if (fits(area.min.x, area.max.x) && fits(area.min.z, area.max.z)) return absl::OkStatus();
  return Invalid("an area has from 1 to {} columns a side", 2 * kMaxViewRadius + 1);
}

// The world whose thread this is, while it is at work.
thread_local const void* current_world = nullptr;

// The tasks that wait for a world's thread. Threads may share it.
class TaskQueue final : public Executor {
 public:
  using Task = std::function<void()>;

  // Returns false, and drops the task, once the queue is closed.
  bool Post(Task task) {
    const MutexLock lock(mutex_);
    if (!closed_) tasks_.push_back(std::move(task));
    return !closed_;
  }
  void Execute(Task task) override { Post(std::move(task)); }

  std::vector<Task> Take() {
    const MutexLock lock(mutex_);
    return std::exchange(tasks_, {});
  }

  // Those already posted can still be taken.
  void Close() {
    const MutexLock lock(mutex_);
    closed_ = true;
  }

 private:
  Mutex mutex_;
  std::vector<Task> tasks_ ABSL_GUARDED_BY(mutex_);
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace

class World::Impl {
 public:
  Impl(WorldStorage& storage, const std::string& name, Heights heights, WorldOptions given)
      : options(std::move(given)),
        tracker(storage.schema(), name, heights, options),
        schedule(tracker.entities(), tracker.chunks()),
        lease(std::make_unique<LeaseClient>(
            storage.records(), LeaseRequest{storage.author(), options.lease_time, true})),
        replicas(storage, tracker),
        columns(*lease, tracker, replicas),
        players(*lease, tracker, columns),
        resources(storage, *lease, tracker),
        departures(tracker),
        mailboxes(storage, tracker, columns),
        autosave(*lease, *storage.records(), tracker, columns, departures, tasks),
        neighbours(*lease, *storage.records(), tracker,
                   {replicas, columns, resources, mailboxes, autosave}),
        // Rounded up, so that a whole second of ticks is never short of a second.
        period_((Duration(std::chrono::seconds(1)) - Duration(1)) / options.ticks_per_second +
                Duration(1)) {
    AddBuiltInSystems(schedule, tracker.entities(), tracker.types());
  }

  // Whether this thread may work for the world now.
  absl::Status CheckIdle() {
    if (current_world == this)
      return FailedPrecondition("a system or a task cannot wait for its own world");
    if (running_) return FailedPrecondition("the world has its own thread");
    if (tracker.entities().any().locked() || tracker.chunks().any().locked()) {
      return FailedPrecondition("a loop over a store cannot wait for its world");
    }
    return closed_ ? Closed() : absl::OkStatus();
  }

  absl::Status StartSchedule() {
    WK_RETURN_IF_ERROR(CheckIdle());
    return schedule.started() ? absl::OkStatus() : schedule.Start(options.fixed_step);
  }

  void StartThread() {
    running_ = true;
    thread_ = std::jthread([this](const std::stop_token& stop) { Loop(stop); });
  }

  absl::Status Tick() {
    const Working working(this);
    RunTasks();
    absl::Status status = schedule.Run(period_);
    tracker.SetTime(tracker.now() + period_);
    BetweenTicks();
    tracker.recorder().EndTick();
    return status;
  }

  absl::Status WorkUntil(const std::function<bool()>& done) {
    if (current_world != this && (running_ || done())) return absl::OkStatus();
    WK_RETURN_IF_ERROR(CheckIdle());
    const Working working(this);
    RunUntil(done);
    return absl::OkStatus();
  }

  absl::Status Close() {
    if (current_world == this) return CheckIdle();
    if (thread_.joinable()) {
      thread_.request_stop();
      thread_.join();
      running_ = false;
    }
    if (closed_) return absl::OkStatus();
    WK_RETURN_IF_ERROR(CheckIdle());
    const Working working(this);
    const Clock::time_point deadline = Clock::now() + options.close_timeout;
    autosave.TakeLoss().IgnoreError();  // already reported to the game
    RunTasks();
    schedule.Stop();
    mailboxes.Close();
    RunUntil([&] { return (!columns.visiting() && !departures.due()) || Clock::now() > deadline; });
    departures.Cancel(Closed());
    neighbours.Close();
    players.Close();
    resources.Close();
    columns.Close();
    autosave.BeginClosing();
    const auto all_saved = [&] {
      players.Close();  // a task may have added one
      if (Clock::now() > deadline) autosave.GiveUp();
      return tracker.objects().empty() && !autosave.busy() && tracker.units().Dirty().empty();
    };
    RunUntil(all_saved);
    tasks.Close();
    RunUntil(all_saved);  // for the last tasks
    closed_ = true;
    lease.reset();
    absl::Status status = autosave.TakeLoss();
    status.Update(tracker.placement().CheckAllHosted());
    return status;
  }

  // Runs `task` with a promise on the world's thread.
  template <class T, class Task>
  Future<T> Ask(Task task) {
    const auto promise = std::make_shared<detail::FutureState<T>>();
    if (!tasks.Post([promise, task = std::move(task)]() mutable { task(promise); })) {
      promise->Complete(Closed());
    }
    return Future<T>(promise);
  }

  std::optional<detail::AnyRef> RefOf(const TransferParty& side) const {
    return side.resource_ != nullptr ? resources.RefOf(*side.resource_) : side.ref_;
  }

  bool closed() const { return closed_; }

  struct Waiter {
    Area area;
    DonePromise promise;
  };

  const WorldOptions options;
  TaskQueue tasks;
  ObjectTracker tracker;
  Schedule schedule;
  std::unique_ptr<LeaseClient> lease;  // until the world is closed
  ColumnReplicas replicas;
  ColumnLoader columns;
  PlayerLoader players;
  ResourceLoader resources;
  Departures departures;
  Mailboxes mailboxes;
  Autosave autosave;
  Neighbours neighbours;
  std::vector<std::pair<std::weak_ptr<const Area>, Area>> tickets;
  std::vector<Waiter> waiters;

 private:
  class Working {
   public:
    explicit Working(const Impl* world) : outer_(std::exchange(current_world, world)) {}
    ~Working() { current_world = outer_; }

   private:
    const void* outer_;
  };

  void Loop(const std::stop_token& stop) {
    absl::Status last;
    for (Clock::time_point next = Clock::now(); !stop.stop_requested();) {
      const absl::Status status = Tick();
      if (std::exchange(last, status) != status && !status.ok()) options.on_problem(status);
      next = std::max(next + period_, Clock::now() - kMaxLateTicks * period_);
      WaitOrStop(next - Clock::now(), stop);
    }
  }

  void RunTasks() {
    tracker.PlayBack();
    for (const TaskQueue::Task& task : tasks.Take()) {
      task();
      tracker.PlayBack();
    }
  }

  // Returns whether the waiter has had its answer.
  bool Answer(const Waiter& waiter) const {
    absl::Status status;
    bool loading = false;
    waiter.area.ForEach([&](ColumnPos position) {
      if (loading) return;
      const std::optional<absl::Status> outcome = columns.OutcomeOf(position);
      loading = !outcome;
      if (outcome && !absl::IsNotFound(*outcome)) status.Update(*outcome);
    });
    if (loading) return false;
    CompleteAll({waiter.promise}, status);
    return true;
  }

  void TakeNotice(TrackedObject& object) {
    if (const absl::Status lost = object.notice->lost(); !lost.ok()) {
      if (!autosave.Lose(Address(object.address), lost)) tracker.objects().any_notice() = true;
      return;
    }
    const std::optional<std::string> by = object.notice->TakeAsked();
    const Address address = object.address;
    if (!by || (object.live && options.on_hand_over && !options.on_hand_over(address, *by))) return;
    autosave.SaveSoon();
    TrackedObject* still = tracker.objects().Find(address);  // the game may have removed it
    if (still == nullptr || !still->live) return;
    still->is_column() ? columns.HandOver(address.column) : tracker.Unload(*still);
  }

  void TakeNotices() {
    if (!tracker.objects().any_notice().exchange(false)) return;
    std::vector<Address> claimed;
    for (const TrackedObject* each : tracker.objects().All()) {
      if (each->notice) claimed.push_back(each->address);
    }
    for (const Address& address : claimed) {
      if (TrackedObject* object = tracker.objects().Find(address)) TakeNotice(*object);
    }
  }

  // All that happens between the systems of one tick and those of the next.
  void BetweenTicks() {
    RunTasks();
    autosave.Finish();
    TakeNotices();
    players.TakeArrivals();
    players.MoveViews();
    resources.Update();
    std::erase_if(tickets, [this](const auto& ticket) {
      const bool ended = ticket.first.expired();
      if (ended) columns.Release(ticket.second);
      return ended;
    });
    columns.TakeArrivals();
    for (const ColumnPos position : tracker.TakeEntered()) {
      autosave.NoteEntered();
      mailboxes.NoteEntered(position);
    }
    neighbours.Receive();
    mailboxes.Update(schedule.started());
    tracker.PlayBackAndSync();
    for (const ColumnPos position : tracker.placement().TakeWanted()) columns.Visit(position);
    columns.Unload(tracker.now());
    columns.StartLoads();
    tracker.PlayBack();
    if (columns.needs_saving()) autosave.SaveSoon();
    if (!columns.visiting() || tracker.placement().CheckAllHosted().ok()) autosave.Begin();
    neighbours.Call();
    std::erase_if(waiters, [this](const Waiter& waiter) { return Answer(waiter); });
  }

  void RunUntil(const std::function<bool()>& done) {
    for (BetweenTicks(); !done(); BetweenTicks()) {
      if (!autosave.WaitForBatch(10 * kPollInterval)) std::this_thread::sleep_for(kPollInterval);
    }
  }

  const Duration period_;
  std::atomic<bool> running_ = false;
  bool closed_ = false;
  std::jthread thread_;
};

absl::StatusOr<std::unique_ptr<World>> World::Open(WorldStorage& storage, const std::string& name,
                                                   WorldOptions options) {
  WK_RETURN_IF_ERROR(CheckOptions(options));
  if (!options.on_problem) options.on_problem = PrintProblem;
  WK_ASSIGN_OR_RETURN(const std::vector<std::string> names, storage.ListWorlds().Get());
  if (std::ranges::find(names, name) == names.end()) {
    if (!options.generator) {
      return FailedPrecondition("there is no world \"{}\", and no generator for one",
                                Printable(name));
    }
    const absl::Status created = storage.CreateWorld(name).Get().status();
    if (!absl::IsAlreadyExists(created)) WK_RETURN_IF_ERROR(created);
  }
  WK_ASSIGN_OR_RETURN(const Heights heights, storage.HeightsOf(name).Get());
  std::unique_ptr<World> world(
      new World(std::make_unique<Impl>(storage, name, heights, std::move(options))));
  Impl& impl = *world->impl_;
  WK_RETURN_IF_ERROR(impl.WorkUntil(
      [&impl] { return impl.neighbours.started() && impl.resources.FirstOutcome().has_value(); }));
  WK_RETURN_IF_ERROR(impl.resources.FirstOutcome().value_or(absl::OkStatus()));
  return world;
}

World::World(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}

// NOLINTNEXTLINE(bugprone-exception-escape): only a broken invariant throws, which ends the game.
World::~World() {
  if (const absl::Status status = Close(); !status.ok()) impl_->options.on_problem(status);
}

EntityStore& World::entities() { return impl_->tracker.entities(); }
ChunkStore& World::chunks() { return impl_->tracker.chunks(); }
RemoteEntities& World::remote() { return impl_->neighbours.remote(); }
const TickChanges& World::changes() { return impl_->tracker.recorder().last(); }
Schedule& World::schedule() { return impl_->schedule; }
const Schema& World::schema() const { return impl_->tracker.schema(); }

absl::Status World::Start() {
  WK_RETURN_IF_ERROR(impl_->StartSchedule());
  impl_->StartThread();
  return absl::OkStatus();
}

absl::Status World::Tick() {
  WK_RETURN_IF_ERROR(impl_->StartSchedule());
  return impl_->Tick();
}

void World::Execute(std::function<void()> task) { impl_->tasks.Execute(std::move(task)); }

absl::Status World::WorkUntil(const std::function<bool()>& done) { return impl_->WorkUntil(done); }

absl::Status World::Close() { return impl_->Close(); }

absl::StatusOr<Ticket> World::Hold(Area area) {
  WK_RETURN_IF_ERROR(CheckArea(area));
  Ticket ticket;
  ticket.area_ = std::make_shared<const Area>(area);
  // The task has a copy, so that a ticket is never released before it is held.
  const bool posted = impl_->tasks.Post([impl = impl_.get(), held = ticket.area_] {
    impl->columns.Hold(*held);
    impl->tickets.emplace_back(held, *held);
  });
  if (!posted) return Closed();
  return ticket;
}

Future<Done> World::WhenLoaded(Area area) {
  if (const absl::Status status = CheckArea(area); !status.ok()) return Future<Done>::Ready(status);
  return impl_->Ask<Done>([impl = impl_.get(), area](const auto& promise) {
    impl->waiters.push_back({area, promise});
  });
}

Future<Ref<EntityStore>> World::AddPlayer(Uuid uuid, Holder<EntityStore> first_time,
                                          std::optional<Duration> patience) {
  return impl_->Ask<Ref<EntityStore>>(
      [impl = impl_.get(), uuid, patience,
       first_time = std::move(first_time)](const auto& promise) mutable {
        impl->players.Add(uuid, std::move(first_time), patience, promise);
      });
}

const void* World::FindResource(const detail::ComponentDefinition& type) const {
  return impl_->tracker.resources().any().Find(impl_->resources.RefOf(type), type.id);
}

void* World::EditResource(const detail::ComponentDefinition& type) {
  if (!impl_->resources.Owns(type)) return nullptr;
  detail::AnyStore& store = impl_->tracker.resources().any();
  store.MarkChanged(impl_->resources.RefOf(type), type);
  return store.Find(impl_->resources.RefOf(type), type.id);
}

Future<Done> World::AcquireResource(const detail::ComponentDefinition& type) {
  return impl_->resources.Acquire(type);
}

Future<Done> World::SendMessage(ColumnPos to, const detail::ComponentDefinition& type,
                                const void* message, TransferParty with) {
  if (impl_->closed()) return Future<Done>::Ready(Closed());
  return impl_->mailboxes.Send(to, type, message, impl_->RefOf(with));
}

void World::HandleMessages(const detail::ComponentDefinition& type,
                           std::function<void(ColumnPos, const void*)> handle) {
  impl_->mailboxes.Handle(type, std::move(handle));
}

Future<Done> World::Request(CellEdit edit, TransferParty with) {
  if (impl_->closed()) return Future<Done>::Ready(Closed());
  return impl_->mailboxes.Request({std::move(edit)}, impl_->RefOf(with));
}

Future<Done> World::MoveEntity(Ref<EntityStore> ref, std::string world, const Transform& to) {
  if (impl_->closed()) return Future<Done>::Ready(Closed());
  return impl_->departures.Move(ref, std::move(world), to);
}

absl::Status World::DeclareTransfer(TransferParty from, TransferParty to) {
  ObjectTracker& tracker = impl_->tracker;
  WK_ASSIGN_OR_RETURN(const auto a, tracker.SideOf(impl_->RefOf(from).value_or(detail::AnyRef())));
  WK_ASSIGN_OR_RETURN(const auto b, tracker.SideOf(impl_->RefOf(to).value_or(detail::AnyRef())));
  tracker.DeclareTransfer(a, b);
  return absl::OkStatus();
}

Future<Done> World::Save() {
  return impl_->Ask<Done>(
      [impl = impl_.get()](const auto& promise) { impl->autosave.Request(promise); });
}

absl::StatusOr<Holder<ChunkStore>> World::CopyColumn(ColumnPos position) {
  const TrackedObject* column = impl_->tracker.objects().Find(position);
  if (column == nullptr || !column->live) {
    return Unavailable("column {},{} is not loaded", position.x, position.z);
  }
  return impl_->tracker.CopyColumn(*column);
}

WorldStats World::stats() const {
  WorldStats stats{.bytes = impl_->tracker.objects().bytes(),
                   .autosave_pause = impl_->autosave.pause()};
  for (const TrackedObject* each : impl_->tracker.objects().All()) {
    if (each->live && !each->address.is_resource())
      ++(each->is_player() ? stats.players : stats.columns);
    if (each->unsaved()) ++stats.unsaved;
  }
  return stats;
}

}  // namespace worldkeep
