// Finding a save, and reading the files of it that are not regions.
#include "hytale/save.h"

#include "tests/support/checks.h"

namespace worldkeep::hytale {
namespace {

class Utf16InASave : public testing::Test {
 protected:
  static constexpr std::string_view kUtf16{"\xff\xfe{\0}\0", 6};

  void SetUp() override { ASSERT_OK(MakeFolders(world / "chunks")); }

  void WriteWithBackup(const std::string& name) const {
    ASSERT_OK(WriteNewFile(world / name, kUtf16));
    ASSERT_OK(WriteNewFile(world / (name + ".bak"), "{}"));
  }

  TemporaryFolder folder = TemporaryFolder::Create().value();
  std::filesystem::path world = folder.path() / "worlds/default";
};

TEST_F(Utf16InASave, IsKeptAsBytesWithItsCauseAndDoesNotGiveWayToItsBak) {
  WriteWithBackup("warps.json");
  const Save save = Save::Find(folder.path()).value();
  const saves::FileContent read =
      save.ReadFile(save.worlds.at(0).folder.files.at("warps.json")).value();
  EXPECT_EQ(std::get<Bytes>(read.content).view(), kUtf16);
  EXPECT_TRUE(read.broken);
  EXPECT_THAT(read.note, testing::HasSubstr("is not UTF-8"));
}

TEST_F(Utf16InASave, IsRefusedByNameInAWorldsSettings) {
  WriteWithBackup("config.json");
  EXPECT_FAILS(Save::Find(folder.path()), Code::kFailedPrecondition,
               "worlds/default/config.json: is not UTF-8");
}

}  // namespace
}  // namespace worldkeep::hytale
