#include "luanti/column/light.h"

#include <algorithm>
#include <deque>

#include "luanti/column/node_light.h"

namespace worldkeep::luanti {
namespace {

// Each is the shift of its four bits.
constexpr int kDay = 0;
constexpr int kNight = 4;

struct LitCell {
  Section* section = nullptr;
  int cell = 0;
  NodeLight node{};
  bool is_void = true;

  int param1() const { return section == nullptr ? 0 : section->param1[cell]; }
  int Light(int bank) const {
    return std::max(node.source, node.passes ? param1() >> bank & 15 : 0);
  }
};

// One state of the column.
class LitColumn {
 public:
  LitColumn(Sections& sections, NodeLights& lights) : sections_(sections), lights_(lights) {}

  LitCell At(int32_t index) {
    const auto [found, added] = open_.try_emplace(index >> 15);
    auto& [section, nodes] = found->second;
    if (added) section = sections_.Of(index);
    if (section == nullptr) return {};
    const int cell = index & (kSectionCells - 1);
    nodes.resize(section->names.size());
    std::optional<LitCell>& node = nodes[section->ids[cell]];
    if (!node) node = {section, 0, lights_.Of(section->NameAt(cell)), section->IsVoid(cell)};
    return {section, cell, node->node, node->is_void};
  }

  // The light that the cell has from itself and from within the column.
  int Explained(int32_t index, int bank) {
    const NodeLight node = At(index).node;
    const Beside beside(index);
    if (node.passes_sun && At(beside.cells[0]).Light(bank) == kSunlight) return kSunlight;
    int light = node.source;
    for (const int32_t other : beside) light = std::max(light, At(other).Light(bank) - 1);
    return light;
  }

 private:
  Sections& sections_;
  NodeLights& lights_;
  std::map<int32_t, std::pair<Section*, std::vector<std::optional<LitCell>>>> open_;
};

// Light gets dimmer with each step, so none can keep itself alive. Correcting single cells until
// none is wrong therefore ends at the one right result.
class Relighter {
 public:
  Relighter(Sections& before, Sections& given, Sections& now, std::set<int32_t>& touched)
      : lights_(before, given),
        before_(before, lights_),
        given_(given, lights_),
        now_(now, lights_),
        touched_(touched) {}

  void Start(int32_t index) {
    const LitCell was = before_.At(index);
    const LitCell is = now_.At(index);
    if (was.node == is.node && (!is.node.passes || was.param1() == is.param1())) return;
    if (was.node.passes && !is.node.passes && was.param1() == is.param1())
      is.section->param1[is.cell] = 0;
    Changed(index, is);
    Doubt(index);
  }

  void Finish() {
    for (; !doubtful_.empty(); doubtful_.pop_front()) {
      queued_.at(doubtful_.front() >> 15)[doubtful_.front() & (kSectionCells - 1)] = false;
      Correct(doubtful_.front());
    }
    for (const int32_t index : at_border_) {
      const LitCell was = before_.At(index);
      const LitCell is = now_.At(index);
      std::optional<BlockNote>& note = is.section->blocks[EighthOfCell(is.cell)];
      if (note && (was.node != is.node || was.param1() != is.param1())) note->DoubtLight();
    }
  }

 private:
  void Doubt(int32_t index) {
    std::vector<bool>& queued =
        queued_.try_emplace(index >> 15, kSectionCells, false).first->second;
    if (!queued[index & (kSectionCells - 1)]) doubtful_.push_back(index);
    queued[index & (kSectionCells - 1)] = true;
  }

  void Changed(int32_t index, const LitCell& cell) {
    touched_.insert(index >> 15);
    if (std::optional<BlockNote>& note = cell.section->blocks[EighthOfCell(cell.cell)])
      note->flags |= BlockNote::kWorthSending;
    const Beside beside(index);
    if (beside.at_border()) at_border_.insert(index);
    for (const int32_t other : beside) Doubt(other);
  }

  // What reaches a cell from the next column, or from where nothing is generated, shows as light
  // that the column does not explain.
  int FromOutside(int32_t index, const LitCell& cell, int bank) {
    const Beside beside(index);
    const auto is_void = [this](int32_t other) { return now_.At(other).is_void; };
    if (!beside.at_border() && std::ranges::none_of(beside, is_void)) return 0;
    const LitCell was = before_.At(index);
    const std::optional<BlockNote>& note = cell.section->blocks[EighthOfCell(cell.cell)];
    if (bank == kDay && !was.node.passes_sun && is_void(beside.cells[0]) && note &&
        (note->flags & BlockNote::kUnderground) == 0)
      return kSunlight;
    const int copied = given_.At(index).param1();
    LitColumn& state = copied != 0 && copied != was.param1() ? given_ : before_;
    const int light = state.At(index).Light(bank);
    if (light == kSunlight && !is_void(beside.cells[0])) return 0;
    return light > state.Explained(index, bank) ? light : 0;
  }

  void Correct(int32_t index) {
    const LitCell cell = now_.At(index);
    if (!cell.node.passes) return;
    int param1 = 0;
    for (const int bank : {kDay, kNight}) {
      const int light = std::max(now_.Explained(index, bank), FromOutside(index, cell, bank));
      param1 |= (cell.node.passes_sun ? light : std::min(light, kSunlight - 1)) << bank;
    }
    if (param1 == cell.param1()) return;
    cell.section->param1[cell.cell] = param1;
    Changed(index, cell);
  }

  NodeLights lights_;
  LitColumn before_;
  LitColumn given_;
  LitColumn now_;
  std::set<int32_t>& touched_;
  std::deque<int32_t> doubtful_;
  std::map<int32_t, std::vector<bool>> queued_;  // by section: whether a cell is among those
  std::set<int32_t> at_border_;                  // the cells there that have been changed
};

}  // namespace

void Relight(Sections& before, Sections& given, Sections& now, const std::vector<int32_t>& changed,
             std::set<int32_t>& touched) {
  Relighter relighter(before, given, now, touched);
  for (const int32_t index : changed) relighter.Start(index);
  relighter.Finish();
}

}  // namespace worldkeep::luanti
