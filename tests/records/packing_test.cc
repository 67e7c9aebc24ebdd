#include <hwy/targets.h>

#include "chunks/sample_terrain.h"
#include "codecs/inspect.h"
#include "records/packing.h"
#include "records/packing/schemes.h"
#include "records/records.h"
#include "tests/support/checks.h"
#include "tests/support/random.h"

namespace worldkeep {
namespace {

struct Scheme {
  std::optional<std::string> (*pack)(std::string_view);
  std::optional<std::string> (*unpack)(std::string_view, size_t);
};

void CheckScheme(Scheme scheme, const std::string& content, Random& random) {
  const std::string packed = scheme.pack(content).value();
  ASSERT_TRUE(scheme.unpack(packed, content.size()) == content);
  ASSERT_FALSE(scheme.unpack(packed, content.size() - 4));
  for (int i = 0; i < 5; ++i) {
    const auto misread = scheme.unpack(random.Damage(packed), content.size());
    ASSERT_EQ(misread.value_or(content).size(), content.size());
  }
}

// From uniform to noise, with cells that follow one neighbour or several.
std::string AnyCells(Random& random) {
  constexpr std::array<size_t, 4> kDistances = {1, kSectionSize, kMapCells, kSectionSize - 1};
  const int keep = 1 << random.Between(0, 16);
  const int values = 255 >> random.Between(0, 6);
  const int first = random.Between(0, 3);
  const int last = random.Between(first, 3);
  std::string cells(kSectionCells, '\0');
  for (size_t at = 0; at < cells.size(); ++at) {
    const size_t distance = kDistances[random.Between(first, last)];
    cells[at] = at < distance || random.OneIn(keep)
                    ? static_cast<char>(random.Between(0, values - 1))
                    : cells[at - distance];
  }
  return cells;
}

TEST(Packing, EverySchemeRoundTripsFromUniformToNoise) {
  Random random;
  for (int i = 0; i < 40; ++i) {
    const std::string cells = AnyCells(random);
    const std::string map = cells.substr(kMapCells, kMapCells * random.Between(1, 4));
    EnvironmentChunk environments;
    for (int n = 0; n < i * 40; ++n) {
      const auto y = static_cast<int32_t>(random.Bits()) >> random.Between(0, 1) * 24;
      environments.Set(random.Between(0, kMapCells - 1), y, INT32_MAX, random.OneIn(2) ? "A" : "B");
    }
    const std::string runs(environments.layout().runs.view());
    CheckScheme({PackCells, UnpackCells}, cells, random);
    CheckScheme({PackMap, UnpackMap}, map, random);
    std::string tints;
    for (const char cell : cells.substr(0, kMapCells))
      tints += {cell, 'g', static_cast<char>(cell * 7), 'a'};
    CheckScheme({PackTabledMap, UnpackTabledMap}, tints, random);
    CheckScheme({PackRuns, UnpackRuns}, runs, random);
    CheckScheme({PackDenseCells, UnpackDenseCells},
                (cells + cells).substr(0, std::array{4096, 32768, 65536}[i % 3]), random);
    CheckScheme({PackDenseMap, UnpackDenseMap}, map, random);
    CheckScheme({PackDenseRuns, UnpackDenseRuns}, runs, random);
  }
}

TEST(Packing, OneCellOrRunAtAnyEdgeSurvives) {
  Random random;
  for (const int start : {0, 1, 31, 32, 1023, 1024, 32736, 32767}) {
    for (const int length : {1, 16, 17, 33, kSectionCells}) {
      std::string cells(kSectionCells, 'a');
      std::fill_n(cells.begin() + start, std::min(length, kSectionCells - start), 'b');
      CheckScheme({PackCells, UnpackCells}, cells, random);
      CheckScheme({PackDenseCells, UnpackDenseCells}, cells, random);
    }
  }
}

TEST(Packing, EveryInstructionSetGivesTheSameBytes) {
  const std::vector<int64_t> targets = hwy::SupportedAndGeneratedTargets();
  Random random;
  for (int i = 0; i < 40; ++i) {
    const std::string cells = AnyCells(random);
    const std::string packed = PackCells(cells).value();
    for (const int64_t target : targets) {
      hwy::SetSupportedTargetsForTest(target);
      EXPECT_TRUE(PackCells(cells) == packed && UnpackCells(packed, cells.size()) == cells)
          << hwy::TargetName(target);
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST(Packing, AnyBytesSurviveUnderAnyKey) {
  Random random;
  for (const char* key : {"Cells", "Heights", "Runs", "Ticking", "Other"}) {
    for (const size_t size : {0, 63, 64, 1000, 1024, 4096, 8192, 32768, 32769}) {
      const Document document = {
          {key, Bytes(random.Noise(size))}, {key, Bytes(size, 0)}, {key, Bytes(size, 255)}};
      const std::string payload = ToCapnp(document, VoxelPacker()).value();
      EXPECT_EQ(FromCapnp(payload, VoxelPacker()).value(), document);
      EXPECT_EQ(FromCapnp(RepackDense(payload).value().value_or(payload), VoxelPacker()).value(),
                document);
      EXPECT_EQ(UnpackedSizeOf(payload).value(), UnpackedSize(document));
    }
  }
}

TEST(Packing, DenseIsSmallerAndIsDoneOnce) {
  size_t before = 0;
  size_t after = 0;
  const auto records =
      PackObject(ObjectKind::kColumn, SampleColumn(Schema::Default(), {0, 0}, 11).Encode()).value();
  for (const Record& record : records) {
    const std::string dense = RepackDense(record.payload).value().value_or(record.payload);
    EXPECT_TRUE(SamePayloads(dense, record.payload));
    EXPECT_EQ(RepackDense(dense).value(), std::nullopt);
    before += record.payload.size();
    after += dense.size();
  }
  EXPECT_LT(after, before * 0.85);
}

}  // namespace

}  // namespace worldkeep
