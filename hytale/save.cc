#include "hytale/save.h"

#include "hytale/column/column_document.h"
#include "hytale/exporting/region_rewriter.h"
#include "hytale/exporting/render.h"
#include "hytale/exporting/world_config.h"
#include "hytale/files/save_files.h"
#include "hytale/region_file.h"

namespace worldkeep::hytale {

namespace fs = std::filesystem;

absl::StatusOr<saves::FileContent> Save::ReadFile(const saves::SaveFile& file) const {
  return ReadSaveFile(*tree, file);
}

absl::StatusOr<std::unique_ptr<saves::Region>> Save::OpenRegion(const saves::SaveWorld& world,
                                                                RegionPos region) const {
  WK_ASSIGN_OR_RETURN(File file, tree->OpenFile(world.regions.at(region), kMaxRegionBytes));
  WK_ASSIGN_OR_RETURN(
      RegionReader reader,
      RegionReader::Open(std::bind_front(&File::Read, std::make_shared<File>(std::move(file)))));
  return std::make_unique<RegionReader>(std::move(reader));
}

absl::StatusOr<saves::ParsedColumn> Save::Parse(ColumnPos /*position*/,
                                                std::string_view column) const {
  WK_ASSIGN_OR_RETURN(Document document, ColumnFromBson(column));
  return saves::ParsedColumn{std::move(document)};
}

absl::StatusOr<Rendered> Save::Render(const Address& address, Content content) const {
  return hytale::Render(address, std::move(content));
}

std::vector<fs::path> Save::FilesOfServer() const {
  std::vector<fs::path> files;
  for (const saves::SaveWorld& world : worlds) {
    for (const auto& [region, file] : world.regions) files.push_back(tree->root() / file);
  }
  // A server that has loaded no column still holds the lock of its log.
  const fs::path logs = place.parent_path() / "logs";
  for (const std::string& name : FileNames(logs).value_or(std::vector<std::string>())) {
    if (name.ends_with(".lck")) files.push_back(logs / name);
  }
  return files;
}

fs::path Save::Beside() const {
  const fs::path around = place.parent_path();
  return !universe && around.filename() == "worlds" ? around.parent_path().parent_path() : around;
}

std::unique_ptr<saves::ColumnWriter> Save::WriteColumns(const saves::SaveWorld& world,
                                                        saves::Replacements& files) const {
  return NewRegionRewriter(tree->root() / world.path / "chunks", files);
}

absl::StatusOr<std::map<std::string, Document>> Save::SettingsOfCopy(
    RecordReader& store, const WorldInfo& world, const std::string& name,
    std::vector<std::string>& notes) const {
  return WorldConfigs(store, notes).FilesFor(world, name);
}

}  // namespace worldkeep::hytale
