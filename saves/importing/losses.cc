#include "saves/importing/losses.h"

#include <algorithm>

#include "util/errors.h"

namespace worldkeep::saves {
namespace {

// The game itself removes next to nothing.
bool IsBulk(size_t lost, size_t expected) {
  constexpr size_t kAlwaysBulk = 16;
  return lost >= kAlwaysBulk || (lost > 1 && 4 * lost >= expected);
}

std::string KeyOf(const Address& address) { return address.in_world() ? address.owner : ""; }

}  // namespace

void Losses::Expect(const ListedObject& stored) {
  if (!stored.address.is_resource() && writer_.Expects(stored))
    ++counts_[KeyOf(stored.address)].expected;
}

void Losses::Gone(const ListedObject& stored) {
  if (!stored.imported) return;
  if (!stored.address.is_resource() && writer_.Expects(stored))
    ++counts_[KeyOf(stored.address)].lost;
  gone_.push_back(stored);
}

absl::StatusOr<SnapshotInfo> Losses::LastWholePoint(const std::string& world) {
  if (!snapshots_) {
    WK_ASSIGN_OR_RETURN(snapshots_, store_.ListSnapshots());
  }
  SnapshotInfo last;
  for (const SnapshotInfo& each : *snapshots_) {
    if (!each.partial &&
        (world.empty() ? !each.imported.empty() : std::ranges::count(each.imported, world) > 0))
      last = each;
  }
  return last;
}

absl::StatusOr<bool> Losses::Doubt(const std::string& world, const std::string& what) {
  doubted_.insert(world);
  // The game may generate it all anew, which no later import could tell. One copy does for a loss
  // that lasts.
  WK_ASSIGN_OR_RETURN(const SnapshotInfo whole, LastWholePoint(world));
  std::string kept;
  for (const SnapshotInfo& each : snapshots_.value_or(std::vector<SnapshotInfo>())) {
    if (each.revision >= whole.revision &&
        each.worlds == std::vector<std::string>(world.empty() ? 0 : 1, world))
      kept = each.name;
  }
  if (kept.empty() || options_.overwrite) {
    WK_ASSIGN_OR_RETURN(kept, writer_.KeepLastCopy(world));
  }
  if (options_.overwrite) {
    report_.notes.push_back(fmt::format("{}; snapshot {} keeps the last copy", what, kept));
    return false;
  }
  incomplete_ = true;
  report_.left_out.push_back(fmt::format(
      "{}, so the save looks wiped, half copied or old. worldkeep keeps what it has, also as "
      "snapshot {}. `export --into SAVE {}` puts that back; if this is meant, import once with "
      "--mirror --overwrite",
      what, kept,
      world.empty() ? "--group " + report_.group : fmt::format("--world \"{}\"", world)));
  return true;
}

absl::StatusOr<bool> Losses::WentBack(const std::string& world, const std::string& file,
                                      WallTime modified) {
  constexpr std::chrono::hours kDrift(1);
  if ((!options_.mirror && !options_.known_only) || options_.dated) return false;
  WK_ASSIGN_OR_RETURN(const SnapshotInfo last, LastWholePoint(world));
  if (last.time > WallNow() || modified + kDrift >= last.time) return false;
  WK_RETURN_IF_ERROR(writer_.CheckNotOlder());
  return Doubt(world, fmt::format("{} has changed, yet is older than the last import", file));
}

absl::StatusOr<bool> Losses::LooksWiped(const std::string& world, const std::string& file,
                                        size_t lost, size_t expected) {
  if (!IsBulk(lost, expected)) return false;
  return Doubt(world, fmt::format("{} has lost {} of its {} columns", file, lost, expected));
}

absl::StatusOr<bool> Losses::LooksThinned(const std::string& world, const std::string& file,
                                          size_t before, size_t more, size_t expected) {
  if (IsBulk(before, expected) || !IsBulk(before + more, expected)) return false;
  return Doubt(world, fmt::format("{} has lost parts of {} or more columns", file, before + more));
}

absl::Status Losses::Apply() {
  for (const auto& [world, count] : counts_) {
    const auto [expected, lost] = count;
    if (doubted_.contains(world) || lost == 0 || (lost < expected && !IsBulk(lost, expected)))
      continue;
    WK_RETURN_IF_ERROR(Doubt(world, world.empty()
                                        ? fmt::format("{} of {} players are gone", lost, expected)
                                        : fmt::format("world \"{}\" has lost {} of its {} columns",
                                                      world, lost, expected))
                           .status());
  }
  size_t held = 0;
  for (const ListedObject& stored : gone_) {
    if (incomplete_ && options_.mirror && !options_.written.contains(stored.address)) {
      held += writer_.Expects(stored) ? 1 : 0;
    } else {
      WK_RETURN_IF_ERROR(writer_.Gone(stored));
    }
  }
  if (held > 0)
    report_.notes.push_back(fmt::format(
        "the save looks incomplete, so nothing was deleted; objects that it lacks: {}", held));
  return absl::OkStatus();
}

}  // namespace worldkeep::saves
