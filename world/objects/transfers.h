// Which unsaved changes belong together. Pieces with linked changes are saved in one commit, and if
// one of those changes has to be undone, so are the others. Its size follows the number of things
// that have exchanged something, not the number of exchanges.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "world/objects/save_units.h"

namespace worldkeep {

// The unsaved changes to one part of a piece.
struct Touch {
  enum class Part : uint8_t {
    kTie,      // none: it only keeps pieces together
    kAll,      // any: it is not known which
    kArrival,  // an entity has come with a letter
    kSelf,     // the entity, the player, the resource, the letter, or the column's own holder
    kSection,  // by y
    kCell,     // by IndexBlockInColumn, with its block entity
  };

  PieceId piece;
  Part part;
  int32_t key = 0;
  // Null for the part as a whole: an entity or a letter has come or gone, or a cell has changed.
  const detail::ComponentDefinition* component = nullptr;

  friend auto operator<=>(const Touch&, const Touch&) = default;
};

class Transfers {
 public:
  void Link(const std::vector<Touch>& touches);

  bool Concern(PieceId piece) const { return !links_.empty() && First(piece) != First(piece + 1); }
  std::vector<Touch> TouchesOf(PieceId piece) const;
  // Directly linked. One may be listed several times.
  std::vector<PieceId> PartnersOf(PieceId piece) const;

  // For a set of pieces that has all its partners in it.
  void MoveTo(Transfers& other, PieceId piece);

  // These, and all that have to be undone with them.
  std::set<Touch> Reach(std::vector<Touch> touches) const;
  // Takes such a set.
  void Forget(const std::set<Touch>& touches);

 private:
  using Links = std::map<Touch, std::set<Touch>>;

  Links::const_iterator First(PieceId piece) const {
    return links_.lower_bound({piece, Touch::Part::kTie, INT32_MIN});
  }
  // The linked touches of the same piece that undoing this one undoes in part or in whole.
  void AddOverlapping(const Touch& touch, std::vector<Touch>& touches) const;

  Links links_;
};

}  // namespace worldkeep
