// Finding blocks and items.
#include <semaphore>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/escaping.h"
#include "compare/block_search.h"
#include "console/api/routes.h"

namespace worldkeep::console {
namespace {

// Searches for a fraction of a second, and says where to go on.
Answer SearchBlocks(Visit& visit) {
  constexpr size_t kAtOnce = 32;
  constexpr size_t kPlacesInColumn = 4;
  constexpr size_t kMostPlaces = 500;
  WK_ASSIGN_OR_RETURN(const std::string pattern, visit.Pattern());
  WK_ASSIGN_OR_RETURN(const Moment moment, visit.MomentAt());
  ListRequest request{ObjectKind::kColumn, moment.world.name};
  if (!absl::WebSafeBase64Unescape(visit.Get("page"), &request.page))
    return Invalid("that is no page");
  WK_ASSIGN_OR_RETURN(Listing listing,
                      moment.exists ? visit.store().ListAsOf(moment.revision, request) : Listing());
  Array places;
  ItemChanges totals;
  const RecordReader::Sink search = [&](const StoredObject& column) {
    const absl::StatusOr<std::vector<FoundBlocks>> found =
        FindBlocks(column, pattern, kPlacesInColumn);
    if (!found.ok()) listing.gaps.push_back(MessageOf(found.status()));
    for (const FoundBlocks& each : found.value_or(std::vector<FoundBlocks>())) {
      totals[each.name] += static_cast<int64_t>(each.count);
      for (size_t i = 0; i < each.first.size() && places.size() < kMostPlaces; ++i)
        places.emplace_back(Document{{"name", Text(each.name)}, {"place", Place(each.first[i])}});
    }
    return absl::OkStatus();
  };
  size_t done = 0;
  for (const auto until = std::chrono::steady_clock::now() + std::chrono::milliseconds(300);
       done < listing.objects.size() && (done == 0 || std::chrono::steady_clock::now() < until);) {
    std::vector<Address> batch;
    while (batch.size() < kAtOnce && done < listing.objects.size())
      batch.push_back(listing.objects[done++].address);
    WK_RETURN_IF_ERROR(
        visit.store().LoadAsOf(moment.revision, batch, visit.stop(), search).status());
  }
  const std::string next =
      done < listing.objects.size() ? ListingKey(listing.objects[done].address) : listing.next_page;
  return Json({{"places", std::move(places)},
               {"totals", Items(totals)},
               {"unread", Texts(listing.gaps)},
               {"searched", Number(done)},
               {"revision", Number(moment.revision.number)},
               {"next", absl::WebSafeBase64Escape(next)}});
}

// In the world, and among the players of its group.
Answer SearchItems(Visit& visit) {
  constexpr uint32_t kMostHolders = 200;
  WK_ASSIGN_OR_RETURN(const std::string pattern, visit.Pattern());
  WK_ASSIGN_OR_RETURN(const Moment moment, visit.MomentAt());
  const std::string& own = moment.world.origin.group;
  Scope scope{moment.world.name, {}, own.empty() ? kDefaultGroup : own};
  if (!visit.visitor().token.access.Has(false, scope.group) ||
      moment.world.traits().keeps_own_files)
    scope.group.clear();
  WK_ASSIGN_OR_RETURN(
      const Ranking ranking,
      moment.exists
          ? visit.store().RankHolders({scope, pattern, kMostHolders, moment.revision}, visit.stop())
          : Ranking());
  Array holders;
  for (const ItemHolder& each : ranking.holders) {
    Document holder = {{"kind", each.kind},
                       {"name", Text(each.name)},
                       {"place", Place(each.position)},
                       {"quantity", Number(each.quantity)}};
    if (each.address.kind == ObjectKind::kPlayer) {
      holder.Append("group", each.address.owner);
      holder.Append("player", each.address.player.ToString());
    }
    holders.emplace_back(std::move(holder));
  }
  return Json({{"holders", std::move(holders)},
               {"count", Number(ranking.holder_count)},
               {"totals", Items({ranking.totals.begin(), ranking.totals.end()})},
               {"unread", Texts(ranking.unread)}});
}

}  // namespace

void AddSearch(Routes& routes) {
  constexpr int kMostAtOnce = 2;
  const auto turns = std::make_shared<std::counting_semaphore<>>(kMostAtOnce);
  for (const auto& [route, function] :
       {std::pair("GET blocks", &SearchBlocks), std::pair("GET items", &SearchItems)}) {
    routes[route] = [turns, search = function](Visit& visit) -> Answer {
      if (!turns->try_acquire_for(std::chrono::seconds(5)))
        return Exhausted("other searches are under way; try again in a moment");
      const absl::Cleanup release = [&turns] { turns->release(); };
      return search(visit);
    };
  }
}

}  // namespace worldkeep::console
