#include "world/objects/save_units.h"

#include <algorithm>

namespace worldkeep {

Piece& Pieces::Add(Piece::Kind kind) {
  ++last_id_;
  if (kind == Piece::Kind::kSentLetter) ++sent_letters_;
  return all_.emplace(last_id_, Piece{last_id_, kind}).first->second;
}

void Pieces::Erase(Piece& piece) {
  if (piece.kind == Piece::Kind::kSentLetter) --sent_letters_;
  const PieceId id = piece.id;
  all_.erase(id);
}

Piece* Pieces::Find(PieceId id) {
  const auto found = all_.find(id);
  return found == all_.end() ? nullptr : &found->second;
}

void Pieces::Bind(Piece& piece, detail::AnyRef ref) {
  if (ref.index >= by_slot_.size()) by_slot_.resize(ref.index + 1);
  by_slot_[ref.index] = &piece;
  piece.ref = ref;
  piece.parked.reset();
}

void Pieces::Unbind(Piece& piece) { by_slot_[std::exchange(piece.ref, {}).index] = nullptr; }

std::vector<Piece*> Pieces::Dirty() {
  std::ranges::sort(dirty_);
  dirty_.erase(std::unique(dirty_.begin(), dirty_.end()), dirty_.end());
  std::vector<Piece*> dirty;
  dirty.reserve(dirty_.size());
  for (const PieceId id : std::exchange(dirty_, {})) {
    Piece* piece = Find(id);
    if (piece == nullptr || !piece->dirty) continue;
    dirty.push_back(piece);
    dirty_.push_back(id);
  }
  return dirty;
}

}  // namespace worldkeep
