// The folder of a Luanti world. docs/luanti.md has the rules.
#pragma once

#include "saves/save.h"

namespace worldkeep::luanti {

class MapIndex;
struct SharedMap;

class Save final : public saves::Save {
 public:
  // The paths of the worlds that lie nearest to the root, at most `depth` folders down.
  static std::vector<std::string> WorldsIn(const saves::FileTree& tree, int depth);
  // Takes one of those.
  static absl::StatusOr<Save> Survey(std::shared_ptr<saves::FileTree> tree,
                                     const std::string& path);

  const games::Traits& game() const override { return games::TraitsOf(games::kLuanti); }
  std::string_view identified_by() const override { return "seed"; }

  absl::StatusOr<saves::FileContent> ReadFile(const saves::SaveFile& file) const override;
  absl::StatusOr<std::unique_ptr<saves::Region>> OpenRegion(const saves::SaveWorld& world,
                                                            saves::RegionPos region) const override;
  absl::StatusOr<std::map<ColumnPos, uint64_t>> HashUnusedMap(
      const saves::SaveWorld& world) const override;
  WallTime ModifiedAt(const std::string& file) const override;
  absl::StatusOr<saves::ParsedColumn> Parse(ColumnPos position,
                                            std::string_view column) const override;
  absl::StatusOr<saves::Rendered> Render(const Address& address, Content content) const override;
  bool SameColumn(std::string_view a, std::string_view b) const override;
  bool HasShrunk(RecordReader& store, const Address& address,
                 std::string_view column) const override;

  std::vector<std::filesystem::path> FilesOfServer() const override;
  std::filesystem::path Beside() const override;
  std::unique_ptr<saves::ColumnWriter> WriteColumns(const saves::SaveWorld& world,
                                                    saves::Replacements& files) const override;
  absl::StatusOr<std::map<std::string, Document>> SettingsOfCopy(
      RecordReader& /*store*/, const WorldInfo& /*world*/, const std::string& /*name*/,
      std::vector<std::string>& /*notes*/) const override {
    return std::map<std::string, Document>();
  }

 private:
  absl::Status SurveyMap(saves::SaveWorld& world);

  std::shared_ptr<MapIndex> index_;
  std::shared_ptr<SharedMap> copy_;  // of a map that cannot be read where it lies
};

// A file of a world, as an export or a write-back has it.
absl::StatusOr<std::string> RenderFile(const std::string& name, const Content& content);

}  // namespace worldkeep::luanti
