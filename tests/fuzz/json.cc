// Both dialects, and a player made of what they read.

#include "worldkeep/codecs/json.h"
#include "tests/fuzz/samples.h"
#include "tests/fuzz/target.h"

namespace worldkeep::fuzz {

std::vector<std::string> Seeds() {
  Document odd = MixedDocument();
  odd.Append("Foreign", Foreign{0x11, Bytes(8, 1)});
  odd.Append("Like", Document{{"$numberLong", "5"}});
  return {
      Choosing(0, ToJson(odd).value()),
      Choosing(1, ToJson(MixedDocument(), JsonDialect::kHytale).value()),
      Choosing(1, R"({"A": ["\u00e9", 1e3]})"),
      Choosing(0, R"({"A": {"$document": {"$type": "00", "$binary": "AQID"}}})"),
      Choosing(0, R"({"A": {"$document": {"$type": "11", "$bson": "AQEBAQEBAQE="}}})"),
      Choosing(
          0,
          R"({"Components": {"Transform": {"Position": {"X": 1.0, "Y": -Infinity, "Z": 0.5}}}})")};
}

bool Try(std::string_view input) {
  const JsonDialect dialect =
      TakeChoice(input, 2) == 0 ? JsonDialect::kExact : JsonDialect::kHytale;
  const absl::StatusOr<Document> document = FromJson(input, dialect);
  if (!document.ok()) return false;
  Require(FromJson(ToJson(*document).value_or("")) == document, "the exact dialect loses nothing");
  if (dialect == JsonDialect::kHytale)
    Require(FromJson(ToJson(*document, dialect).value_or(""), dialect) == document,
            "a save's file comes back");
  const auto player = Holder<EntityStore>::Decode(Schema::Default().entities(), *document);
  Require(!player.ok() || ToJson(player->Encode()).ok(), "a player that loads can be saved");
  return true;
}

}  // namespace worldkeep::fuzz
