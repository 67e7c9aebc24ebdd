// The files that one write-back changes, and the account of them. For one thread at a time.
#pragma once

#include <optional>

#include "saves/file_swaps.h"

namespace worldkeep::saves {

class Replacements {
 public:
  // The old files go to `keep_in`, each under its path from `base`.
  Replacements(const std::filesystem::path& base, const std::filesystem::path& keep_in,
               bool dry_run)
      : keep_in_(keep_in), dry_run_(dry_run), swaps_(base, keep_in) {}

  // Without content the file is removed.
  absl::Status Replace(const std::filesystem::path& path, std::optional<std::string_view> content,
                       bool keep_old);
  // For a file that is changed where it lies, by whoever says so.
  void Note(const std::filesystem::path& path, bool keep_old);
  // For a file that is right already.
  void Leave(const std::filesystem::path& path) { swaps_.Leave(path); }
  absl::Status Swap() { return swaps_.Swap(); }

  bool dry_run() const { return dry_run_; }
  const std::filesystem::path& keep_in() const { return keep_in_; }
  bool keeps_any() const { return keeps_any_; }
  const std::vector<std::string>& paths() const { return paths_; }

 private:
  std::filesystem::path keep_in_;
  bool dry_run_;
  bool keeps_any_ = false;
  std::vector<std::string> paths_;
  FileSwaps swaps_;
};

}  // namespace worldkeep::saves
