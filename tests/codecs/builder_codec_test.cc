#include "worldkeep/codecs/builder_codec.h"

#include "tests/support/checks.h"
#include "tests/support/random.h"

namespace worldkeep {
namespace {

enum class Mood { kCalm, kAngry };

struct Item {
  std::string id;
  uint8_t quantity = 1;

  static Codec<Item> MakeCodec() {
    return BuilderCodec<Item>()
        .Field("Id", &Item::id, Required(), NotEmpty())
        .Field("Quantity", &Item::quantity, InRange(1, 100));
  }
  friend bool operator==(const Item&, const Item&) = default;
};

struct Trader {
  float speed = 5;
  int64_t coins = 0;
  bool awake = true;
  Mood mood = Mood::kCalm;
  std::optional<Uuid> owner;
  std::optional<int> limit = 3;
  std::vector<Item> stock;
  std::map<std::string, double> prices;
  int cache = 7;

  friend bool operator==(const Trader&, const Trader&) = default;
};

Codec<Trader> TraderCodec() {
  return BuilderCodec<Trader>()
      .Field("Speed", &Trader::speed, AtLeast(0.1F), Alias{"pace"})
      .Field(KeyedCodec<int64_t>("Coins"), &Trader::coins)
      .Field("Awake", &Trader::awake, OmitDefault())
      .Field("Mood", &Trader::mood, EnumOf<Mood>({{Mood::kCalm, "Calm"}, {Mood::kAngry, "Angry"}}))
      .Field("Owner", &Trader::owner)
      .Field("Limit", &Trader::limit, AtMost(9))
      .Field("Stock", &Trader::stock, MaxSize(8))
      .Field("Prices", &Trader::prices)
      .Field("Cache", &Trader::cache, Transient());
}

Trader RandomTrader(Random& random) {
  Trader trader;
  if (random.OneIn(2)) trader.speed = static_cast<float>(random.Between(1, 999)) / 7;
  if (random.OneIn(2)) trader.coins = static_cast<int64_t>(random.Bits());
  trader.awake = random.OneIn(2);
  if (random.OneIn(2)) trader.mood = Mood::kAngry;
  if (random.OneIn(2)) trader.owner = Uuid{random.Bits(), random.Bits()};
  if (random.OneIn(2)) trader.limit.reset();
  for (int n = random.Between(0, 4); n > 0; --n) {
    trader.stock.push_back({"I" + random.Text(), static_cast<uint8_t>(random.Between(1, 3))});
    trader.prices[random.Text()] = n;
  }
  return trader;
}

// Decodes `stored`, changes it and encodes it over `stored`.
template <class T, class Change>
Value Resave(const Codec<T>& codec, const std::string& stored, const Change& change) {
  T object = codec.Decode(Json(stored)).value();
  change(object);
  return codec.Encode(object, Json(stored)).value();
}

TEST(BuilderCodec, RoundTripsRandomValuesAloneAndOverAnyOther) {
  Random random;
  const auto codec = TraderCodec();
  for (int i = 0; i < 2000; ++i) {
    const Trader trader = RandomTrader(random);
    ASSERT_EQ(codec.Decode(codec.Encode(trader)).value(), trader);
    Value other = codec.Encode(RandomTrader(random));
    std::vector<Field>& fields = other.As<Document>()->fields();
    fields[random.Bits() % fields.size()] = {"unknown", 1};
    const Value merged = codec.Encode(trader, other).value();
    ASSERT_EQ(codec.Decode(merged).value(), trader);
    ASSERT_NE(merged.As<Document>()->Find("unknown"), nullptr);
  }
}

TEST(BuilderCodec, WritesDeclaredFieldsInOrderAndTakesDefaultsFromTheConstructor) {
  EXPECT_EQ(TraderCodec().Encode({}), Json(R"({"Speed": 5.0, "Coins": {"$numberLong": "0"},
      "Mood": "Calm", "Limit": 3, "Stock": [], "Prices": {}})"));
  EXPECT_EQ(TraderCodec().Decode(Json(R"({"Cache": 99})")).value(), Trader());
}

TEST(BuilderCodec, ErrorsGiveThePathAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"({"Speed": "fast"})", "Speed: expected a number"},
      {R"({"Speed": 0})", "Speed: must be at least 0.1"},
      {R"({"Speed": NaN})", "Speed: must be at least 0.1"},
      {R"({"Speed": 1e300})", "Speed: 1e+300 is too large for a float"},
      {R"({"Coins": 1.5})", "Coins: expected a whole number"},
      {R"({"Mood": "Sad"})", "Mood: expected one of Calm, Angry"},
      {R"({"Owner": "me"})", "Owner: expected a UUID"},
      {R"({"Limit": 10})", "Limit: must be at most 9"},
      {R"({"Stock": [{"Id": "A"}, {}]})", "Stock[1].Id: is required"},
      {R"({"Stock": [{"Id": ""}]})", "Stock[0].Id: must not be empty"},
      {R"({"Stock": [{"Id": "A", "Quantity": 257}]})",
       "Stock[0].Quantity: 257 is outside 0 to 255"},
      {R"({"Prices": {"bread": []}})", "Prices.bread: expected a number"}};
  for (const auto& [json, message] : cases) {
    EXPECT_EQ(TraderCodec().Decode(Json(json)).status().message(), message);
  }
}

TEST(BuilderCodec, RefusesKeysThatAreLowercaseOrRepeated) {
  const auto with = [](const char* key, const char* alias) {
    return BuilderCodec<Item>()
        .Field("Id", &Item::id)
        .Field(key, &Item::quantity, Alias{alias})
        .Build();
  };
  ASSERT_OK(with("Count", "count").status());
  EXPECT_FAILS(with("count", "n").status(), Code::kInvalidArgument, "uppercase");
  EXPECT_FAILS(with("Id", "n").status(), Code::kInvalidArgument, "\"Id\" is declared twice");
  EXPECT_FAILS(with("Count", "Id").Decode(Document()), Code::kInvalidArgument, "declared twice");
  EXPECT_FAILS(ListOf(with("Version", "n")).status(), Code::kInvalidArgument, "set by Version()");
}

TEST(BuilderCodec, KeepsUnknownFieldsOrderAndUnchangedFormsInPlace) {
  EXPECT_EQ(Resave(TraderCodec(), R"({"mod": [1], "Mood": "Calm", "Extra": null, "Speed": 2})",
                   [](Trader& trader) {
                     trader.mood = Mood::kAngry;
                     trader.limit = 4;
                   }),
            Json(R"({"mod": [1], "Mood": "Angry", "Extra": null, "Speed": 2, "Limit": 4})"));
}

TEST(BuilderCodec, UnknownFieldsFollowTheirElementThroughAList) {
  const std::string stored = R"({"Stock": [{"Id": "Dirt", "Wet": true}, {"Id": "Axe", "Glow": 1},
                                           {"Id": "Arrow", "Tip": "Iron", "Quantity": 9}]})";
  EXPECT_EQ(Resave(TraderCodec(), stored,
                   [](Trader& trader) {
                     trader.stock = {{"Arrow", 8}, {"Axe", 1}};
                   }),
            Json(R"({"Stock": [{"Id": "Arrow", "Tip": "Iron", "Quantity": 8},
                               {"Id": "Axe", "Glow": 1}]})"));
}

TEST(BuilderCodec, AStructThatCarriesItsUnknownFieldsNeverGetsAnothers) {
  struct Stack {
    std::string id;
    Document unknown;
  };
  const Codec<Stack> stack =
      BuilderCodec<Stack>().Field("Id", &Stack::id).UnknownFields(&Stack::unknown);
  const Value stored = Array{Json(R"({"Id": "Axe", "Glow": 1})")};
  EXPECT_EQ(ListOf(stack).Decode(stored).value()[0].unknown, Json(R"({"Glow": 1})"));
  EXPECT_EQ(ListOf(stack).Encode({{"Dirt", {}}}, stored).value(), Array{Json(R"({"Id": "Dirt"})")});
}

TEST(BuilderCodec, ReadsAnAliasAndSavesTheNewKeyInItsPlace) {
  EXPECT_EQ(Resave(TraderCodec(), R"({"pace": 2.0, "Z": 1})", [](Trader& t) { t.speed += 1; }),
            Json(R"({"Speed": 3.0, "Z": 1})"));
}

Codec<Item> ItemVersion3() {
  return BuilderCodec<Item>()
      .Version(3)
      .Upgrade(2,
               [](Document& item) {
                 const auto* dozens = item.Get<int32_t>("Quantity");
                 if (dozens == nullptr) return absl::InvalidArgumentError("no quantity");
                 item.Set("Quantity", *dozens * 12);
                 return absl::OkStatus();
               })
      .Upgrade(0,
               [](Document& item) {
                 item.Rename("n", "Quantity");
                 return absl::OkStatus();
               })
      .Field("Quantity", &Item::quantity)
      .Validate([](const Item& item) { return AtMost(99)(item.quantity); });
}

TEST(BuilderCodec, RunsEachUpgradeStepFromTheStoredVersionOnce) {
  const auto codec = ItemVersion3();
  EXPECT_EQ(codec.Decode(Json(R"({"n": 2})"))->quantity, 24);
  EXPECT_EQ(codec.Decode(Json(R"({"Version": 2, "Quantity": 2})"))->quantity, 24);
  EXPECT_EQ(codec.Decode(Json(R"({"Version": 3, "Quantity": 2})"))->quantity, 2);
  EXPECT_EQ(
      Resave(MapOf(codec), R"({"a": {"n": 2, "X": 1}})", [](auto& map) { ++map["a"].quantity; }),
      Json(R"({"a": {"Quantity": 25, "X": 1, "Version": 3}})"));
  EXPECT_FAILS(codec.Decode(Document()), Code::kInvalidArgument, "from version 2: no quantity");
  EXPECT_FAILS(codec.Decode(Json(R"({"n": 9})")), Code::kInvalidArgument, "must be at most 99");
}

TEST(BuilderCodec, RefusesANewerVersionNamingBoth) {
  EXPECT_FAILS(ItemVersion3().Decode(Json(R"({"Version": 4})")), Code::kUnimplemented,
               "has version 4, and this program reads up to 3");
  EXPECT_FAILS(Item::MakeCodec().Decode(Json(R"({"Version": 1, "Id": "A"})")), Code::kUnimplemented,
               "has version 1");
}

TEST(KeyedCodec, GetsAndPutsItsKey) {
  const KeyedCodec<std::vector<int>> scores("Scores");
  Document document = Json(R"({"Scores": ["x"], "Z": 1})");
  EXPECT_FAILS(scores.Get(document), Code::kInvalidArgument, "Scores[0]: expected a whole number");
  ASSERT_OK(scores.Put(document, {1, 2}));
  EXPECT_EQ(document, Json(R"({"Scores": [1, 2], "Z": 1})"));
  EXPECT_THAT(scores.Get(document).value(), testing::ElementsAre(1, 2));
  EXPECT_FAILS(scores.Get({}), Code::kNotFound, "Scores: is missing");
  EXPECT_FAILS(KeyedCodec<int>("lower").Put(document, 1), Code::kInvalidArgument, "uppercase");
}

}  // namespace
}  // namespace worldkeep
