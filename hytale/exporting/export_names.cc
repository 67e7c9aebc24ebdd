#include "hytale/exporting/export_names.h"

#include "hytale/exporting/staged_folder.h"
#include "hytale/region_file.h"
#include "util/errors.h"

namespace worldkeep::hytale {

namespace fs = std::filesystem;

void ExportNames::AddFolder(const fs::path& folder) {
  for (fs::path each = folder; !each.empty(); each = each.parent_path()) folders_.insert(each);
}

absl::Status ExportNames::AddFile(const fs::path& file) {
  if (folders_.contains(file) || *file.begin() == kUnfinishedExport)
    return FailedPrecondition("cannot be written as {}, since that is a folder", file.string());
  for (fs::path each = file; !each.empty(); each = each.parent_path()) {
    if (files_.contains(each))
      return FailedPrecondition("cannot be written as {}, since {} is another file", file.string(),
                                each.string());
    if (each.parent_path().filename() == "chunks" && *each.begin() == "worlds" &&
        RegionPos::FromFileName(each.filename().string()))
      return FailedPrecondition("has the name of a region file");
  }
  AddFolder(file.parent_path());
  files_.insert(file);
  return absl::OkStatus();
}

}  // namespace worldkeep::hytale
