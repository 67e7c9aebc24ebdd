// All that follows from a component's definition: loading, prefabs, replication, the reference page
// and the conformance check.
#include "tests/ecs/game.h"
#include "worldkeep/codecs/vocabulary.h"
#include "worldkeep/ecs/conformance.h"
#include "worldkeep/ecs/prefabs.h"
#include "worldkeep/ecs/reference_page.h"
#include "worldkeep/ecs/replication.h"

namespace worldkeep {
namespace {

using testing::HasSubstr;
using testing::Not;

struct Item {
  std::string name;
  int price = 0;

  static Codec<Item> MakeCodec() {
    return BuilderCodec<Item>()
        .Field("Name", &Item::name, Replicated{Audience::kEveryone})
        .Field("Price", &Item::price, Replicated{Audience::kOwner});
  }
};

struct Shop {
  std::vector<Item> items;
  double reach = 2.5;
  Color sign;
  int seed = 0;
  int visitors = 0;
};

class Definitions : public testing::Test, protected Game {
 protected:
  ComponentType<Game, Shop> shop =
      *registry.Register("Shop",
                         BuilderCodec<Shop>()
                             .Version(2)
                             .Field("Items", &Shop::items, Replicated{Audience::kEveryone})
                             .Field("Reach", &Shop::reach, InRange(1.0, 8.0), Unit{"blocks"},
                                    Alias{"range"}, Description{"How far | near."})
                             .Field("Sign", &Shop::sign, Replicated{Audience::kOwner})
                             .Field("Seed", &Shop::seed, Hidden())
                             .Field("Visitors", &Shop::visitors, Transient()),
                         {.description = "Sells.", .former_names = {"Stall"}});
  Prefabs<Game> prefabs{registry};
};

TEST_F(Definitions, ARenamedComponentWithARenamedFieldLoadsAndIsSavedUnderItsNewNames) {
  const Holder<Game> holder = Stored(R"({"Stall": {"Version": 2, "range": 4.0}, "Frozen": {}})");
  EXPECT_EQ(holder.Get(shop)->reach, 4);
  EXPECT_EQ(ComponentsOf(holder), Json(R"({"Shop": {"Version": 2, "Reach": 4.0}, "Frozen": {}})"));
  EXPECT_FAILS(registry.RegisterTransient<int>("Stall"), Code::kAlreadyExists,
               "former name of Shop");
}

TEST_F(Definitions, InvalidDataNeverBecomesLiveAndIsKeptUnderTheNameItHad) {
  for (const char* stored : {R"({"Stall": {"Reach": 99.0}})", R"({"Shop": {"Reach": NaN}})",
                             R"({"Shop": {"Version": 3}})"}) {
    const Holder<Game> holder = Stored(stored);
    EXPECT_EQ(holder.Get(shop), nullptr) << stored;
    EXPECT_FALSE(holder.Kept().at(0)->problem.ok());
    EXPECT_EQ(ComponentsOf(holder), Json(stored));
  }
}

TEST_F(Definitions, ARetiredComponentStaysAsAMigration) {
  ASSERT_OK(registry.Retire("Hearts", [](const Value& hearts, Document& components) {
    components.Set("Health", Document{{"Points", 0}});
    if (hearts.As<int32_t>() == nullptr) return absl::InvalidArgumentError("not a count");
    components.Set("Health", Document{{"Points", *hearts.As<int32_t>() * 2}});
    return absl::OkStatus();
  }));
  EXPECT_EQ(ComponentsOf(Stored(R"({"Hearts": 4})")), Json(R"({"Health": {"Points": 8}})"));
  const Holder<Game> odd = Stored(R"({"Hearts": "many"})");
  EXPECT_EQ(ComponentsOf(odd), Json(R"({"Hearts": "many"})"));
  EXPECT_FAILS(odd.Kept().at(0)->problem, Code::kInvalidArgument, "not a count");
  EXPECT_FAILS(registry.RegisterTransient<int>("Hearts"), Code::kAlreadyExists, "is retired");
}

TEST_F(Definitions, ComponentsDefinedByDataWorkLikeAnyOther) {
  ASSERT_OK_AND_ASSIGN(const auto mana, registry.RegisterJson(R"({"Name": "Mana", "Version": 1,
      "Fields": [{"Key": "Amount", "Type": "Integer", "Default": 5, "Max": 9,
                  "Replicated": "Owner"}]})"));
  ASSERT_OK_AND_ASSIGN(const auto rage, registry.RegisterJson(R"({"Name": "Rage"})"));
  const Ref<Game> ref = store.Spawn(mana(), rage());
  DataComponent& live = *store.Edit(ref, mana);
  EXPECT_FAILS(live.Set("Amount", 10), Code::kInvalidArgument, "must be at most 9");
  EXPECT_FALSE(live.Set("Amonut", 1).ok());
  EXPECT_EQ(*live.Get<int32_t>("Amount"), 5);
  ASSERT_OK(live.Set("Amount", 7));
  EXPECT_EQ(ComponentsOf(*store.Copy(ref)),
            Json(R"({"Mana": {"Version": 1, "Amount": 7}, "Rage": {}})"));
  EXPECT_EQ(Replicate(store, ref, Audience::kOwner), Json(R"({"Mana": {"Amount": 7}})"));
  EXPECT_EQ(Stored(R"({"Mana": {"Amount": 10}})").Get(mana), nullptr);
  EXPECT_EQ(*Stored(R"({"Mana": {}})").Get(mana)->Get<int32_t>("Amount"), 5);
  ASSERT_OK(CheckConformance(registry));
}

TEST_F(Definitions, ReplicationSendsOnlyFieldsDeclaredForTheAudience) {
  const Holder<Game> holder = Stored(R"({"Mod": {"Secret": 1}, "Health": {}, "Shop": {
      "Items": [{"Name": "Axe", "Price": 3, "Cost": 1}], "Seed": 7, "Sign": "#010203", "X": 1}})");
  EXPECT_EQ(Replicate(holder, Audience::kEveryone),
            Json(R"({"Shop": {"Items": [{"Name": "Axe"}]}})"));
  EXPECT_EQ(Replicate(holder, Audience::kOwner),
            Json(R"({"Shop": {"Items": [{"Name": "Axe", "Price": 3}], "Sign": "#010203"}})"));
  EXPECT_EQ(Replicate(holder, Audience::kNobody), Document());
}

TEST_F(Definitions, PrefabsExtendOneAnother) {
  ASSERT_OK(
      prefabs.Add("Trader", R"({"Components": {"Shop": {"Reach": 3, "Seed": 1}, "Frozen": {}}})"));
  ASSERT_OK(prefabs.Add("Pedlar", R"({"Extends": "Trader",
      "Components": {"Shop": {"Seed": 2}, "Frozen": null, "Health": {}}})"));
  ASSERT_OK_AND_ASSIGN(Holder<Game> pedlar, prefabs.Make("Pedlar"));
  EXPECT_THAT(pedlar.Names(), testing::ElementsAre("Shop", "Health"));
  EXPECT_EQ(pedlar.Get(shop)->reach, 3);
  EXPECT_EQ(std::exchange(pedlar.Get(shop)->seed, 9), 2);
  EXPECT_EQ(prefabs.Make("Pedlar")->Get(shop)->seed, 2);
}

TEST_F(Definitions, AMistakeInAPrefabIsNamed) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"({"Helth": {}})", "Components.Helth: is not a saved component"},
      {R"({"Shop": {"Items": [{"Nmae": ""}]}})", "Components.Shop.Items[0].Nmae: is not a saved"},
      {R"({"Shop": {"Reach": 0}})", "Components.Shop.Reach: must be at least 1"}};
  for (const auto& [components, cause] : cases) {
    EXPECT_FAILS(prefabs.Add("P", R"({"Components": )" + components + "}"), Code::kInvalidArgument,
                 "prefab \"P\": " + cause);
  }
  EXPECT_FAILS(prefabs.Add("P", R"({"Extends": "P"})"), Code::kNotFound, "no prefab \"P\"");
  EXPECT_FAILS(prefabs.Make("P"), Code::kNotFound, "no prefab \"P\"");
}

TEST_F(Definitions, TheReferencePageShowsAllButHiddenFields) {
  const std::string page = ReferencePage(registry);
  EXPECT_THAT(page, HasSubstr("### Shop\n\nSells. Version 2. Formerly Stall.\n"));
  EXPECT_THAT(page, HasSubstr("| Reach | number | 2.5 | How far \\| near. In blocks. At least 1. "
                              "At most 8. Formerly range. |\n"));
  EXPECT_THAT(page, HasSubstr("].Price | integer | 0 | Sent to the owner. |\n"));
  EXPECT_THAT(page, HasSubstr("| Visitors | integer | 0 | Not saved. |\n"));
  EXPECT_THAT(page, Not(HasSubstr("Seed")));
}

TEST_F(Definitions, ConformanceNamesEachFieldOfABrokenComponent) {
  ASSERT_OK(CheckConformance(registry));
  struct Broken {
    int sound = 0;
    int width = 0;
    int forgotten = 0;
    double rounded = 0;
  };
  const auto reads_nothing = ConvertedCodec<int>(
      DefaultCodec<int>(), [](int) { return 0; }, [](int) -> absl::StatusOr<int> { return 0; });
  const auto drifts = ConvertedCodec<double>(
      DefaultCodec<double>(), [](double each) { return each; },
      [](double each) -> absl::StatusOr<double> { return each * 2; });
  ASSERT_OK(registry.Register("Broken", BuilderCodec<Broken>()
                                            .Field("Sound", &Broken::sound)
                                            .Field("Width", &Broken::width)
                                            .Field("Height", &Broken::width)
                                            .Field("Forgotten", &Broken::forgotten, reads_nothing)
                                            .Field("Rounded", &Broken::rounded, drifts)));
  EXPECT_EQ(CheckConformance(registry).message(),
            "Broken.Width: its value does not survive a round trip\n"
            "Broken.Height: changing it also changes Broken.Width\n"
            "Broken.Forgotten: its value does not survive a round trip\n"
            "Broken.Rounded: its value does not survive a round trip");
}

TEST_F(Definitions, ConformanceAsksForASampleWhereItCannotMakeOneUp) {
  struct Site {
    std::string address = "https://a";
  };
  const auto secure = [](const std::string& text) {
    return text.starts_with("https://") ? absl::OkStatus() : absl::InvalidArgumentError("insecure");
  };
  ASSERT_OK_AND_ASSIGN(
      const auto site,
      registry.Register("Site", BuilderCodec<Site>().Field("Address", &Site::address, secure)));
  EXPECT_FAILS(CheckConformance(registry), Code::kFailedPrecondition, "Site.Address: no value");
  ASSERT_OK(CheckConformance(registry, {Holder(site({"https://b"}))}));
}

}  // namespace
}  // namespace worldkeep
