// A Hytale save on disk. docs/hytale.md has the rules.
#pragma once

#include "saves/save.h"

namespace worldkeep::hytale {

// How Find's message begins when there is no world.
inline constexpr std::string_view kNoWorldFound = "no Hytale world found";

class Save final : public saves::Save {
 public:
  // Takes a server folder, a universe, one world, a template, or an archive of any of these. Of a
  // server folder it reads only the universe. Fails if it finds no save, or several, or if a
  // world's settings are in UTF-16. With `may_be_empty` it takes a universe that has no world.
  static absl::StatusOr<Save> Find(std::shared_ptr<saves::FileTree> tree, bool may_be_empty);
  static absl::StatusOr<Save> Find(const std::filesystem::path& path);

  const games::Traits& game() const override { return games::TraitsOf(""); }
  // The UUID alone would not do: many templates were copied from one.
  std::string_view identified_by() const override { return "UUID and seed"; }

  absl::StatusOr<saves::FileContent> ReadFile(const saves::SaveFile& file) const override;
  absl::StatusOr<std::unique_ptr<saves::Region>> OpenRegion(const saves::SaveWorld& world,
                                                            saves::RegionPos region) const override;
  absl::StatusOr<saves::ParsedColumn> Parse(ColumnPos position,
                                            std::string_view column) const override;
  absl::StatusOr<saves::Rendered> Render(const Address& address, Content content) const override;

  std::vector<std::filesystem::path> FilesOfServer() const override;
  std::filesystem::path Beside() const override;
  std::unique_ptr<saves::ColumnWriter> WriteColumns(const saves::SaveWorld& world,
                                                    saves::Replacements& files) const override;
  absl::StatusOr<std::map<std::string, Document>> SettingsOfCopy(
      RecordReader& store, const WorldInfo& world, const std::string& name,
      std::vector<std::string>& notes) const override;
};

}  // namespace worldkeep::hytale
