#include "world/saving/save_batch.h"

#include <unordered_map>

namespace worldkeep {
namespace {

class BatchBuilder {
 public:
  explicit BatchBuilder(ObjectTracker& tracker) : tracker_(tracker) {}

  SaveBatch Take(std::vector<SaveUnit*> units, const std::vector<TrackedObject*>& unread) {
    batch_.changes.reserve(units.size());
    std::vector<std::pair<size_t, UnitId>> needs;
    while (!units.empty()) {
      SaveUnit& unit = *units.back();
      units.pop_back();
      if (unit.saving) continue;
      const size_t place = batch_.changes.size();
      Add(unit);
      const std::vector<UnitId> partners = PartnersOf(unit);
      for (const UnitId id : partners) {
        SaveUnit* partner = tracker_.units().Find(id);
        if (partner == nullptr) continue;
        needs.emplace_back(place, id);
        units.push_back(partner);
      }
    }
    std::unordered_map<UnitId, size_t> places;
    for (size_t i = 0; !needs.empty() && i < batch_.changes.size(); ++i)
      places[batch_.changes[i].id] = i;
    for (const auto& [place, id] : needs) batch_.joins.emplace_back(place, places.at(id));
    for (TrackedObject* column : unread) batch_.objects[PlaceOf(column)].unread = true;
    return std::move(batch_);
  }

 private:
  std::vector<UnitId> PartnersOf(const SaveUnit& unit) {
    std::vector<UnitId> partners;
    if (tracker_.transfers().Concern(unit.id)) {
      partners = tracker_.transfers().PartnersOf(unit.id);
      tracker_.transfers().MoveTo(batch_.transfers, unit.id);
    }
    if (unit.kind == SaveUnit::Kind::kEntity && unit.host != nullptr && !unit.delivery &&
        !unit.host->stored.terrain)
      partners.push_back(unit.host->body->id);
    return partners;
  }

  int PlaceOf(TrackedObject* object) {
    if (object == nullptr) return kNoObject;
    const auto [place, added] = objects_.try_emplace(object, batch_.objects.size());
    if (added) {
      object->saving = true;
      batch_.objects.push_back(
          {object->address, object->notice, object->touched, object->revision, object->stored});
    }
    return place->second;
  }

  void Add(SaveUnit& unit) {
    unit.dirty = false;
    unit.saving = true;
    BatchChange& change =
        batch_.changes.emplace_back(BatchChange{unit.id, unit.kind, unit.version});
    const bool is_entity = unit.kind == SaveUnit::Kind::kEntity;
    change.delivery = unit.delivery;
    change.suspect = unit.refused;
    change.rank = unit.rank;
    if (is_entity) change.from = PlaceOf(unit.stored_in);
    if (!is_entity || !unit.delivery) change.to = PlaceOf(unit.host);
    if (unit.delivery) {
      change.value = unit.delivery->holder;
      PlaceOf(unit.host);  // it may have to take the entity back
    } else if (unit.kind == SaveUnit::Kind::kTerrain) {
      change.value = Shared(tracker_.ChangedTerrain(*unit.host));
      change.sections = unit.host->UnsavedSections();
      unit.host->ticks_saved = tracker_.now();
    } else if (unit.host != nullptr) {
      change.value = tracker_.ValueOf(unit);
    }
  }

  ObjectTracker& tracker_;
  SaveBatch batch_;
  std::unordered_map<const TrackedObject*, int> objects_;
};

void RecordSaved(ObjectTracker& tracker, SaveUnit& unit, BatchChange& change, TrackedObject* to) {
  if (unit.delivery) unit.delivery->Complete(absl::OkStatus());
  unit.stored_in = to;
  if (unit.kind == SaveUnit::Kind::kTerrain) {
    unit.saved.reset();
    to->terrain_saved = to->revision.number;
    std::erase_if(to->unsaved_sections,
                  [&](const auto& each) { return each.second <= change.version; });
  } else if (to != nullptr) {
    unit.saved.swap(change.value);
    if (unit.delivery) unit.pending = unit.saved;  // a player who has moved on
    unit.delivery.reset();
  } else if (unit.delivery || (!unit.live() && unit.host == nullptr && !unit.dirty)) {
    if (unit.kind == SaveUnit::Kind::kEntity) tracker.placement().Attach(unit, nullptr);
    tracker.units().Erase(unit);
  }
}

}  // namespace

SaveBatch TakeSaveBatch(ObjectTracker& tracker, std::vector<SaveUnit*> units,
                        const std::vector<TrackedObject*>& unread) {
  return BatchBuilder(tracker).Take(std::move(units), unread);
}

void RecordSaveBatch(ObjectTracker& tracker, SaveBatch& batch) {
  std::vector<TrackedObject*> objects;
  objects.reserve(batch.objects.size());
  for (BatchObject& object : batch.objects) {
    TrackedObject& tracked = *objects.emplace_back(tracker.objects().Find(object.address));
    tracked.saving = tracked.refused = false;
    tracked.revision = object.revision;
    std::swap(tracked.stored, object.stored);
    if (tracked.is_column()) tracker.objects().Measure(tracked);
  }
  for (BatchChange& change : batch.changes) {
    SaveUnit& unit = *tracker.units().Find(change.id);
    unit.saving = unit.refused = false;
    if (change.outcome.ok()) {
      RecordSaved(tracker, unit, change, change.to == kNoObject ? nullptr : objects[change.to]);
    } else {
      tracker.units().MarkChanged(unit);
      batch.transfers.MoveTo(tracker.transfers(), unit.id);
    }
  }
}

}  // namespace worldkeep
