#include "worldkeep/codecs/vocabulary.h"

#include "codecs/data_codec.h"
#include "tests/support/checks.h"
#include "tests/support/random.h"
#include "worldkeep/codecs/duration.h"

namespace worldkeep {
namespace {

using namespace std::chrono_literals;

TEST(Duration, IsWrittenAsJavaWritesIt) {
  const std::vector<std::pair<Duration, Value>> cases = {
      {0s, "PT0S"},       {90s, "PT1M30S"},        {10s, "PT10S"},      {49h, "PT49H"},
      {1500ms, "PT1.5S"}, {1ns, "PT0.000000001S"}, {-500ms, "PT-0.5S"}, {-90s, "PT-1M-30S"}};
  for (const auto& [duration, text] : cases) {
    EXPECT_EQ(DurationCodec().Encode(duration), text);
    EXPECT_EQ(*DurationCodec().Decode(text), duration);
  }
  EXPECT_EQ(*DurationCodec().Decode("P1DT2H"), 26h);
}

TEST(Duration, AnyComesBackExactly) {
  Random random;
  std::vector<Duration> all = {Duration::min(), Duration::max()};
  while (all.size() < 1000)
    all.emplace_back(static_cast<int64_t>(random.Bits()) >> all.size() % 64);
  for (const Duration each : all) {
    EXPECT_EQ(*DurationCodec().Decode(DurationCodec().Encode(each)), each);
  }
}

TEST(Duration, OtherTextIsRefused) {
  for (const char* text : {"", "P", "PT", "5s", "PT5", "PT1S1M", "P1Y", "PT9999999999H", "PT1Sx"}) {
    EXPECT_FAILS(DurationCodec().Decode(text), Code::kInvalidArgument, "a duration such as")
        << text;
  }
}

TEST(Vocabulary, EachConceptHasOneEncoding) {
  EXPECT_EQ(Vector3::MakeCodec().Encode({1, 2, 3}), Json(R"({"X": 1.0, "Y": 2.0, "Z": 3.0})"));
  EXPECT_EQ(Rotation::MakeCodec().Encode({1, 2, 3}),
            Json(R"({"Pitch": 1.0, "Yaw": 2.0, "Roll": 3.0})"));
  EXPECT_EQ(EntityReference::MakeCodec().Encode({{1, 2}}), Value(Uuid{1, 2}));
  EXPECT_EQ(Color::MakeCodec().Encode({1, 2, 255}), Value("#0102ff"));
  EXPECT_EQ(Color::MakeCodec().Encode({1, 2, 3, 4}), Value("#01020304"));
  EXPECT_EQ(*Color::MakeCodec().Decode("#0A0b0C80"), (Color{10, 11, 12, 128}));
  for (const char* text : {"red", "#123", "#12345g", "#-12345", "1234567"}) {
    EXPECT_FAILS(Color::MakeCodec().Decode(text), Code::kInvalidArgument, "expected") << text;
  }
  EXPECT_FAILS(Vector3::MakeCodec().Decode(Array{1, 2, 3}), Code::kInvalidArgument, "a document");
}

TEST(DataCodec, GivesDefaultsAndChecksEveryDepth) {
  ASSERT_OK_AND_ASSIGN(const Codec<Document> codec, DataCodec(Json(R"({"Fields": [
      {"Key": "Amount", "Type": "Integer", "Default": 5, "Min": 0, "Aliases": ["mana"]},
      {"Key": "School", "Type": "Enum", "Choices": ["Fire", "Ice"]},
      {"Key": "Spells", "Type": "List", "Of": {"Type": "Struct", "Fields": [
          {"Key": "Cooldown", "Type": "Duration", "Required": true}]}}]})")));
  EXPECT_EQ(codec.Encode({}), Json(R"({"Amount": 5, "School": "Fire", "Spells": []})"));
  EXPECT_EQ(codec.Encode(*codec.Decode(Json(R"({"mana": 7, "Spells": [{"Cooldown": "PT60S"}]})"))),
            Json(R"({"Amount": 7, "School": "Fire", "Spells": [{"Cooldown": "PT1M"}]})"));
  EXPECT_FAILS(codec.Decode(Json(R"({"Amount": -1})")), Code::kInvalidArgument,
               "Amount: must be at least 0");
  EXPECT_FAILS(codec.Decode(Json(R"({"School": "Air"})")), Code::kInvalidArgument,
               "School: expected one of Fire, Ice");
  EXPECT_FAILS(codec.Decode(Json(R"({"Spells": [{}]})")), Code::kInvalidArgument,
               "Spells[0].Cooldown");
}

TEST(DataCodec, AMistakeInTheDefinitionIsNamed) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"({"Key": "A", "Type": "Float"})", "there is no type \"Float\""},
      {R"({"Key": "A", "Type": "Bool", "Defualt": true})", "Fields[0].Defualt: is not a key"},
      {R"({"Key": "A", "Type": "Bool", "Default": 3})", "Fields[0].Default: expected"},
      {R"({"Key": "A", "Type": "Integer", "Min": 1})", "Default: must be at least 1"},
      {R"({"Key": "A", "Type": "String", "Max": 1})", "Min and Max are for numbers"},
      {R"({"Key": "A", "Type": "Enum"})", "needs at least one"},
      {R"({"Key": "a", "Type": "Bool"})", "uppercase"}};
  for (const auto& [field, cause] : cases) {
    EXPECT_FAILS(DataCodec(Json(R"({"Fields": [)" + field + "]}")), Code::kInvalidArgument, cause);
  }
}

}  // namespace
}  // namespace worldkeep
