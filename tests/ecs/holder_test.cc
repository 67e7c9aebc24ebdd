#include "worldkeep/ecs/holder.h"

#include "tests/support/checks.h"
#include "tests/support/random.h"

namespace worldkeep {
namespace {

using testing::ElementsAre;

struct Poison {
  int ticks = 10;
};

struct Route {
  int steps = 0;
};

BuilderCodec<Poison> PoisonCodec() {
  return BuilderCodec<Poison>().Version(1).Field("Ticks", &Poison::ticks, AtLeast(0), Alias{"t"});
}

class HolderTest : public testing::Test {
 protected:
  Holder<EntityStore> Read(const std::string& components) {
    return Holder<EntityStore>::Decode(schema.entities(), Wrap(components)).value();
  }
  static Document Wrap(const std::string& components) { return {{"Components", Json(components)}}; }

  Schema schema;
  ComponentType<EntityStore, Poison> poison =
      schema.entities().Register("Poison", PoisonCodec()).value();
};

template <class H, class Type>
constexpr bool kCanPut = requires(H holder, Type type) { holder.Put(type); };
static_assert(kCanPut<Holder<EntityStore>, ComponentType<EntityStore, Poison>>);
static_assert(!kCanPut<Holder<ChunkStore>, ComponentType<EntityStore, Poison>>);

TEST_F(HolderTest, AComponentHasOneDefinition) {
  Registry<EntityStore>& registry = schema.entities();
  EXPECT_FAILS(registry.RegisterTransient<Route>("Poison"), Code::kAlreadyExists,
               "already registered");
  EXPECT_FAILS(registry.Register("Venom", PoisonCodec()), Code::kAlreadyExists, "as Poison");
  EXPECT_FAILS(registry.RegisterTransient<Route>("path"), Code::kInvalidArgument, "uppercase");
  EXPECT_FAILS(registry.Register("Route", BuilderCodec<Route>().Field("steps", &Route::steps)),
               Code::kInvalidArgument, "component Route: \"steps\"");
}

TEST_F(HolderTest, KeepsTheOrderOfComponentsAndSavesNoTransientOne) {
  auto holder = Read(R"({"Poison": {"Version": 1, "Ticks": 1}, "mod": 5})");
  holder.Put(schema.entities().RegisterTransient<Route>("Route").value(), {3});
  holder.Put(poison, {2});
  EXPECT_THAT(holder.Names(), ElementsAre("Poison", "mod", "Route"));
  EXPECT_EQ(holder.Encode(), Wrap(R"({"Poison": {"Version": 1, "Ticks": 2}, "mod": 5})"));
  EXPECT_TRUE(holder.Remove("Poison"));
  EXPECT_EQ(holder.Get<Poison>(), nullptr);
  EXPECT_EQ(holder.Ensure(poison)->ticks, 10);
}

TEST_F(HolderTest, ACopyIsIndependent) {
  auto holder = Read(R"({"Poison": {}})");
  const auto clone = holder;
  holder.Get<Poison>()->ticks = 1;
  EXPECT_EQ(clone.Get<Poison>()->ticks, 10);
}

TEST_F(HolderTest, InvalidOrNewerDataIsKeptAndNeverLive) {
  const std::string stored = R"({"Transform": {"Position": {"X": "east"}},
                                 "Poison": {"Version": 2, "Ticks": 1}, "Unknown": {}})";
  auto holder = Read(stored);
  EXPECT_EQ(holder.Get<Transform>(), nullptr);
  const auto kept = holder.Kept();
  ASSERT_EQ(kept.size(), 3);
  EXPECT_EQ(kept[0]->problem.message(), "Components.Transform.Position.X: expected a number");
  EXPECT_FAILS(kept[1]->problem, Code::kUnimplemented, "Components.Poison: has version 2");
  ASSERT_OK(kept[2]->problem);
  EXPECT_EQ(holder.Put(poison), nullptr);
  EXPECT_EQ(holder.Encode(), Wrap(stored));
  holder.Remove("Poison");
  EXPECT_NE(holder.Put(poison), nullptr);
}

TEST_F(HolderTest, AnAliasIsReadInAStructThatCarriesItsUnknownFields) {
  struct Bag {
    int size = 0;
    Document unknown;
  };
  ASSERT_OK(
      schema.entities().Register("Bag", BuilderCodec<Bag>()
                                            .Field("Size", &Bag::size, OmitDefault(), Alias{"Old"})
                                            .UnknownFields(&Bag::unknown)));
  EXPECT_EQ(Read(R"({"Bag": {"Old": 5}})").Get<Bag>()->size, 5);
}

TEST_F(HolderTest, AnEditKeepsUnknownFieldsAtAnyDepth) {
  auto holder = Read(R"({"Transform": {"Scale": 2, "Position": {"Y": 64, "W": 1, "X": 0.5}}})");
  holder.Get<Transform>()->position.x = 9;
  EXPECT_EQ(holder.Encode(),
            Wrap(R"({"Transform": {"Scale": 2, "Position": {"Y": 64, "W": 1, "X": 9.0}}})"));
}

TEST_F(HolderTest, HoldersInsideAComponentAreUpgradedOnce) {
  const auto column = [](const std::string& first, const std::string& second) {
    return Wrap(R"({"EntityChunk": {"Mod": 1, "Entities": [{"Components": {"Poison": )" + first +
                R"(}}, {"Components": {"Poison": )" + second + "}}]}}");
  };
  auto holder =
      Holder<ChunkStore>::Decode(schema.chunks(), column(R"({"t": 4})", R"({"t": -1})")).value();
  ++holder.Get<EntityChunk>()->entities[0].Get<Poison>()->ticks;
  EXPECT_EQ(holder.Encode(), column(R"({"Ticks": 5, "Version": 1})", R"({"t": -1})"));
}

TEST_F(HolderTest, AnyStoredHolderRoundTrips) {
  Random random;
  for (int i = 0; i < 1000; ++i) {
    Document components = random.AnyDocument();
    for (Field& field : components.fields()) {
      if (random.OneIn(2)) field.key = random.OneIn(2) ? "Transform" : "StoredRevision";
    }
    Document stored = random.AnyDocument(1);
    if (!random.OneIn(5)) stored.Append("Components", components);
    ASSERT_EQ(Holder<EntityStore>::Decode(schema.entities(), stored).value().Encode(), stored);
  }
  EXPECT_FAILS(Holder<EntityStore>::Decode(schema.entities(), Json(R"({"Components": []})")),
               Code::kInvalidArgument, "Components: expected a document");
}

}  // namespace
}  // namespace worldkeep
