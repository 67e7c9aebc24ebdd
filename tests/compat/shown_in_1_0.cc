// Uses each C++ name that the manual of 1.0.0 shows outside its programs, as a game of that release
// would. The test is that it compiles, so never change it to suit the headers.
#include <worldkeep/chunks/cell.h>
#include <worldkeep/chunks/lease.h>
#include <worldkeep/chunks/world.h>
#include <worldkeep/client/connect.h>
#include <worldkeep/codecs/bson.h>
#include <worldkeep/codecs/capnp.h>
#include <worldkeep/codecs/json.h>
#include <worldkeep/ecs/change_entities.h>
#include <worldkeep/ecs/conformance.h>
#include <worldkeep/ecs/prefabs.h>
#include <worldkeep/ecs/reference_page.h>
#include <worldkeep/ecs/replication.h>
#include <worldkeep/storage/open.h>

namespace worldkeep::shown_in_1_0 {

// Takes what a game would go on to use.
template <class... T>
void Use(const T&... /*values*/) {}

enum class Mood { kCalm };

struct Nested {
  int number = 0;

  static Codec<Nested> MakeCodec() {
    return BuilderCodec<Nested>().Field("Number", &Nested::number).Build();
  }
};

struct Everything {
  int number = 0;
  double real = 0;
  std::string text;
  Bytes bytes;
  Uuid uuid;
  Document document;
  std::vector<Nested> list;
  std::map<std::string, int> map;
  std::optional<int> optional;
  Mood mood = Mood::kCalm;
  Vector3 vector;
  Rotation rotation;
  Color color;
  Duration duration{};
  EntityReference entity;
  Document unknown;
};

using EverythingType = ComponentType<EntityStore, Everything>;

EverythingType Declare(Schema& schema) {
  using T = Everything;
  const auto codec =
      BuilderCodec<T>()
          .Field("Number", &T::number, Required(), AtLeast(0), AtMost(9), Alias{"OldKey"})
          .Field("Real", &T::real, InRange(0.0, 1.0), Description{"a"}, Unit{"blocks"}, Hidden())
          .Field("Text", &T::text, NotEmpty(), MaxSize(9), Replicated{Audience::kOwner})
          .Field("Bytes", &T::bytes, Transient())
          .Field("Uuid", &T::uuid, OmitDefault(), Replicated{Audience::kEveryone})
          .Field("Document", &T::document)
          .Field("List", &T::list)
          .Field("Map", &T::map)
          .Field("Optional", &T::optional)
          .Field("Mood", &T::mood, EnumOf<Mood>({{Mood::kCalm, "Calm"}}))
          .Field("Vector", &T::vector)
          .Field("Rotation", &T::rotation)
          .Field("Color", &T::color)
          .Field("Duration", &T::duration)
          .Field("Entity", &T::entity)
          .UnknownFields(&T::unknown)
          .Validate([](const T&) { return absl::OkStatus(); })
          .Version(2)
          .Upgrade(1, [](Document&) { return absl::OkStatus(); });
  auto& registry = schema.entities();
  Holder<EntityStore> holder;
  Use(holder.Ensure(registry.RegisterJson("{}").value())->Set("Amount", 1), holder.Kept(),
      registry.Retire("Old", [](const Value&, Document&) { return absl::OkStatus(); }),
      Replicate(holder, Audience::kOwner), ReferencePage(registry), CheckConformance(registry),
      Prefabs(registry).Make("name"), FromJson(*ToJson({})), FromBson(*ToBson({})),
      FromCapnp(*ToCapnp({})));
  schema.set_opaque([](std::string_view) { return true; });
  return registry.Register("Everything", codec, {.former_names = {"Old"}}).value();
}

void LoadAndSave(const Schema& schema, Executor& executor) {
  const ConnectOptions options{.publish_as = std::nullopt};
  const auto storage = Connect("", schema, options).value();
  Use(Open("", schema, {.publish_as = "game"}));
  const Revision as_of = storage->Resolve("1h").Get().value();
  const Holder<ChunkStore> column = storage->LoadColumn("w", {0, 0}, as_of).Get().value();
  Use(column.Get<ChunkColumn>()->sections, column.Get<BlockChunk>()->heights,
      column.Get<EnvironmentChunk>(), column.Get<BlockComponentChunk>(), column.Get<EntityChunk>(),
      column.Get<BlockSection>(), column.Get<FluidSection>(), column.Get<BlockPhysics>(),
      ReadCell(schema.NewColumn(), {0, 0, 0}), IndexBlockInColumn(0, 0, 0));
  auto player = storage->LoadPlayer(Uuid(), "group", as_of);
  player.Cancel();
  player.Then(executor, [](const absl::StatusOr<Holder<EntityStore>>& loaded) {
    Use(loaded->Get<Transform>(), loaded->Get<UuidComponent>(), loaded->Get<Decay>(),
        loaded->Get<Parent>(), loaded->Get<Unsaved>());
  });
  const std::unique_ptr<Lease> lease = storage->OpenLease();
  Use(storage->ForkWorld("w", "fork"), lease->ForkWorld("w", "fork"), storage->Upgrade(),
      lease->ClaimColumn("w", {0, 0}, {ClaimMode::kWait}), lease->ClaimPlayer(Uuid()),
      lease->ClaimWorld("w"), lease->Commit({}),
      storage->WatchViews("w", [](const absl::StatusOr<ViewUpdate>&) {}),
      storage->WatchTicking({"w"}, [](const absl::StatusOr<TickingUpdate>&) {}));
}

class Mod : public Plugin {
  PluginManifest manifest() const override { return {"Mod", {"Other"}}; }
  absl::Status Setup(Schema& /*schema*/) override { return absl::OkStatus(); }
  absl::Status Start(World& /*world*/) override { return absl::OkStatus(); }
};

void UseStores(World& world, EverythingType type) {
  EntityStore& entities = world.entities();
  const Ref<EntityStore> ref = entities.AddEntity({}, AddReason::kLoad);
  const auto& types = world.schema().types();
  Use(entities.Spawn(type()), entities.Copy(ref), entities.Get(ref, type), entities.Edit(ref, type),
      entities.Put(ref, type, {}), entities.Remove(ref, type), entities.FindByUuid(Uuid()),
      entities.FindByNetworkId(1), entities.InColumn({0, 0}), entities.InRange({}, 1),
      entities.Resolve(entities.ReferenceTo(ref)),
      entities.RemoveEntity(ref, RemoveReason::kRemove), EmitChange(entities, ref, type()),
      world.DeclareTransfer(ref, ref));
  DrainChanges(entities, type, [](const auto&, const Everything&) {});
  auto view = entities.Select(Mutable(type), types.transform).Where(types.decay && !types.parent);
  view.ForEach([](Everything&, const Transform&) {});
  view.ForEachSpan([](auto, std::span<Everything>, std::span<const Transform>) {});
  entities.AddRefSystem({});
  entities.AddRefChangeSystem(type, {});
  CommandBuffer<EntityStore> commands = entities.commands();
  commands.RemoveEntity(ref, RemoveReason::kRemove);

  ChunkStore& chunks = world.chunks();
  Use(chunks.GetBlock({}), chunks.SetBlock({}, "Rock"), chunks.SetFluid({}, {}),
      chunks.SetTicking({}, true), chunks.AddBlockEntity({}, {}), chunks.ReadOnlyColumn({}),
      chunks.ForEachTicking([](BlockPos) { return BlockTickStrategy::kContinue; }));
}

void Run(WorldStorage& storage, EverythingType type) {
  const WorldOptions options{.may_claim = [](ColumnPos) { return true; },
                             .memory_budget = 1 << 30,
                             .autosave_interval = std::chrono::seconds(1),
                             .close_timeout = std::chrono::seconds(1),
                             .on_refusal = [](const Refusal&) { return RefusalAction::kKeep; },
                             .on_hand_over = [](const Address&, const auto&) { return true; },
                             .on_problem = [](const auto&) {}};
  const auto world = World::Open(storage, "w", options).value();
  System& system = world->schedule().Add("Name", [](const Step&) {});
  for (const Phase phase :
       {Phase::kPreUpdate, Phase::kFixedUpdate, Phase::kUpdate, Phase::kLateUpdate})
    system.In(phase);
  system.Before("A").After("B").Order(1).Every(2).Owns(type).Writes(type);
  system.InModes({Mode::kPlay, Mode::kEdit, Mode::kPreview}).OnStart([] {}).OnStop([] {});
  const Ticket ticket = world->Hold({}).value();
  Use(ticket, Mod(), world->Start());
}

}  // namespace worldkeep::shown_in_1_0
