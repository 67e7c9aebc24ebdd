#include "hytale/column/section_environments.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "chunks/column_access.h"
#include "codecs/inspect.h"
#include "hytale/column/environment_payload.h"
#include "util/byte_io.h"
#include "worldkeep/chunks/environment.h"

namespace worldkeep::hytale {
namespace {

constexpr const char* kEnvironment = "Environment";
constexpr const char* kEnvironmentChunk = "EnvironmentChunk";
// What the game calls an id without a name.
constexpr const char* kUnknown = "Unknown";
constexpr int32_t kNameless = 0;

Document UsualEnvironment() { return {{"Data", Bytes()}}; }

const Codec<EnvironmentChunk>& RunsCodec() {
  static const auto* const kCodec = new Codec<EnvironmentChunk>(EnvironmentChunk::MakeCodec());
  return *kCodec;
}

// Cuts sections out of a column's runs.
class Cutter {
 public:
  explicit Cutter(const EnvironmentChunk& column) {
    for (const auto& [id, name] : column.layout().names) names_.emplace(id, name);
    runs_.reserve(kMapCells);
    for (int cell = 0; cell < kMapCells; ++cell) {
      EnvironmentChunk::Runs runs = column.RunsAt(cell);
      if (runs_.empty() || runs.tops != runs_.back().tops || runs.ids != runs_.back().ids)
        runs_.push_back(std::move(runs));
      runs_of_cell_[cell] = runs_.size() - 1;
    }
  }

  // In as near to that form as its content allows.
  std::string Payload(int32_t y, const EnvironmentForm& form) const {
    if (!form.payload.empty() && ContentOf(y) == form.content) return form.payload;
    SectionEnvironment section;
    std::map<std::string_view, uint32_t> places;
    const auto place_of = [&](int32_t id) {
      const auto name = names_.find(id);
      const auto [place, added] =
          places.emplace(name == names_.end() ? kUnknown : name->second, section.names.size());
      if (added) section.names.emplace_back(place->first);
      return place->second;
    };
    for (const uint32_t id : form.names) place_of(static_cast<int32_t>(id));

    std::map<SectionEnvironment::Record, uint16_t> numbers;
    std::vector<int> number_of_runs(runs_.size(), -1);
    SectionEnvironment::Record record;
    const auto number_of = [&](int cell) {
      int& number = number_of_runs[runs_of_cell_[cell]];
      if (number >= 0) return number;
      record.clear();
      ForEachRun(runs_[runs_of_cell_[cell]], y, [&](uint8_t top, int32_t id) {
        const uint32_t name = place_of(id);
        if (record.empty() || record.back().name != name) record.push_back({top, name});
        record.back().top = top;
      });
      const auto [known, added] = numbers.try_emplace(record, numbers.size());
      if (added) section.records.push_back(record);
      return number = known->second;
    };
    for (const uint32_t cell : form.records) number_of(static_cast<int>(cell % kMapCells));
    section.cells.resize(kMapCells);
    for (int i = 0; i < kMapCells; ++i) {
      const int cell = form.by_x ? IndexInMap(i >> 5, i) : i;
      section.cells[cell] = number_of(cell);
    }

    const bool uniform = section.records.size() == 1 && section.records.front().size() == 1;
    section.mode = form.mode == SectionEnvironment::kDistinct ||
                           (form.mode == SectionEnvironment::kUniform && uniform)
                       ? form.mode
                       : uint8_t{SectionEnvironment::kEachCell};
    return WritePayload(section);
  }

  uint64_t ContentOf(int32_t y) const { return ContentHash(Bytes(Payload(y, {}))); }

  bool HasNames(int32_t y) const {
    bool any = false;
    for (size_t i = 0; i < runs_.size() && !any; ++i)
      ForEachRun(runs_[i], y, [&](uint8_t, int32_t id) { any = any || names_.contains(id); });
    return any;
  }

 private:
  // With their tops within the section.
  template <class Visit>
  static void ForEachRun(const EnvironmentChunk::Runs& runs, int32_t y, const Visit& visit) {
    int64_t covered = -1;
    for (size_t i = 0; covered < kSectionSize - 1; ++i) {
      const int64_t top =
          i == runs.tops.size() ? kSectionSize : runs.tops[i] - int64_t{y} * kSectionSize;
      if (top <= covered) continue;
      covered = std::min<int64_t>(top, kSectionSize - 1);
      visit(static_cast<uint8_t>(covered), runs.ids[i]);
    }
  }

  absl::flat_hash_map<int32_t, std::string_view> names_;
  std::vector<EnvironmentChunk::Runs> runs_;  // once for neighbours that have the same
  std::array<uint16_t, kMapCells> runs_of_cell_{};
};

struct ReadSection {
  int32_t y = 0;
  Document* components = nullptr;
  Bytes data{};
  SectionEnvironment content{};
  std::vector<uint32_t> ids{};  // of its names
};

std::vector<ReadSection> ReadSections(Document& column) {
  std::vector<ReadSection> sections;
  for (const auto& [y, holder] : SectionsOf(column)) {
    ReadSection section{y, ComponentsOf(*holder)};
    if (section.components == nullptr || !HasOnce(*section.components, kEnvironment)) continue;
    const Document& component = *section.components->Get<Document>(kEnvironment);
    const Value* version = component.Find("Version");
    if (component.Get<Bytes>("Data") == nullptr || (version != nullptr && *version != 0)) continue;
    section.data = *component.Get<Bytes>("Data");
    if (ReadPayload(section.data.view(), section.content).ok())
      sections.push_back(std::move(section));
  }
  return sections;
}

// There is at least one section. `gaps`: whether the column has sections below those, and above.
EnvironmentChunk Join(std::vector<ReadSection>& sections, std::pair<bool, bool> gaps) {
  EnvironmentChunk::Layout layout;
  std::map<std::string_view, int32_t> ids;
  for (ReadSection& section : sections) {
    for (const std::string& name : section.content.names) {
      const auto [id, added] = ids.emplace(name, ids.size() + 1);
      if (added) layout.names.push_back({id->second, name});
      section.ids.push_back(id->second);
    }
  }
  std::string& bytes = layout.runs.Edit();
  EnvironmentChunk::Runs runs;
  const auto extend = [&runs](int32_t top, int32_t id) {
    if (runs.ids.empty() || runs.ids.back() != id) {
      runs.ids.push_back(id);
      runs.tops.emplace_back();
    }
    runs.tops.back() = top;
  };
  for (int cell = 0; cell < kMapCells; ++cell) {
    runs.tops.clear();
    runs.ids.clear();
    for (const ReadSection& section : sections) {
      const int32_t bottom = section.y * kSectionSize;
      if (runs.tops.empty() ? gaps.first : runs.tops.back() < bottom - 1)
        extend(bottom - 1, kNameless);
      for (const auto& [top, name] : section.content.records[section.content.cells[cell]])
        extend(bottom + top, static_cast<int32_t>(section.ids[name]));
    }
    if (gaps.second) extend(0, kNameless);
    runs.tops.pop_back();
    PutLittle<uint32_t>(bytes, runs.tops.size());
    for (const int32_t top : runs.tops) PutLittle(bytes, top);
    for (const int32_t id : runs.ids) PutLittle(bytes, id);
  }
  return EnvironmentChunk::FromLayout(std::move(layout)).value();
}

// The smallest that gives the section's payload back.
EnvironmentForm FormOf(const ReadSection& section, const Cutter& cutter) {
  EnvironmentForm form{section.content.mode};
  const auto fits = [&] { return cutter.Payload(section.y, form) == section.data.view(); };
  for (const bool with_names : {false, true}) {
    if (with_names) form.names = section.ids;
    for (const bool by_x : {false, true}) {
      form.by_x = by_x;
      if (fits()) return form;
    }
  }
  form.records.resize(section.content.records.size());
  for (int cell = kMapCells; cell-- > 0;) form.records[section.content.cells[cell]] = cell;
  if (fits()) return form;
  return {.mode = form.mode,
          .payload = std::string(section.data.view()),
          .content = cutter.ContentOf(section.y)};
}

}  // namespace

void JoinEnvironments(Document& column, LayoutNote& note) {
  const std::vector<SectionSlot> all = SectionsOf(column);
  if (all.empty() || ComponentsOf(column)->Find(kEnvironmentChunk) != nullptr) return;
  std::vector<ReadSection> sections = ReadSections(column);
  note.environments_in_sections = !sections.empty() || note.stamped_blocks || note.heights_apart;
  if (sections.empty()) return;
  const EnvironmentChunk joined =
      Join(sections, {all.front().y<sections.front().y, all.back().y> sections.back().y});
  const Cutter cutter(joined);
  for (const ReadSection& section : sections) {
    SectionNote& noted = note.sections[section.y];
    noted.form = FormOf(section, cutter);
    section.components->Get<Document>(kEnvironment)->Set("Data", Bytes());
    noted.environment = Slot::Take(*section.components, kEnvironment, UsualEnvironment());
  }
  ComponentsOf(column)->Append(kEnvironmentChunk, RunsCodec().Encode(joined));
}

void SplitEnvironments(Document& column, const LayoutNote& note) {
  const Document* stored = ComponentOf(column, kEnvironmentChunk);
  if (!note.environments_in_sections || stored == nullptr) return;
  const absl::StatusOr<EnvironmentChunk> joined = RunsCodec().Decode(*stored);
  if (!joined.ok()) return;
  ComponentsOf(column)->Remove(kEnvironmentChunk);
  const Cutter cutter(*joined);
  for (const auto& [y, holder] : SectionsOf(column)) {
    const SectionNote& noted = note.Section(y);
    const Document* components = ComponentsOf(*holder);
    if ((components != nullptr && components->Find(kEnvironment) != nullptr) ||
        (!noted.environment && !cutter.HasNames(y)))
      continue;
    const Slot slot = noted.environment.value_or(Slot{UINT32_MAX});
    Document component = slot.Frame(UsualEnvironment());
    component.Set("Data", Bytes(cutter.Payload(y, noted.form)));
    slot.PutBack(EditComponentsOf(*holder), kEnvironment, std::move(component));
  }
}

}  // namespace worldkeep::hytale
