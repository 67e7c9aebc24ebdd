#include "world/saving/save_batch.h"

#include <unordered_map>

namespace worldkeep {
namespace {

class CutTaker {
 public:
  explicit CutTaker(Keeper& keeper) : keeper_(keeper) {}

  Cut Take(std::vector<Piece*> pieces, const std::vector<Resident*>& unread) {
    cut_.changes.reserve(pieces.size());
    std::vector<std::pair<size_t, PieceId>> needs;
    while (!pieces.empty()) {
      Piece& piece = *pieces.back();
      pieces.pop_back();
      if (piece.saving) continue;
      const size_t place = cut_.changes.size();
      Add(piece);
      const std::vector<PieceId> partners = PartnersOf(piece);
      for (const PieceId id : partners) {
        Piece* partner = keeper_.pieces().Find(id);
        if (partner == nullptr) continue;
        needs.emplace_back(place, id);
        pieces.push_back(partner);
      }
    }
    std::unordered_map<PieceId, size_t> places;
    for (size_t i = 0; !needs.empty() && i < cut_.changes.size(); ++i)
      places[cut_.changes[i].id] = i;
    for (const auto& [place, id] : needs) cut_.joins.emplace_back(place, places.at(id));
    for (Resident* column : unread) cut_.objects[PlaceOf(column)].unread = true;
    return std::move(cut_);
  }

 private:
  std::vector<PieceId> PartnersOf(const Piece& piece) {
    std::vector<PieceId> partners;
    if (keeper_.transfers().Concern(piece.id)) {
      partners = keeper_.transfers().PartnersOf(piece.id);
      keeper_.transfers().MoveTo(cut_.transfers, piece.id);
    }
    if (piece.kind == Piece::Kind::kEntity && piece.home != nullptr && !piece.errand &&
        !piece.home->stored.terrain)
      partners.push_back(piece.home->body->id);
    return partners;
  }

  int PlaceOf(Resident* resident) {
    if (resident == nullptr) return kNoObject;
    const auto [place, added] = objects_.try_emplace(resident, cut_.objects.size());
    if (added) {
      resident->saving = true;
      cut_.objects.push_back({resident->address, resident->notice, resident->touched,
                              resident->revision, resident->stored});
    }
    return place->second;
  }

  void Add(Piece& piece) {
    piece.dirty = false;
    piece.saving = true;
    CutChange& change = cut_.changes.emplace_back(CutChange{piece.id, piece.kind, piece.version});
    const bool is_entity = piece.kind == Piece::Kind::kEntity;
    change.errand = piece.errand;
    change.suspect = piece.refused;
    change.rank = piece.rank;
    if (is_entity) change.from = PlaceOf(piece.stored_in);
    if (!is_entity || !piece.errand) change.to = PlaceOf(piece.home);
    if (piece.errand) {
      change.value = piece.errand->holder;
      PlaceOf(piece.home);  // it may have to take the entity back
    } else if (piece.kind == Piece::Kind::kTerrain) {
      change.value = Shared(keeper_.UnsettledTerrain(*piece.home));
      change.sections = piece.home->UnsavedSections();
      piece.home->ticks_saved = keeper_.now();
    } else if (piece.home != nullptr) {
      change.value = keeper_.ValueOf(piece);
    }
  }

  Keeper& keeper_;
  Cut cut_;
  std::unordered_map<const Resident*, int> objects_;
};

void RecordSaved(Keeper& keeper, Piece& piece, CutChange& change, Resident* to) {
  if (piece.errand) piece.errand->Complete(absl::OkStatus());
  piece.stored_in = to;
  if (piece.kind == Piece::Kind::kTerrain) {
    piece.saved.reset();
    to->terrain_saved = to->revision.number;
    std::erase_if(to->unsaved_sections,
                  [&](const auto& each) { return each.second <= change.version; });
  } else if (to != nullptr) {
    piece.saved.swap(change.value);
    if (piece.errand) piece.parked = piece.saved;  // a player who has moved on
    piece.errand.reset();
  } else if (piece.errand || (!piece.live() && piece.home == nullptr && !piece.dirty)) {
    if (piece.kind == Piece::Kind::kEntity) keeper.homes().Attach(piece, nullptr);
    keeper.pieces().Erase(piece);
  }
}

}  // namespace

Cut TakeCut(Keeper& keeper, std::vector<Piece*> pieces, const std::vector<Resident*>& unread) {
  return CutTaker(keeper).Take(std::move(pieces), unread);
}

void RecordCut(Keeper& keeper, Cut& cut) {
  std::vector<Resident*> residents;
  residents.reserve(cut.objects.size());
  for (CutObject& object : cut.objects) {
    Resident& resident = *residents.emplace_back(keeper.residents().Find(object.address));
    resident.saving = resident.refused = false;
    resident.revision = object.revision;
    std::swap(resident.stored, object.stored);
    if (resident.is_column()) keeper.residents().Measure(resident);
  }
  for (CutChange& change : cut.changes) {
    Piece& piece = *keeper.pieces().Find(change.id);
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
