#include "saves/replacements.h"

namespace worldkeep::saves {

void Replacements::Note(const std::filesystem::path& path, bool keep_old) {
  if (paths_.empty() || paths_.back() != path.lexically_normal())
    paths_.push_back(path.lexically_normal());
  keeps_any_ = keeps_any_ || (keep_old && !dry_run_);
}

absl::Status Replacements::Replace(const std::filesystem::path& path,
                                   std::optional<std::string_view> content, bool keep_old) {
  Note(path, keep_old);
  if (dry_run_) return absl::OkStatus();
  if (content) return swaps_.Stage(path, *content, keep_old);
  swaps_.StageRemoval(path, keep_old);
  return absl::OkStatus();
}

}  // namespace worldkeep::saves
