#include "worldkeep/cli/choose.h"
#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep::cli {

absl::StatusOr<Outcome> RunSetBlock(const Arguments& arguments) {
  constexpr int kTries = 5;
  WK_ASSIGN_OR_RETURN(const Reading reading, Reading::OfWorld(arguments));
  const BlockPos at = arguments.position;
  const Address address = Address::Column(reading.world().name, ColumnOf(at));
  const ColumnEdit edit{
      .cells = {{.position = at, .block = arguments.name, .ticking = arguments.ticking}}};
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
  return Outcome{
      {{"world", reading.world().name}, {"revision", Count(revision->number)}},
      {fmt::format("{} {} {} is {}{}, as of revision {}", at.x, at.y, at.z, arguments.name,
                   arguments.ticking ? " and ticks" : "", revision->number)}};
}

}  // namespace worldkeep::cli
