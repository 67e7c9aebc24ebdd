#include "luanti/files/map_writer.h"

#include <span>

#include "luanti/files/saved_column.h"
#include "util/errors.h"

namespace worldkeep::luanti {
namespace {

namespace fs = std::filesystem;

// Makes `to` have at those positions what `from` has.
absl::Status CopyBlocks(MapFile& from, const std::vector<MapPos>& positions, MapFile& to) {
  constexpr size_t kAtOnce = 1024;
  WK_RETURN_IF_ERROR(to.Begin());
  for (size_t first = 0; first < positions.size(); first += kAtOnce) {
    const auto part =
        std::span(positions).subspan(first, std::min(kAtOnce, positions.size() - first));
    WK_ASSIGN_OR_RETURN(Blocks blocks, from.Read({part.begin(), part.end()}));
    for (const MapPos at : part) blocks.try_emplace(at);
    WK_RETURN_IF_ERROR(to.Write(blocks));
  }
  return to.Commit();
}

class MapWriter final : public saves::ColumnWriter {
 public:
  MapWriter(const saves::Save& save, saves::SaveWorld world, saves::Replacements& files)
      : save_(save),
        world_(std::move(world)),
        path_(save.tree->root() / world_.path / kMapFile),
        files_(files) {}

  fs::path PathOf(saves::RegionPos /*region*/) const override { return path_; }

  absl::StatusOr<const saves::Region*> Open(saves::RegionPos region, bool /*whole*/) override {
    position_ = region;
    changed_before_ = changed_.size();
    WK_ASSIGN_OR_RETURN(region_, save_.OpenRegion(world_, region));
    return region_.get();
  }

  absl::Status Put(int slot, const std::optional<std::string>& column) override {
    const ColumnPos position = position_.ColumnAt(slot);
    WK_ASSIGN_OR_RETURN(const std::optional<std::string> old, region_->Read(slot));
    Blocks blocks = SplitBlocks(position, column.value_or(""));
    for (const auto& [at, bytes] : SplitBlocks(position, old.value_or(""))) {
      const std::optional<std::string>& wanted = blocks[at];
      if (wanted && SameBlock(*wanted, bytes.value_or(""))) blocks.erase(at);
    }
    for (const auto& [at, bytes] : blocks) changed_.push_back(at);
    if (files_.dry_run()) return absl::OkStatus();
    WK_ASSIGN_OR_RETURN(MapFile * staged, Staged());
    return staged->Write(blocks);
  }

  absl::Status Close(bool keep_old) override {
    region_.reset();  // or it would be taken for a server that has the file open
    if (changed_.size() == changed_before_) return absl::OkStatus();
    std::error_code ignored;
    if (!fs::exists(path_, ignored)) {  // an empty file is an empty database, with the right owner
      return changed_before_ == 0 ? files_.Replace(path_, "", false) : absl::OkStatus();
    }
    keep_old_ = keep_old_ || keep_old;
    files_.Note(path_, keep_old);
    return absl::OkStatus();
  }

  absl::Status Finish() override {
    if (changed_.empty()) return absl::OkStatus();
    WK_ASSIGN_OR_RETURN(MapFile * staged, Staged());
    WK_ASSIGN_OR_RETURN(MapFile map, MapFile::ToWrite(path_));
    if (keep_old_)
      WK_RETURN_IF_ERROR(
          At("the map was not changed, since its old map blocks cannot be kept (see --keep-in)",
             Keep(map)));
    return CopyBlocks(*staged, changed_, map);
  }

 private:
  absl::StatusOr<MapFile*> Staged() {
    if (staged_) return &*staged_;
    WK_ASSIGN_OR_RETURN(TemporaryFolder folder, TemporaryFolder::Create());
    WK_ASSIGN_OR_RETURN(MapFile staged,
                        MapFile::ToWrite(scratch_.emplace(std::move(folder)).path() / kMapFile));
    WK_RETURN_IF_ERROR(staged.Begin());
    return &staged_.emplace(std::move(staged));
  }

  absl::Status Keep(MapFile& map) {
    WK_RETURN_IF_ERROR(MakeFolders(files_.keep_in()));
    WK_RETURN_IF_ERROR(WriteNewFile(files_.keep_in() / kMapFile, ""));
    WK_ASSIGN_OR_RETURN(MapFile kept, MapFile::ToWrite(files_.keep_in() / kMapFile));
    WK_RETURN_IF_ERROR(CopyBlocks(map, changed_, kept));
    return SyncFolder(files_.keep_in());
  }

  const saves::Save& save_;
  saves::SaveWorld world_;
  fs::path path_;
  saves::Replacements& files_;
  saves::RegionPos position_;  // these three are of the region that is open
  std::unique_ptr<saves::Region> region_;
  size_t changed_before_ = 0;
  std::vector<MapPos> changed_;
  bool keep_old_ = false;
  std::optional<TemporaryFolder> scratch_;
  std::optional<MapFile> staged_;  // it lacks those that are to be removed
};

}  // namespace

std::unique_ptr<saves::ColumnWriter> NewMapWriter(const saves::Save& save,
                                                  const saves::SaveWorld& world,
                                                  saves::Replacements& files) {
  return std::make_unique<MapWriter>(save, world, files);
}

}  // namespace worldkeep::luanti
