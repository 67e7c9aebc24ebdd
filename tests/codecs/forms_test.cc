#include <cmath>

#include "codecs/compact_json.h"
#include "tests/support/checks.h"
#include "tests/support/random.h"
#include "util/text.h"
#include "worldkeep/codecs/bson.h"
#include "worldkeep/codecs/capnp.h"
#include "worldkeep/codecs/json.h"

namespace worldkeep {
namespace {

using namespace std::string_literals;

struct Form {
  const char* name;
  absl::StatusOr<std::string> (*write)(const Document&);
  absl::StatusOr<Document> (*read)(std::string_view);
};

class EveryForm : public testing::TestWithParam<Form> {};

INSTANTIATE_TEST_SUITE_P(, EveryForm,
                         testing::Values(Form{"Bson", ToBson, FromBson},
                                         Form{"Json", [](const Document& d) { return ToJson(d); },
                                              [](std::string_view text) { return FromJson(text); }},
                                         Form{"Capnp", [](const Document& d) { return ToCapnp(d); },
                                              [](std::string_view bytes) {
                                                return FromCapnp(bytes);
                                              }}),
                         [](const auto& each) { return each.param.name; });

Document Nested(int depth) {
  return depth == 1 ? Document{{"End", Uuid{1, 2}}} : Document{{"In", Nested(depth - 1)}};
}

TEST_P(EveryForm, RoundTripsRandomDocuments) {
  Random random;
  for (int i = 0; i < 2000; ++i) {
    const Document document = random.AnyDocument();
    ASSERT_OK_AND_ASSIGN(const std::string bytes, GetParam().write(document));
    const std::string unaligned = "x" + bytes;
    ASSERT_OK_AND_ASSIGN(const Document again,
                         GetParam().read(std::string_view(unaligned).substr(1)));
    ASSERT_EQ(again, document);
  }
}

TEST_P(EveryForm, WhatItReadsFromDamagedInputCanBeWrittenAgain) {
  Random random;
  int refused = 0;
  for (int i = 0; i < 3000; ++i) {
    const auto read =
        GetParam().read(random.Damage(GetParam().write(random.AnyDocument()).value()));
    refused += read.ok() ? 0 : 1;
    ASSERT_OK(GetParam().write(read.value_or(Document())));
  }
  EXPECT_GT(refused, 500);
}

TEST_P(EveryForm, NestsToTheLimitAndNoFurther) {
  EXPECT_EQ(GetParam().read(GetParam().write(Nested(100)).value()).value(), Nested(100));
  EXPECT_FAILS(GetParam().write(Nested(101)), Code::kInvalidArgument, "limit of 100");
}

TEST_P(EveryForm, NamesTheFieldWhoseTextIsNotUtf8) {
  EXPECT_FAILS(GetParam().write({{"Sign", Document{{"Lines", Array{"ok", "caf\xe9"}}}}}),
               Code::kInvalidArgument, "Sign.Lines[1]: the text is not UTF-8");
}

TEST(Bson, MatchesTheSpecificationsExample) {
  const std::string bson = "\x16\0\0\0\x02hello\0\x06\0\0\0world\0\0"s;
  EXPECT_EQ(ToBson({{"hello", "world"}}).value(), bson);
}

TEST(Bson, GivesBackTheSameBytesForWhateverItAccepts) {
  Random random;
  int accepted = 0;
  for (int i = 0; i < 20000; ++i) {
    const std::string bson = random.Damage(ToBson(random.AnyDocument()).value());
    if (const auto document = FromBson(bson); document.ok()) {
      ++accepted;
      ASSERT_EQ(ToBson(*document).value(), bson);
    }
  }
  EXPECT_GT(accepted, 2000);
}

TEST(Json, PrintsAsTheGameDoes) {
  const Document document = {{"Seed", int64_t{1770746470066}},
                             {"Small", int64_t{5}},
                             {"Id", Uuid{0, 1}},
                             {"Doubles", Array{100.0, -0.0, 1e10, 0.001, 1.5e-4, double{0.3F}}},
                             {"None", Document()},
                             {"Text", "é\n"}};
  EXPECT_EQ(ToJson(document, JsonDialect::kHytale).value(), R"({
  "Seed": 1770746470066,
  "Small": 5,
  "Id": {
    "$binary": "AAAAAAAAAAAAAAAAAAAAAQ==",
    "$type": "04"
  },
  "Doubles": [
    100.0,
    -0.0,
    1.0E10,
    0.001,
    1.5E-4,
    0.30000001192092896
  ],
  "None": {},
  "Text": "é\n"
})");
}

TEST(Json, ReadsWhatEditorsSave) {
  const Document expected = {{"A", "é"}};
  EXPECT_EQ(Json("\xef\xbb\xbf{\r\n\t\"A\": \"é\"\r\n}\r\n"), expected);
}

TEST(Json, AsksForUtf8InPlaceOfUtf16) {
  for (const std::string& text : {"\xff\xfe{\0}\0"s, "\xfe\xff\0{\0}"s, "{\0}\0"s, "\0{\0}"s})
    EXPECT_FAILS(FromJson(text), Code::kInvalidArgument, "is not UTF-8; save it as UTF-8");
  for (const std::string& zeroed : {"\0\0\0\0"s, "{\0\0\0"s})
    EXPECT_FAILS(FromJson(zeroed), Code::kInvalidArgument, "not JSON");
}

TEST(Json, PrintsAnyValueOnOneLine) {
  EXPECT_EQ(CompactJson(Document{{"A", Array{1, " b\n"}}, {"C", Document()}}),
            R"({"A": [1," b\n"],"C": {}})");
  EXPECT_EQ(CompactJson(0.5), "0.5");
  EXPECT_EQ(CompactJson("\xff"), "null");
}

TEST(Json, KeepsNumberKindsApart) {
  EXPECT_EQ(Json(R"({"A": [1, 1.0, 9007199254740993, null, NaN, "NaN", -Infinity]})"),
            (Document{{"A", Array{1, 1.0, int64_t{9007199254740993}, Value(), std::nan(""), "NaN",
                                  -HUGE_VAL}}}));
}

TEST(Json, TellsBrokenTextFromWhatADocumentCannotHold) {
  EXPECT_FAILS(FromJson("{\n\"A\": 1,\n}"), Code::kInvalidArgument, "line 3");
  EXPECT_FAILS(FromJson("{}\0\0"s), Code::kInvalidArgument, "not JSON");
  EXPECT_FAILS(FromJson("[1]"), Code::kOutOfRange, "object");
  EXPECT_FAILS(FromJson(R"({"A": [0, 18446744073709551616]})"), Code::kOutOfRange, "A[1]: ");
  EXPECT_FAILS(FromJson(R"({"Money": 12345678901234567890.12})"), Code::kOutOfRange, "Money: ");
  EXPECT_EQ(Json(R"({"A": 0.10000000000000000555})"), (Document{{"A", 0.1}}));
}

TEST(Capnp, RefusesAPayloadOfALaterFormatNamingBoth) {
  // One segment of two words: a pointer to a struct of one data word, whose format is 9.
  EXPECT_FAILS(FromCapnp("\x10\x02\x10\x01\x01\x09"), Code::kUnimplemented,
               "format 9, and this release of worldkeep reads up to 1");
}

TEST(Uuid, ParsesOnlyTheUsualForm) {
  EXPECT_EQ(Uuid::Parse("1BBF6E00-ee3a-50cb-98cb-99a087d19d81").value().ToString(),
            "1bbf6e00-ee3a-50cb-98cb-99a087d19d81");
  for (const char* bad :
       {"", "1bbf6e00ee3a50cb98cb99a087d19d81", "1bbf6e00-ee3a-50cb-98cb-99a087d19d8g"}) {
    EXPECT_FAILS(Uuid::Parse(bad), Code::kInvalidArgument, "is not a UUID");
  }
}

TEST(Text, PrintableEscapesOnlyWhatATerminalWouldObey) {
  EXPECT_EQ(Printable("é世\x1b[2J\xc2\x9b\xff\n"), "é世\\x1b[2J\\xc2\\x9b\\xff\\x0a");
}

TEST(Bytes, ACopyDoesNotSeeLaterChanges) {
  Bytes original("abc");
  const Bytes copy = original;
  original.Edit()[0] = 'x';
  EXPECT_EQ(copy.view(), "abc");
  EXPECT_EQ(original.view(), "xbc");
}

}  // namespace
}  // namespace worldkeep
