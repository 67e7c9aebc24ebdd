// The games whose saves the command reads and writes. This is the one place that chooses among
// them.
#pragma once

#include <filesystem>
#include <memory>

#include "console/console.h"
#include "map/material.h"
#include "saves/export.h"
#include "saves/save.h"

namespace worldkeep::cli {

// Of whichever game the folder or the archive is.
absl::StatusOr<std::unique_ptr<saves::Save>> FindSave(const std::filesystem::path& path);
// Whether that has failed because there is no world at all.
bool IsNoSave(const absl::Status& failure);
// It must be a folder, and may have lost all of its worlds.
absl::StatusOr<std::unique_ptr<saves::Save>> FindSaveToFill(const std::filesystem::path& path);

absl::StatusOr<saves::ExportReport> ExportSave(RecordReader& store,
                                               const std::filesystem::path& folder,
                                               saves::ExportOptions options);

// By game.
std::map<std::string, console::PlayerFile> PlayerFiles();

// With the colours of that file, or else with the world's own.
absl::StatusOr<map::Looks> LooksOf(RecordReader& store, const WorldInfo& world,
                                   const std::optional<std::string>& colours_file = {});

}  // namespace worldkeep::cli
