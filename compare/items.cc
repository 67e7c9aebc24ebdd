#include "compare/items.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "chunks/unread.h"
#include "compare/scope_walk.h"
#include "records/record_documents.h"
#include "util/errors.h"
#include "util/text.h"

namespace worldkeep {
namespace {

void ForEachStack(const HolderLocation& spot, absl::FunctionRef<void(const Stack&)> visit) {
  ForEachValue(spot, [&](const std::string& path, const Value& value) {
    std::optional<Stack> stack = StackIn(value);
    if (!stack || IsInSavedHotbar(path)) return;
    stack->quantity = std::min<int64_t>(stack->quantity, INT32_MAX);  // as the game counts
    visit(*stack);
  });
}

class Ranker {
 public:
  explicit Ranker(const RankQuery& query) : query_(query) {}

  void Add(const StoredObject& stored) {
    if (absl::IsNotFound(stored.status)) return;
    const bool column = stored.address.kind == ObjectKind::kColumn && stored.status.ok();
    absl::StatusOr<Content> content =
        column ? absl::StatusOr<Content>(UnpackOutline(stored.records)) : stored.Unpack();
    if (!content.ok()) return NoteUnread(MessageOf(content.status()));
    auto* object = std::get_if<Document>(&*content);
    if (object == nullptr) return;
    if (const absl::Status read =
            column ? RefuseUnread(UnreadPartsOf(*object, kHolders)) : absl::OkStatus();
        !read.ok())
      NoteUnread(MessageOf(At(stored.address.ToString(), read)));
    ForEachHolder(stored.address, *object, [this](const HolderLocation& spot) { AddHolder(spot); });
    if (ranking_.holders.size() > size_t{2} * query_.limit) Shorten();
  }

  void NoteUnread(const std::string& what) {
    if (++ranking_.unread_count <= kListed) ranking_.unread.push_back(what);
  }

  Ranking Finish() {
    Shorten();
    return std::move(ranking_);
  }

 private:
  static constexpr size_t kListed = 100;
  static constexpr size_t kNames = 5000;

  void AddHolder(const HolderLocation& spot) {
    uint64_t quantity = 0;
    ForEachStack(spot, [&](const Stack& stack) {
      if (!Matches(query_.pattern, stack.id)) return;
      quantity += stack.quantity;
      const std::string id = stack.id.substr(0, kMaxNameBytes);
      Counts& totals = ranking_.totals;
      totals[totals.size() < kNames || totals.contains(id) ? id : "others"] += stack.quantity;
    });
    if (quantity == 0) return;
    ++ranking_.holder_count;
    const bool player = spot.kind == HolderLocation::Kind::kPlayer;
    ranking_.holders.push_back({spot.address, NameOf(spot.kind),
                                player || spot.kind == HolderLocation::Kind::kEntity
                                    ? LabelOf(spot.holder).substr(0, kMaxNameBytes)
                                    : spot.address.name,
                                player ? spot.address.player : UuidOf(spot.holder),
                                spot.position ? BlockOf(*spot.position) : std::nullopt, quantity});
  }

  void Shorten() {
    std::ranges::stable_sort(ranking_.holders, std::greater(), &ItemHolder::quantity);
    ranking_.holders.resize(std::min<size_t>(ranking_.holders.size(), query_.limit));
  }

  const RankQuery& query_;
  Ranking ranking_;
};

}  // namespace

bool IsInSavedHotbar(std::string_view path) {
  return path.find("SavedHotbars.") != std::string_view::npos;
}

void CountItems(const Address& address, Document& object, int sign, ItemChanges& items) {
  ForEachHolder(address, object, [&](const HolderLocation& spot) {
    ForEachStack(spot, [&](const Stack& stack) {
      items[stack.id] += sign * stack.quantity;
      if (items[stack.id] == 0) items.erase(stack.id);
    });
  });
}

std::vector<std::string> DescribeItemChanges(const ItemChanges& items) {
  std::vector<std::string> back;
  std::vector<std::string> lost;
  for (const auto& [id, change] : items) {
    if (change != 0)
      (change > 0 ? back : lost).push_back(fmt::format("{} {}", std::abs(change), Printable(id)));
  }
  std::vector<std::string> lines;
  if (!back.empty()) {
    lines.push_back(fmt::format("these come back, and exist twice if they were carried away: {}",
                                fmt::join(back, ", ")));
  }
  if (!lost.empty()) lines.push_back(fmt::format("these are lost: {}", fmt::join(lost, ", ")));
  return lines;
}

absl::StatusOr<Ranking> RankHolders(RecordReader& reader, const RankQuery& query,
                                    const std::function<bool()>& cancelled) {
  constexpr uint32_t kMaxRanked = 2000;
  const Scope& scope = query.scope;
  WK_RETURN_IF_ERROR(scope.Check());
  if (query.pattern.empty()) return Invalid("name an item, or give a pattern");
  if (query.limit > kMaxRanked) return Invalid("at most {} holders are ranked", kMaxRanked);
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, reader.Describe());
  std::vector<std::string> unreadable;
  const std::vector<std::string> worlds = scope.WorldsOf(universe, unreadable);
  if (!scope.world.empty() && worlds.empty())
    return FailedPrecondition("there is no world \"{}\", or it is temporary", scope.world);
  Ranker ranker(query);
  for (const std::string& cause : unreadable) ranker.NoteUnread(cause);
  for (const std::string& name : worlds) {
    if (universe.FindWorld(name)->incomplete)
      ranker.NoteUnread(fmt::format("world \"{}\" is incomplete", name));
  }
  const RecordReader::Sink take = [&](const StoredObject& stored) {
    ranker.Add(stored);
    return cancelled() ? absl::CancelledError("the search was stopped") : absl::OkStatus();
  };
  for (const ScopePart& part : PartsOf(scope, worlds, scope.GroupsOf(universe))) {
    std::vector<std::string> gaps;
    WK_RETURN_IF_ERROR(part.only ? reader.Load(std::vector{*part.only}, {}, take).status()
                                 : reader.LoadAll(part.list, gaps, take));
    for (const std::string& gap : gaps) ranker.NoteUnread(gap);
  }
  return ranker.Finish();
}

}  // namespace worldkeep
