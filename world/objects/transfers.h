// Which unsaved changes belong together. Units with linked changes are saved in one commit, and if
// one of those changes has to be undone, so are the others. Its size follows the number of things
// that have exchanged something, not the number of exchanges.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "world/objects/save_units.h"

namespace worldkeep {

// The unsaved changes to one part of a unit.
struct Touch {
  enum class Part : uint8_t {
    kTie,      // none: it only keeps units together
    kAll,      // any: it is not known which
    kArrival,  // an entity has come with a letter
    kSelf,     // the entity, the player, the resource, the letter, or the column's own holder
    kSection,  // by y
    kCell,     // by IndexBlockInColumn, with its block entity
  };

  UnitId unit;
  Part part;
  int32_t key = 0;
  // Null for the part as a whole: an entity or a letter has come or gone, or a cell has changed.
  const detail::ComponentDefinition* component = nullptr;

  friend auto operator<=>(const Touch&, const Touch&) = default;
};

class Transfers {
 public:
  void Link(const std::vector<Touch>& touches);

  bool Concern(UnitId unit) const { return !links_.empty() && First(unit) != First(unit + 1); }
  std::vector<Touch> TouchesOf(UnitId unit) const;
  // Directly linked. One may be listed several times.
  std::vector<UnitId> PartnersOf(UnitId unit) const;

  // Call it for each unit of a set that includes all their partners.
  void MoveTo(Transfers& other, UnitId unit);

  // These, and all that have to be undone with them.
  std::set<Touch> Reach(std::vector<Touch> touches) const;
  // Takes a result of Reach.
  void Forget(const std::set<Touch>& touches);

 private:
  using Links = std::map<Touch, std::set<Touch>>;

  Links::const_iterator First(UnitId unit) const {
    return links_.lower_bound({unit, Touch::Part::kTie, INT32_MIN});
  }
  // The linked touches of the same unit that undoing this one undoes in part or in whole.
  void AddOverlapping(const Touch& touch, std::vector<Touch>& touches) const;

  Links links_;
};

}  // namespace worldkeep
