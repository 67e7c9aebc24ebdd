// How each kind of node treats light. A save has no definitions, so this goes by the light that the
// game has given such nodes in the same column, and failing that by the name.
#pragma once

#include <map>
#include <string>

#include "luanti/column/section.h"

namespace worldkeep::luanti {

inline constexpr int kSunlight = 15;

struct NodeLight {
  bool passes = false;  // its `param1` is light: by day in the low four bits, by night in the high
  bool passes_sun = false;  // sunlight goes down through it undimmed
  int source = 0;

  friend bool operator==(const NodeLight&, const NodeLight&) = default;
};

// For one thread at a time.
class NodeLights {
 public:
  // `given` is what an edit has made of `before`. Its new nodes have light only if it copied them,
  // or if it renamed others.
  NodeLights(Sections& before, Sections& given) : before_{before}, given_{given, &before} {}

  NodeLight Of(const std::string& name);

 private:
  struct Evidence {
    int lit = 0;
    int unlit = 0;  // beside light, or with a `param1` that is no light
    int sunlit = 0;
    int shaded = 0;                  // under sunlight, and without it
    int least_by_night = kSunlight;  // no source is dimmer than it shines
    int peaks = 0;                   // by night no neighbour is brighter
    int brought = 0;                 // lit, and not as the cell was before the edit
  };
  struct Survey {
    Sections& sections;
    Sections* earlier = nullptr;
    std::map<int32_t, std::vector<Evidence>> by_section{};

    Evidence Of(const std::string& name);
    const std::vector<Evidence>& In(int32_t y, const Section& section);
  };

  Survey before_;
  Survey given_;
  std::map<std::string, NodeLight> known_;
};

// The cells beside an IndexBlockInColumn that lie in its column. The first is that above it.
struct Beside {
  explicit Beside(int32_t index);

  const int32_t* begin() const { return cells.data(); }
  const int32_t* end() const { return cells.data() + count; }
  bool at_border() const { return count < cells.size(); }

  std::array<int32_t, 6> cells;
  size_t count = 2;
};

}  // namespace worldkeep::luanti
