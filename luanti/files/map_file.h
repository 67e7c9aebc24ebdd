// The table of map blocks in map.sqlite, in either schema. No call keeps the file locked for long,
// since a server that cannot save aborts. For one thread at a time.
#pragma once

#include "luanti/block_column.h"
#include "luanti/files/database.h"

namespace worldkeep::luanti {

inline constexpr const char* kMapFile = "map.sqlite";

class MapFile {
 public:
  // Fails unless it has the table, or no table at all.
  static absl::StatusOr<MapFile> Of(Database database);
  // The same, and makes the table if it is missing: in the schema that every release opens.
  static absl::StatusOr<MapFile> ToWrite(const std::filesystem::path& path);

  // The keys of the rows that are beyond Luanti's limits go to `odd`.
  absl::Status List(absl::FunctionRef<void(MapPos)> visit, std::vector<std::string>& odd);
  // As of one commit. One that is not there is left out.
  absl::StatusOr<Blocks> Read(const std::vector<MapPos>& positions);
  // It lasts from Begin to Commit. A map block without bytes is removed.
  absl::Status Begin() { return database_.Run("BEGIN IMMEDIATE"); }
  absl::Status Write(const Blocks& blocks);
  absl::Status Commit() { return database_.Run("COMMIT"); }

  const Database& database() const { return database_; }

 private:
  enum class Schema : uint8_t { kNone, kPos, kXyz };

  MapFile(Database database, Schema schema) : database_(std::move(database)), schema_(schema) {}

  Database::Row KeyOf(MapPos position) const;
  std::string key() const { return schema_ == Schema::kXyz ? "x, z, y" : "pos"; }
  std::string marks() const { return schema_ == Schema::kXyz ? "?, ?, ?" : "?"; }

  Database database_;
  Schema schema_;
};

}  // namespace worldkeep::luanti
