#include "world/saving/save_batch.h"

#include <unordered_map>

namespace worldkeep {
namespace {

class CutTaker {
 public:
  explicit CutTaker(ObjectTracker& keeper) : keeper_(keeper) {}

  SaveBatch Take(std::vector<SaveUnit*> pieces, const std::vector<TrackedObject*>& unread) {
    cut_.changes.reserve(pieces.size());
    std::vector<std::pair<size_t, PieceId>> needs;
    while (!pieces.empty()) {
      SaveUnit& piece = *pieces.back();
      pieces.pop_back();
      if (piece.saving) continue;
      const size_t place = cut_.changes.size();
      Add(piece);
      const std::vector<PieceId> partners = PartnersOf(piece);
      for (const PieceId id : partners) {
        SaveUnit* partner = keeper_.pieces().Find(id);
        if (partner == nullptr) continue;
        needs.emplace_back(place, id);
        pieces.push_back(partner);
      }
    }
    std::unordered_map<PieceId, size_t> places;
    for (size_t i = 0; !needs.empty() && i < cut_.changes.size(); ++i)
      places[cut_.changes[i].id] = i;
    for (const auto& [place, id] : needs) cut_.joins.emplace_back(place, places.at(id));
    for (TrackedObject* column : unread) cut_.objects[PlaceOf(column)].unread = true;
    return std::move(cut_);
  }

 private:
  std::vector<PieceId> PartnersOf(const SaveUnit& piece) {
    std::vector<PieceId> partners;
    if (keeper_.transfers().Concern(piece.id)) {
      partners = keeper_.transfers().PartnersOf(piece.id);
      keeper_.transfers().MoveTo(cut_.transfers, piece.id);
    }
    if (piece.kind == SaveUnit::Kind::kEntity && piece.home != nullptr && !piece.errand &&
        !piece.home->stored.terrain)
      partners.push_back(piece.home->body->id);
    return partners;
  }

  int PlaceOf(TrackedObject* resident) {
    if (resident == nullptr) return kNoObject;
    const auto [place, added] = objects_.try_emplace(resident, cut_.objects.size());
    if (added) {
      resident->saving = true;
      cut_.objects.push_back({resident->address, resident->notice, resident->touched,
                              resident->revision, resident->stored});
    }
    return place->second;
  }

  void Add(SaveUnit& piece) {
    piece.dirty = false;
    piece.saving = true;
    CutChange& change = cut_.changes.emplace_back(CutChange{piece.id, piece.kind, piece.version});
    const bool is_entity = piece.kind == SaveUnit::Kind::kEntity;
    change.errand = piece.errand;
    change.suspect = piece.refused;
    change.rank = piece.rank;
    if (is_entity) change.from = PlaceOf(piece.stored_in);
    if (!is_entity || !piece.errand) change.to = PlaceOf(piece.home);
    if (piece.errand) {
      change.value = piece.errand->holder;
      PlaceOf(piece.home);  // it may have to take the entity back
    } else if (piece.kind == SaveUnit::Kind::kTerrain) {
      change.value = Shared(keeper_.UnsettledTerrain(*piece.home));
      change.sections = piece.home->UnsavedSections();
      piece.home->ticks_saved = keeper_.now();
    } else if (piece.home != nullptr) {
      change.value = keeper_.ValueOf(piece);
    }
  }

  ObjectTracker& keeper_;
  SaveBatch cut_;
  std::unordered_map<const TrackedObject*, int> objects_;
};

void RecordSaved(ObjectTracker& keeper, SaveUnit& piece, CutChange& change, TrackedObject* to) {
  if (piece.errand) piece.errand->Complete(absl::OkStatus());
  piece.stored_in = to;
  if (piece.kind == SaveUnit::Kind::kTerrain) {
    piece.saved.reset();
    to->terrain_saved = to->revision.number;
    std::erase_if(to->unsaved_sections,
                  [&](const auto& each) { return each.second <= change.version; });
  } else if (to != nullptr) {
    piece.saved.swap(change.value);
    if (piece.errand) piece.parked = piece.saved;  // a player who has moved on
    piece.errand.reset();
  } else if (piece.errand || (!piece.live() && piece.home == nullptr && !piece.dirty)) {
    if (piece.kind == SaveUnit::Kind::kEntity) keeper.homes().Attach(piece, nullptr);
    keeper.pieces().Erase(piece);
  }
}

}  // namespace

SaveBatch TakeCut(ObjectTracker& keeper, std::vector<SaveUnit*> pieces, const std::vector<TrackedObject*>& unread) {
  return CutTaker(keeper).Take(std::move(pieces), unread);
}

void RecordCut(ObjectTracker& keeper, SaveBatch& cut) {
  std::vector<TrackedObject*> residents;
  residents.reserve(cut.objects.size());
  for (CutObject& object : cut.objects) {
    TrackedObject& resident = *residents.emplace_back(keeper.residents().Find(object.address));
    resident.saving = resident.refused = false;
    resident.revision = object.revision;
    std::swap(resident.stored, object.stored);
    if (resident.is_column()) keeper.residents().Measure(resident);
  }
  for (CutChange& change : cut.changes) {
    SaveUnit& piece = *keeper.pieces().Find(change.id);
    piece.saving = piece.refused = false;
    if (change.outcome.ok()) {
      RecordSaved(keeper, piece, change, change.to == kNoObject ? nullptr : residents[change.to]);
    } else {
      keeper.pieces().MarkChanged(piece);
      cut.transfers.MoveTo(keeper.transfers(), piece.id);
    }
  }
}

}  // namespace worldkeep
