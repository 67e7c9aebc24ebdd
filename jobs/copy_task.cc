#include "jobs/copy_task.h"

#include <algorithm>

#include "chunks/column_access.h"
#include "chunks/holder_cells.h"
#include "chunks/placement.h"
#include "chunks/unread.h"
#include "jobs/box_copy.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

Box Moved(const Box& box, BlockPos by, int sign = 1) {
  return {Plus(box.min, by, sign), Plus(box.max, by, sign)};
}

// Its lowest layer.
Box CellsOf(ColumnPos column) {
  return {BlockInColumn(column, 0), BlockInColumn(column, kMapCells - 1)};
}

// To the job it is a source that lists the columns on which something lands.
class Copier final : public RecordReader {
 public:
  Copier(RecordReader& source, const std::string& world, const JobOrder& order, const Box& box,
         const WorldInfo& target)
      : source_(source),
        world_(world),
        order_(order),
        box_(box),
        heights_(target.heights()),
        game_(target.traits()) {}

  absl::Status Survey() {
    const ListRequest request{ObjectKind::kColumn, world_, box_.columns()};
    return source_.ListAll(request, [&](const Listing& listing) {
      gaps_.insert(gaps_.end(), listing.gaps.begin(), listing.gaps.end());
      for (const ListedObject& column : listing.objects) {
        Moved(CellsOf(column.address.column), order_.offset).columns().ForEach([&](ColumnPos at) {
          const Address address = Address::Column(order_.scope.world, at);
          if (order_.scope.Contains(address)) targets_[ListingKey(address)] = at;
        });
      }
      return absl::OkStatus();
    });
  }

  bool empty() const { return targets_.empty(); }

  absl::StatusOr<UniverseInfo> Describe() override {
    return UniverseInfo{{}, {{order_.scope.world}}, {}};
  }

  absl::StatusOr<Listing> List(const ListRequest& request) override {
    constexpr size_t kPage = 2048;
    Listing listing{{}, request.page.empty() ? gaps_ : std::vector<std::string>(), {}};
    auto each = targets_.lower_bound(request.page);
    for (; each != targets_.end() && listing.objects.size() < kPage; ++each)
      listing.objects.push_back({Address::Column(order_.scope.world, each->second)});
    if (each != targets_.end()) listing.next_page = each->first;
    return listing;
  }

  // Decide reads the real source.
  absl::StatusOr<Revision> Load(const Selection& selection, const std::stop_token& /*stop*/,
                                const Sink& sink) override {
    WK_ASSIGN_OR_RETURN(const std::vector<Address> addresses, AddressesOf(selection));
    for (const Address& address : addresses) WK_RETURN_IF_ERROR(sink({address}));
    return Revision();
  }

  absl::StatusOr<std::optional<JobChange>> Decide(const StoredObject& now) {
    const ColumnPos position = now.address.column;
    const Box from = Moved(CellsOf(position), {order_.offset.x, 0, order_.offset.z}, -1);
    std::vector<Address> addresses;
    from.columns().ForEach([&](ColumnPos at) {
      if (box_.columns().Contains(at)) addresses.push_back(Address::Column(world_, at));
    });
    WK_ASSIGN_OR_RETURN(std::vector<StoredObject> sources, source_.LoadEach(addresses));
    std::erase_if(sources, [](const StoredObject& each) { return absl::IsNotFound(each.status); });
    if (sources.empty()) return std::nullopt;
    const bool whole =
        order_.offset.y == 0 && from.columns().min == from.columns().max &&
        box_.Contains({from.min.x, game_.heights.min * kSectionSize, from.min.z}) &&
        box_.Contains({from.max.x, game_.heights.max * kSectionSize + 31, from.max.z});
    JobChange change;
    // It takes the place of all, also of what was never generated.
    change.write.restores = whole && !game_.ungenerated.empty();
    absl::StatusOr<Document> column =
        whole ? Whole(sources.front(), position) : Merged(sources, now, change.counts);
    WK_RETURN_IF_ERROR(At(now.address.ToString(), column.status()));
    WK_ASSIGN_OR_RETURN(change.write.records, PackObject(ObjectKind::kColumn, *std::move(column)));
    if (now.status.ok() && SameContent(change.write.records, now.records)) return std::nullopt;
    change.write.edited = true;
    return change;
  }

 private:
  void Place(Value& entity) const {
    if (ComponentsOf(entity) == nullptr) return;
    Shift(*entity.As<Document>(), order_.offset, 1);
    RenewUuid(*entity.As<Document>());
  }

  // With its environments and tints.
  absl::StatusOr<Document> Whole(const StoredObject& source, ColumnPos position) const {
    WK_ASSIGN_OR_RETURN(auto holder, source.ToColumn(Schema::Default()));
    WK_RETURN_IF_ERROR(RefuseUnread(UnreadPartsOf(holder, kCellsAndHolders)));
    HolderParts parts(Schema::Default(), holder);
    if (position != source.address.column) InvalidateLight(parts, heights_, Lights::kGlobal);
    Document column = holder.Encode();
    if (Array* entities = EntitiesOf(column)) {
      for (Value& entity : *entities) Place(entity);
    }
    return column;
  }

  absl::StatusOr<Document> Merged(const std::vector<StoredObject>& sources, const StoredObject& now,
                                  Counts& counts) const {
    if (absl::IsNotFound(now.status))
      return FailedPrecondition(
          "has not been generated, and only a whole column can be put there: give an area, and an "
          "offset in multiples of 32");
    PlacedColumn to{now.address.column, {}};
    WK_ASSIGN_OR_RETURN(to.holder, now.ToColumn(Schema::Default()));
    Array coming;
    for (const StoredObject& source : sources) {
      PlacedColumn from{source.address.column, {}};
      WK_ASSIGN_OR_RETURN(from.holder, source.ToColumn(Schema::Default()));
      WK_RETURN_IF_ERROR(CopyBox(from, box_, order_.offset, to, game_, counts));
      const auto* entities = from.holder.Get<EntityChunk>();
      Box landing = CellsOf(to.position);
      landing.min.y = INT32_MIN;
      landing.max.y = INT32_MAX;
      for (size_t i = 0; entities != nullptr && i < entities->entities.size(); ++i) {
        Value entity = entities->entities[i].Encode();
        if (!StandsIn(box_, entity)) continue;
        Place(entity);
        if (StandsIn(landing, entity)) coming.push_back(std::move(entity));
      }
    }
    Document column = to.holder.Encode();
    if (coming.empty()) return column;
    Array* entities = EnsureEntities(column);
    if (entities == nullptr) return FailedPrecondition("its entities cannot be read");
    std::ranges::move(coming, std::back_inserter(*entities));
    return column;
  }

  RecordReader& source_;
  const std::string& world_;
  const JobOrder& order_;
  Box box_;
  Heights heights_;
  const games::Traits& game_;
  std::map<std::string, ColumnPos> targets_;  // by ListingKey
  std::vector<std::string> gaps_;
};

}  // namespace

absl::StatusOr<Area> DestinationOf(const JobOrder& order) {
  if (!order.box || !order.box->Contains(order.box->min)) return Invalid("a copy needs a box");
  const BlockPos by = order.offset;
  for (const BlockPos corner : {order.box->min, order.box->max, by})
    WK_RETURN_IF_ERROR(CheckWithinWorld(corner));
  for (const BlockPos corner : {order.box->min, order.box->max}) {
    const auto moved = [](int64_t a, int64_t b) {
      return static_cast<int32_t>(std::clamp<int64_t>(a + b, INT32_MIN, INT32_MAX));
    };
    WK_RETURN_IF_ERROR(
        CheckWithinWorld({moved(corner.x, by.x), corner.y + by.y, moved(corner.z, by.z)}));
  }
  return Moved(*order.box, by).columns();
}

absl::StatusOr<Job> RunCopy(RecordStore& store, RecordReader& source, const std::string& world,
                            Job job, const RunOptions& options) {
  const JobOrder order = job.order;
  WK_ASSIGN_OR_RETURN(const Area destination, DestinationOf(order));
  if (!order.box || order.scope != Scope{order.scope.world, destination})
    return Invalid("the scope of a copy is the world and the columns that its box lands in");
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store.Describe());
  const WorldInfo* target = universe.FindWorld(order.scope.world);
  if (target == nullptr) return FailedPrecondition("there is no world \"{}\"", order.scope.world);
  WK_ASSIGN_OR_RETURN(const UniverseInfo other, source.Describe());
  if (const WorldInfo* from = other.FindWorld(world);
      from != nullptr && from->origin.game != target->origin.game) {
    return FailedPrecondition("a world of {} cannot take the blocks of one of {}",
                              target->traits().title, from->traits().title);
  }
  Copier copier(source, world, order, *order.box, *target);
  WK_RETURN_IF_ERROR(copier.Survey());
  if (copier.empty()) return FailedPrecondition("world \"{}\" has no column there", world);
  job.worlds = {order.scope.world};
  JobTask task{.source = &copier, .claims_scope = true};
  task.wants = &ListedPair::was_there;
  task.decide = [&copier](const ListedPair&, const StoredObject&, const StoredObject& now) {
    return copier.Decide(now);
  };
  return RunJob(store, std::move(job), task, options);
}

}  // namespace worldkeep
