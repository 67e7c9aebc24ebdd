#include "worldkeep/chunks/environment.h"

#include <algorithm>
#include <set>

#include "util/byte_io.h"
#include "util/errors.h"
#include "worldkeep/chunks/coordinates.h"
#include "worldkeep/codecs/builder_codec.h"

namespace worldkeep {
namespace {

constexpr uint32_t kOneRunBytes = 8;

}  // namespace

EnvironmentChunk::EnvironmentChunk() : starts_(kMapCells + 1) {
  static const Bytes kUniform(size_t{kMapCells} * kOneRunBytes, 0);
  layout_.runs = kUniform;
  for (uint32_t i = 0; i <= kMapCells; ++i) starts_[i] = i * kOneRunBytes;
}

absl::StatusOr<EnvironmentChunk> EnvironmentChunk::FromLayout(Layout layout) {
  EnvironmentChunk environments;
  ByteReader reader(layout.runs.view());
  for (int i = 1; i <= kMapCells; ++i) {
    reader.Take(size_t{reader.Little<uint32_t>()} * 8 + 4);
    environments.starts_[i] = layout.runs.size() - reader.rest().size();
  }
  if (!reader.done()) return Invalid("the runs do not cover {} map cells", kMapCells);
  environments.layout_ = std::move(layout);
  return environments;
}

Codec<EnvironmentChunk> EnvironmentChunk::MakeCodec() {
  const Codec<Name> name =
      BuilderCodec<Name>().Field("Id", &Name::id).Field("Name", &Name::name, MaxSize(UINT16_MAX));
  return ConvertedCodec<EnvironmentChunk>(
      BuilderCodec<Layout>()
          .Field("Names", &Layout::names, ListOf(name))
          .Field("Runs", &Layout::runs, Required())
          .Build(),
      [](const EnvironmentChunk& environments) { return environments.layout_; }, FromLayout);
}

EnvironmentChunk::Runs EnvironmentChunk::RunsAt(int map_cell) const {
  ByteReader reader(layout_.runs.view().substr(starts_[map_cell]));
  Runs runs;
  runs.tops.resize(reader.Little<uint32_t>());
  runs.ids.resize(runs.tops.size() + 1);
  for (int32_t& top : runs.tops) top = reader.Little<int32_t>();
  for (int32_t& id : runs.ids) id = reader.Little<int32_t>();
  return runs;
}

std::string_view EnvironmentChunk::Get(int map_cell, int32_t y) const {
  const Runs runs = RunsAt(map_cell);
  const int32_t id = runs.ids[std::ranges::count_if(runs.tops, [y](int top) { return top < y; })];
  const auto name = std::ranges::find(layout_.names, id, &Name::id);
  return name == layout_.names.end() ? std::string_view() : name->name;
}

int32_t EnvironmentChunk::IdFor(std::string_view name) {
  const auto known = std::ranges::find(layout_.names, name, &Name::name);
  if (known != layout_.names.end()) return known->id;
  std::set<int32_t> taken;
  for (const Name& each : layout_.names) taken.insert(each.id);
  for (int i = 0; i < kMapCells; ++i) {
    for (const int32_t id : RunsAt(i).ids) taken.insert(id);
  }
  int32_t id = 1;  // Hytale keeps 0 for "Unknown"
  while (taken.contains(id)) ++id;
  layout_.names.push_back({id, std::string(name)});
  return id;
}

void EnvironmentChunk::Set(int map_cell, int32_t min_y, int32_t max_y, std::string_view name) {
  if (min_y > max_y) return;
  Runs old = RunsAt(map_cell);
  old.tops.push_back(INT32_MAX);
  Runs runs;
  const auto extend = [&runs](int32_t top, int32_t id) {
    if (!runs.tops.empty() && top <= runs.tops.back()) return;
    if (runs.ids.empty() || runs.ids.back() != id) {
      runs.ids.push_back(id);
      runs.tops.emplace_back();
    }
    runs.tops.back() = top;
  };
  for (size_t i = 0; min_y > INT32_MIN && i < old.ids.size(); ++i) {
    extend(std::min(old.tops[i], min_y - 1), old.ids[i]);
  }
  extend(max_y, IdFor(name));
  for (size_t i = 0; i < old.ids.size(); ++i) extend(old.tops[i], old.ids[i]);
  runs.tops.pop_back();

  std::string bytes;
  PutLittle(bytes, static_cast<uint32_t>(runs.tops.size()));
  for (const int32_t top : runs.tops) PutLittle(bytes, top);
  for (const int32_t id : runs.ids) PutLittle(bytes, id);
  const uint32_t old_size = starts_[map_cell + 1] - starts_[map_cell];
  layout_.runs.Edit().replace(starts_[map_cell], old_size, bytes);
  for (int i = map_cell + 1; i <= kMapCells; ++i) starts_[i] += bytes.size() - old_size;
}

}  // namespace worldkeep
