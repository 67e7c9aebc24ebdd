#include "hytale/region_file.h"

#include <fcntl.h>

#include "tests/support/checks.h"
#include "tests/support/random.h"
#include "util/byte_io.h"

namespace worldkeep::hytale {
namespace {

constexpr size_t kFirstSegment = 4128;

std::string Region(const std::vector<std::pair<int, std::string>>& slots) {
  const TemporaryFolder folder = TemporaryFolder::Create().value();
  RegionWriter writer = RegionWriter::Create(folder.path() / "r").value();
  for (const auto& [slot, bson] : slots)
    EXPECT_TRUE(writer.Add(slot, RegionWriter::MakeBlob(bson)).ok());
  EXPECT_TRUE(writer.Finish().ok());
  return File::Open(folder.path() / "r", O_RDONLY)->Read(0, 1 << 20).value();
}

absl::StatusOr<std::string> Slice(const std::string& file, uint64_t offset, size_t size) {
  return file.substr(std::min(offset, file.size()), size);
}

absl::StatusOr<std::optional<std::string>> Read(const std::string& file, int slot) {
  WK_ASSIGN_OR_RETURN(const auto reader, RegionReader::Open(std::bind_front(Slice, file)));
  return reader.Read(slot);
}

std::string With(std::string file, size_t offset, int32_t number) {
  StoreLittle(&file[offset], 0, SwapBytes(number));
  return file;
}

TEST(RegionFile, NamesAndSlotsFollowFromTheColumn) {
  EXPECT_EQ(RegionFileName(RegionPos::Of({-43, 32})), "-2.1.region.bin");
  EXPECT_EQ(RegionOfFileName("-2.1.region.bin")->ColumnAt(21), (ColumnPos{-43, 32}));
  for (const char* other : {"02.1.region.bin", "2.1.region.bin.old", "999999999.0.region.bin"}) {
    EXPECT_FALSE(RegionOfFileName(other).has_value());
  }
}

TEST(RegionFile, ReadsWhatItWroteWithOrWithoutTheLastPadding) {
  const std::string large = Random().Noise(9000);
  std::string file = Region({{1023, large}, {0, "small"}});
  file.resize(file.size() - 4096 + RegionWriter::MakeBlob("small").size());
  EXPECT_EQ(Read(file, 1023).value(), large);
  EXPECT_EQ(Read(file, 0).value(), "small");
  EXPECT_EQ(Read(file, 5).value(), std::nullopt);
}

TEST(RegionFile, FollowsTheChainsOfVersionZero) {
  const std::string content = Random().Noise(6000);
  const std::string blob = RegionWriter::MakeBlob(content);
  constexpr size_t kStart = kFirstSegment + 4096;
  std::string file = With(With(Region({}), 20, 0), 32 + 4 * 5, 3) + std::string(4 * 4096, '\0');
  file.replace(kStart + 2 * 4096 + 4, 4092, blob.substr(0, 4092));
  file.replace(kStart + 4, blob.size() - 4092, blob.substr(4092));
  file = With(With(file, kStart + 2 * 4096, 1), kStart, INT32_MIN);
  EXPECT_EQ(Read(file, 5).value(), content);
  EXPECT_FAILS(Read(With(file, kStart + 2 * 4096, 3), 5), Code::kDataLoss, "loops");
  EXPECT_FAILS(Read(With(file, kStart, 0), 5), Code::kDataLoss, "cut short");
}

TEST(RegionFile, EachKindOfDamageIsReportedForItsSlotAlone) {
  const std::string file = Region({{0, "first"}, {1, "second"}});
  const std::vector<std::pair<std::string, std::string>> cases = {
      {With(file, 32, 99), "cut short"},
      {With(file, 32, -4), "segment -4"},
      {With(file, 40, 1), "same data as slot 2"},
      {With(file, kFirstSegment, -1), "lengths"},
      {With(file, kFirstSegment, INT32_MAX), "lengths"},
      {With(file, kFirstSegment, 6), "inflates to 5 bytes, not 6"},
      {With(file, kFirstSegment + 4, 1 << 20), "cut short"},
      {With(file, kFirstSegment + 8, 0), "not a zstd frame"}};
  for (const auto& [damaged, cause] : cases) {
    EXPECT_FAILS(Read(damaged, 0), Code::kDataLoss, cause);
    EXPECT_EQ(Read(damaged, 1).value(), "second");
  }
  EXPECT_FAILS(Read("", 0), Code::kDataLoss, "has 0 bytes");
  EXPECT_FAILS(Read(With(file, 0, 0), 0), Code::kDataLoss, "does not start");
  EXPECT_FAILS(Read(With(file, 20, 2), 0), Code::kUnimplemented, "version 2");
}

TEST(RegionFile, NeverReturnsAnotherColumnWhileTheGameMovesASlot) {
  // The game saves slot 0 anew, and slot 1 takes its old segment, after each read in turn.
  const std::string before = Region({{0, "old 0"}});
  const std::string after = Region({{1, "new 1"}, {0, "new 0"}});
  for (int switch_at = 0; switch_at < 10; ++switch_at) {
    int reads = 0;
    const auto reader = RegionReader::Open([&](uint64_t offset, size_t size) {
      return Slice(reads++ <= switch_at ? before : after, offset, size);
    });
    EXPECT_THAT(reader->Read(0).value(), testing::AnyOf("old 0", "new 0")) << switch_at;
  }
}

}  // namespace
}  // namespace worldkeep::hytale
