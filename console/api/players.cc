// Where players are, and what they have.
#include <algorithm>

#include "absl/strings/ascii.h"
#include "chunks/column_access.h"
#include "console/api/routes.h"

namespace worldkeep::console {
namespace {

using Summaries = Cache<const Document>;

// One that cannot be read has no name and no place.
Document SummaryOf(const StoredObject& stored) {
  Content content = stored.Unpack().value_or(Content());
  auto& player = std::get<Document>(content);
  const Value* world = ValueAt(player, "Components.Player.PlayerData.World");
  const std::optional<Vector3> position = PositionOf(player);
  return {{"group", stored.address.owner},
          {"player", stored.address.player.ToString()},
          {"name", Text(NameOfPlayer(player).substr(0, kMaxNameBytes))},
          {"world", world != nullptr && world->As<std::string>() != nullptr
                        ? Text(*world->As<std::string>())
                        : ""},
          {"place", Place(position ? BlockOf(*position) : std::nullopt)}};
}

// Those of the groups who were saved last, and those who have the name `name`.
absl::StatusOr<std::vector<ListedObject>> ChoosePlayers(const Visit& visit, Revision as_of,
                                                        const std::vector<std::string>& groups,
                                                        size_t& total) {
  constexpr size_t kMostPlayers = 500;
  std::vector<ListedObject> chosen;
  for (const std::string& group : groups) {
    ListRequest request{ObjectKind::kPlayer, group};
    do {
      WK_ASSIGN_OR_RETURN(const Listing page, visit.store().ListAsOf(as_of, request));
      total += page.objects.size();
      chosen.insert(chosen.end(), page.objects.begin(), page.objects.end());
      std::ranges::stable_sort(chosen, std::greater(),
                               [](const ListedObject& each) { return each.revision.number; });
      chosen.resize(std::min(chosen.size(), kMostPlayers));
      request.page = page.next_page;
    } while (!request.page.empty());
  }
  if (!visit.Has("name")) return chosen;
  WK_ASSIGN_OR_RETURN(const FoundPlayers found,
                      visit.store().FindPlayersAsOf(as_of, {visit.Get("name")}));
  for (const Address& address : found.players) {
    if (std::ranges::count(chosen, address, &ListedObject::address) == 0)
      chosen.push_back({address, as_of});
  }
  return chosen;
}

Answer ListPlayers(Summaries& summaries, Visit& visit) {
  WK_ASSIGN_OR_RETURN(const Moment moment, visit.MomentAt());
  WK_ASSIGN_OR_RETURN(const UniverseInfo* universe, visit.Universe());
  const WorldOrigin& origin = moment.world.origin;
  std::vector<std::string> groups = universe->groups;
  std::erase_if(groups, [&](const std::string& group) {
    return moment.world.traits().keeps_own_files ||
           (!origin.group.empty() && group != origin.group);
  });
  size_t total = 0;
  WK_ASSIGN_OR_RETURN(const std::vector<ListedObject> chosen,
                      ChoosePlayers(visit, moment.revision, groups, total));
  const std::string wanted = absl::AsciiStrToLower(visit.Get("name"));
  Array players;
  for (const ListedObject& each : chosen) {
    const Uuid uuid = each.address.player;
    const uint64_t key = KeyOf({moment.revision.epoch, KeyOf(each.address.owner), uuid.high,
                                uuid.low, each.revision.number});
    std::shared_ptr<const Document> summary = summaries.Find(key);
    if (summary == nullptr) {
      WK_ASSIGN_OR_RETURN(const StoredObject stored, visit.Load(moment.revision, each.address));
      summary = summaries.Add(key, std::make_shared<Document>(SummaryOf(stored)), 1);
    }
    if (absl::AsciiStrToLower(*summary->Get<std::string>("name")).find(wanted) ==
            std::string::npos &&
        uuid.ToString() != wanted)
      continue;
    Document player = *summary;
    const std::string world = *player.Get<std::string>("world");
    player.Append("here", world.empty() || world == moment.world.name || world == origin.name);
    players.emplace_back(std::move(player));
  }
  return Json({{"players", std::move(players)},
               {"total", Number(total)},
               {"revision", Number(moment.revision.number)}});
}

Answer DescribePlayer(Visit& visit) {
  WK_ASSIGN_OR_RETURN(const Address address, visit.Player());
  WK_ASSIGN_OR_RETURN(const Revision at, visit.RevisionAt());
  WK_ASSIGN_OR_RETURN(const StoredObject stored, visit.Load(at, address));
  if (absl::IsNotFound(stored.status)) return Json({{"player", Value()}});
  WK_ASSIGN_OR_RETURN(Content content, stored.Unpack());
  Document player = SummaryOf(stored);
  player.Append("items", StacksOf(address, std::get<Document>(content)));
  return Json({{"player", std::move(player)}});
}

}  // namespace

void AddPlayers(Routes& routes) {
  routes["GET players"] = [summaries = std::make_shared<Summaries>(10'000)](Visit& visit) {
    return ListPlayers(*summaries, visit);
  };
  routes["GET player"] = DescribePlayer;
}

}  // namespace worldkeep::console
