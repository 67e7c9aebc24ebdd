#include <set>

#include "worldkeep/chunks/internal/model_form.h"
#include "worldkeep/cli/choose.h"
#include "worldkeep/cli/inspect/cells.h"
#include "worldkeep/cli/suggest.h"
#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep::cli {

namespace {

// No save lists the game's blocks, so a name can only be compared with those nearby.
absl::StatusOr<std::string> HintFor(RecordReader& reader, const Address& column,
                                    const std::string& name) {
  std::set<std::string> names = {kEmpty};
  WK_RETURN_IF_ERROR(
      reader
          .Load(AreaSelection{column.owner, Area::Around(column.column, 1)}, {},
                [&](const StoredObject& stored) {
                  absl::StatusOr<Content> content = UnpackWithout(stored, nullptr);
                  if (!content.ok()) return absl::OkStatus();
                  for (const auto& [y, section] : SectionsOf(std::get<Document>(*content))) {
                    const Array* keys = section->As<Document>() == nullptr
                                            ? nullptr
                                            : PaletteNames(*section->As<Document>(), "Block");
                    for (size_t i = 0; keys != nullptr && i < keys->size(); ++i) {
                      if (const auto* key = (*keys)[i].As<std::string>()) names.insert(*key);
                    }
                  }
                  return absl::OkStatus();
                })
          .status());
  return names.contains(name) ? "" : DidYouMean(name, {names.begin(), names.end()});
}

}  // namespace

absl::StatusOr<Outcome> RunSetBlock(const Arguments& arguments) {
  constexpr int kTries = 5;
  WK_ASSIGN_OR_RETURN(const Reading reading, Reading::OfWorld(arguments));
  const BlockPos at = arguments.position;
  const Address address = Address::Column(reading.world().name, ColumnOf(at));
  const ColumnEdit edit{
      .cells = {{.position = at, .block = arguments.name, .ticking = arguments.ticking}}};
  WK_ASSIGN_OR_RETURN(const std::string hint, HintFor(reading.reader(), address, arguments.name));
  // The edit depends on nothing that was read, so any revision since the column's last will do.
  absl::StatusOr<Revision> revision = absl::AbortedError("");
  for (int i = 0; i < kTries && absl::IsAborted(revision.status()); ++i) {
    WK_ASSIGN_OR_RETURN(const StoredObject column, reading.store()->LoadOne(address));
    WK_RETURN_IF_ERROR(column.status);
    revision =
        reading.store()->Commit({Author("set-block"), {{address, column.revision, {}, {}, edit}}});
  }
  if (absl::IsAborted(revision.status())) {
    return Conflict("{}; `worldkeep claims` shows who has what, and can revoke it",
                    MessageOf(revision.status()));
  }
  WK_RETURN_IF_ERROR(revision.status());
  Outcome outcome{
      {{"world", reading.world().name}, {"revision", Count(revision->number)}},
      {fmt::format("{} {} {} is {}{}, as of revision {}", at.x, at.y, at.z, arguments.name,
                   arguments.ticking ? " and ticks" : "", revision->number)}};
  if (!hint.empty())
    outcome.remarks.push_back(
        fmt::format("no block around it is called \"{}\"{}", arguments.name, hint));
  return outcome;
}

}  // namespace worldkeep::cli
