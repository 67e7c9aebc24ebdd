#include "storage/engines/rocksdb/generations.h"

#include <ctime>

#include "util/errors.h"
#include "util/files.h"
#include "util/text.h"

namespace worldkeep {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDamagedFolder = "damaged";
constexpr const char* kRebuilt = ".rebuilt-by-repair.";

}  // namespace

fs::path Generation(const fs::path& folder, int number) {
  return number == 0 ? folder : fs::path(fmt::format("{}{}{}", folder.string(), kRebuilt, number));
}

absl::Status PromoteLastGeneration(const fs::path& folder) {
  WK_ASSIGN_OR_RETURN(const std::vector<std::string> names, FileNames(folder.parent_path()));
  const std::string prefix = folder.filename().string() + kRebuilt;
  int last = 0;
  for (const std::string& name : names) {
    if (name.starts_with(prefix))
      last = std::max(last, ParseInteger<int>(name.substr(prefix.size())).value_or(0));
  }
  if (last == 0) return absl::OkStatus();
  std::error_code error;
  for (int number = 0; number < last; ++number) {
    fs::remove_all(Generation(folder, number), error);
    absl::Status removed = FileError("remove", Generation(folder, number), error);
    if (IsTransient(removed)) return removed;
  }
  fs::rename(Generation(folder, last), folder, error);
  WK_RETURN_IF_ERROR(FileError("rename", Generation(folder, last), error));
  return SyncFolder(folder.parent_path());
}

absl::StatusOr<fs::path> KeepDamagedFiles(const fs::path& database,
                                          const std::vector<std::string>& names) {
  std::error_code error;
  fs::path kept;
  for (std::time_t time = std::time(nullptr);
       kept.empty() || fs::exists(database.parent_path() / kept, error); ++time)
    kept = fs::path(kDamagedFolder) / std::to_string(time);
  WK_RETURN_IF_ERROR(MakeFolders(database.parent_path() / kept));
  for (const std::string& name : names)
    WK_RETURN_IF_ERROR(LinkOrCopy(database / name, database.parent_path() / kept / name));
  WK_RETURN_IF_ERROR(SyncFolder(database.parent_path() / kept));
  return kept;
}

}  // namespace worldkeep
