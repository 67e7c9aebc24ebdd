// A migration's plan, and what it does to a column.

#include "chunks/block_change.h"
#include "chunks/model_form.h"
#include "jobs/migration.h"
#include "tests/fuzz/samples.h"
#include "tests/fuzz/target.h"

namespace worldkeep::fuzz {

std::vector<std::string> Seeds() {
  std::vector<std::string> seeds;
  for (const char* step :
       {R"("op": "rename_block", "from": "Rock_Stone", "to": "B")",
        R"("op": "replace_block", "matching": "Soil_*", "to": "B")",
        R"("op": "rename_fluid", "from": "Water", "to": "B")",
        R"("op": "replace_fluid", "from": "Water", "to": "B", "level": 3)",
        R"("op": "rename_component", "from": "A", "to": "C", "version": 1)",
        R"("op": "drop_component", "component": "A")",
        R"("op": "set_version", "component": "A", "from": 1, "to": 3)",
        R"("op": "rename_field", "component": "A", "field": "Items.*.Id", "to": "Item")",
        R"("op": "default_field", "component": "B", "field": "N", "value": {"X": [1]})",
        R"("op": "drop_field", "component": "B", "field": "Long")",
        R"("op": "replace_value", "key": "N", "from": 2.5, "to": 5)"}) {
    seeds.push_back(std::string("{\"comment\": \"\",\n\"steps\": [{").append(step).append("}]}"));
  }
  return seeds;
}

bool Try(std::string_view input) {
  static const Document kColumn = [] {
    Document column = SmallColumn(0).Encode();
    column.Get<Document>("Components")->Append("Mod", MixedDocument());
    return column;
  }();
  const absl::StatusOr<std::vector<PlanStep>> plan = ParsePlan(input);
  if (!plan.ok()) return false;
  Document column = kColumn;
  Counts counts;
  for (const PlanStep& step : *plan) {
    const Address address = Address::Column("w", {});
    Spill spill;
    if (!(step.is_of_cells()
              ? ApplyToCells(step, games::TraitsOf(""), address, column, counts, spill)
              : ApplyToDocument(step, address, column, counts))
             .ok())
      return true;
  }
  Require(CheckModelForms(column).ok(), "no plan breaks a column");
  return true;
}

}  // namespace worldkeep::fuzz
