// Where players are, and what they have.
#include <algorithm>

#include "chunks/holder_values.h"
#include "console/api/routes.h"

namespace worldkeep::console {
namespace {

constexpr size_t kMostPlayers = 500;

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

bool IsWanted(const Visit& visit, const std::string& name) {
  return !visit.Has("name") || name == visit.Get("name") ||
         Matches(visit.Pattern().value_or(""), name);
}

Answer ListStored(Summaries& summaries, Visit& visit, const Moment& moment) {
  WK_ASSIGN_OR_RETURN(const UniverseInfo* universe, visit.Universe());
  const WorldOrigin& origin = moment.world.origin;
  std::vector<std::string> groups = universe->groups;
  std::erase_if(groups, [&](const std::string& group) {
    return !origin.group.empty() && group != origin.group;
  });
  size_t total = 0;
  WK_ASSIGN_OR_RETURN(const std::vector<ListedObject> chosen,
                      ChoosePlayers(visit, moment.revision, groups, total));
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
    if (!IsWanted(visit, *summary->Get<std::string>("name")) &&
        Uuid::Parse(visit.Get("name")) != absl::StatusOr<Uuid>(uuid))
      continue;
    Document player = *summary;
    const std::string world = *player.Get<std::string>("world");
    player.Append("here", world.empty() || world == moment.world.name || world == origin.name);
    players.emplace_back(std::move(player));
  }
  return Json({{"players", std::move(players)}, {"total", Number(total)}});
}

Answer DescribeStored(Visit& visit) {
  WK_ASSIGN_OR_RETURN(const Address address, visit.Player());
  WK_ASSIGN_OR_RETURN(const Revision at, visit.RevisionAt());
  WK_ASSIGN_OR_RETURN(const StoredObject stored, visit.Load(at, address));
  if (absl::IsNotFound(stored.status)) return Json({{"player", Value()}});
  WK_ASSIGN_OR_RETURN(Content content, stored.Unpack());
  Document player = SummaryOf(stored);
  player.Append("items", StacksOf(address, std::get<Document>(content)));
  return Json({{"player", std::move(player)}});
}

Document SummaryOf(const games::FiledPlayer& player) {
  return {{"group", ""}, {"player", Text(player.name)},     {"name", Text(player.name)},
          {"world", ""}, {"place", Place(player.position)}, {"here", true}};
}

class Players {
 public:
  explicit Players(std::map<std::string, PlayerFile> files) : files_(std::move(files)) {}

  Answer List(Visit& visit) {
    WK_ASSIGN_OR_RETURN(const Moment moment, visit.MomentAt());
    if (!files_.contains(moment.world.origin.game)) return ListStored(summaries_, visit, moment);
    WK_ASSIGN_OR_RETURN(const auto filed, Read(visit, moment));
    Array players;
    for (const games::FiledPlayer& each : *filed) {
      if (players.size() < kMostPlayers && IsWanted(visit, each.name))
        players.emplace_back(SummaryOf(each));
    }
    return Json({{"players", std::move(players)}, {"total", Number(filed->size())}});
  }

  // The service does not search a game's file.
  Answer FindHolders(Visit& visit) {
    WK_ASSIGN_OR_RETURN(const std::string pattern, visit.Pattern());
    WK_ASSIGN_OR_RETURN(const Moment moment, visit.MomentAt());
    WK_ASSIGN_OR_RETURN(const auto filed, Read(visit, moment));
    Array holders;
    ItemChanges totals;
    for (const games::FiledPlayer& each : *filed) {
      int64_t sum = 0;
      for (const auto& [id, quantity] : each.items) {
        if (!Matches(pattern, id)) continue;
        sum += quantity;
        totals[id] += quantity;
      }
      if (sum == 0) continue;
      Document holder = SummaryOf(each);
      holder.Append("kind", "player");
      holder.Append("quantity", Number(sum));
      holders.emplace_back(std::move(holder));
    }
    const Value count = Number(std::ssize(holders));
    return Json({{"holders", std::move(holders)},
                 {"count", count},
                 {"totals", Items(totals)},
                 {"unread", Array()}});
  }

  // One that has no group is in its world's file.
  Answer Describe(Visit& visit) {
    if (!visit.Get("group").empty()) return DescribeStored(visit);
    WK_ASSIGN_OR_RETURN(const Moment moment, visit.MomentAt());
    WK_ASSIGN_OR_RETURN(const auto filed, Read(visit, moment));
    const auto found = std::ranges::find(*filed, visit.Get("player"), &games::FiledPlayer::name);
    if (found == filed->end()) return Json({{"player", Value()}});
    Document player = SummaryOf(*found);
    player.Append("items", Items(found->items));
    return Json({{"player", std::move(player)}});
  }

 private:
  using Filed = const std::vector<games::FiledPlayer>;

  // What one role has read is not given to another.
  absl::StatusOr<std::shared_ptr<Filed>> Read(const Visit& visit, const Moment& moment) {
    const auto file = files_.find(moment.world.origin.game);
    if (file == files_.end() || !moment.exists) return std::make_shared<Filed>();
    const Address address = Address::WorldResource(moment.world.name, file->second.name);
    WK_ASSIGN_OR_RETURN(
        const Listing page,
        visit.store().ListAsOf(moment.revision,
                               {address.kind, address.owner, {}, ListingKey(address)}));
    if (page.objects.empty() || page.objects.front().address != address)
      return std::make_shared<Filed>();
    const uint64_t key =
        KeyOf({moment.revision.epoch, moment.world.id, page.objects.front().revision.number,
               static_cast<uint64_t>(visit.visitor().token.role)});
    if (std::shared_ptr<Filed> known = filed_.Find(key)) return known;
    WK_ASSIGN_OR_RETURN(const StoredObject stored, visit.Load(moment.revision, address));
    WK_ASSIGN_OR_RETURN(auto players, file->second.read(stored));
    return filed_.Add(key, std::make_shared<Filed>(std::move(players)), 1);
  }

  const std::map<std::string, PlayerFile> files_;
  Summaries summaries_{10'000};
  Cache<Filed> filed_{8};
};

}  // namespace

void AddPlayers(Routes& routes, const std::map<std::string, PlayerFile>& files) {
  const auto players = std::make_shared<Players>(files);
  routes["GET players"] = [players](Visit& visit) { return players->List(visit); };
  routes["GET filed-items"] = [players](Visit& visit) { return players->FindHolders(visit); };
  routes["GET player"] = [players](Visit& visit) { return players->Describe(visit); };
}

}  // namespace worldkeep::console
