#include "luanti/files/map_file.h"

#include <fmt/ranges.h>

#include <set>

#include "util/errors.h"

namespace worldkeep::luanti {
namespace {

constexpr int64_t kSide = 4096;

std::optional<MapPos> PositionOf(const std::vector<int64_t>& key) {
  const auto within = [](int64_t each) {
    return static_cast<int32_t>(std::clamp(each, -kSide, kSide));
  };
  MapPos at;
  if (key.size() == 3) {
    at = {within(key[0]), within(key[2]), within(key[1])};
  } else {  // a sum of three signed numbers
    constexpr int64_t kFar = kSide * kSide * kSide;
    const int64_t sum = std::clamp(key[0], -kFar, kFar) + 0x800800800;
    at = {within((sum & 0xfff) - 2048), within((sum >> 12 & 0xfff) - 2048),
          within((sum >> 24) - 2048)};
  }
  return at.fits() ? std::optional(at) : std::nullopt;
}

}  // namespace

absl::StatusOr<MapFile> MapFile::Of(Database database) {
  std::set<std::string> columns;
  bool has_tables = false;
  WK_RETURN_IF_ERROR(database.Run("SELECT 1 FROM sqlite_master", {},
                                  [&](const Database::Row&) { has_tables = true; }));
  WK_RETURN_IF_ERROR(database.Run(
      "SELECT lower(name) FROM pragma_table_info('blocks')", {},
      [&](const Database::Row& row) { columns.emplace(std::get<std::string_view>(row[0])); }));
  if (!has_tables) return MapFile(std::move(database), Schema::kNone);
  if (!columns.contains("data") || (!columns.contains("z") && !columns.contains("pos")))
    return FailedPrecondition("{}: has no table of Luanti's map blocks", database.name());
  return MapFile(std::move(database), columns.contains("z") ? Schema::kXyz : Schema::kPos);
}

absl::StatusOr<MapFile> MapFile::ToWrite(const std::filesystem::path& path) {
  WK_ASSIGN_OR_RETURN(Database database, Database::Open(path, Database::Mode::kCreate, path));
  WK_RETURN_IF_ERROR(
      database.Run("CREATE TABLE IF NOT EXISTS blocks (pos INT PRIMARY KEY, data BLOB)"));
  return Of(std::move(database));
}

Database::Row MapFile::KeyOf(MapPos position) const {
  const auto [x, y, z] = position;
  if (schema_ == Schema::kXyz) return {int64_t{x}, int64_t{z}, int64_t{y}};
  return {(z * kSide + y) * kSide + x};
}

absl::Status MapFile::List(absl::FunctionRef<void(MapPos)> visit, std::vector<std::string>& odd) {
  const std::string sql = fmt::format(
      "SELECT {0} FROM blocks WHERE ({0}) > ({1}) ORDER BY {0} LIMIT 8192", key(), marks());
  Database::Row last(KeyOf({}).size(), INT64_MIN);
  for (bool more = schema_ != Schema::kNone; std::exchange(more, false);) {
    bool numbers = true;
    WK_RETURN_IF_ERROR(database_.Run(sql, Database::Row(last), [&](const Database::Row& row) {
      std::vector<int64_t> parts;
      for (const Database::Cell& cell : row) {
        if (const auto* number = std::get_if<int64_t>(&cell)) parts.push_back(*number);
      }
      numbers = numbers && parts.size() == row.size();
      if (!numbers) return;
      more = true;
      last = row;
      if (const std::optional<MapPos> at = PositionOf(parts)) return visit(*at);
      odd.push_back(fmt::format("{}", fmt::join(parts, ", ")));
    }));
    if (!numbers)
      return DataLoss("{}: the position of a map block is not a number", database_.name());
  }
  return absl::OkStatus();
}

absl::StatusOr<Blocks> MapFile::Read(const std::vector<MapPos>& positions) {
  const std::string sql =
      fmt::format("SELECT CAST(data AS BLOB) FROM blocks WHERE ({}) = ({})", key(), marks());
  Blocks blocks;
  absl::Status status = database_.Run("SAVEPOINT reading");
  for (size_t i = 0; status.ok() && schema_ != Schema::kNone && i < positions.size(); ++i) {
    status = database_.Run(sql, KeyOf(positions[i]), [&](const Database::Row& row) {
      blocks[positions[i]] = std::get<std::string_view>(row[0]);
    });
  }
  status.Update(database_.Run("RELEASE reading"));
  WK_RETURN_IF_ERROR(status);
  return blocks;
}

absl::Status MapFile::Write(const Blocks& blocks) {
  const std::string put =
      fmt::format("REPLACE INTO blocks ({}, data) VALUES ({}, ?)", key(), marks());
  const std::string remove = fmt::format("DELETE FROM blocks WHERE ({}) = ({})", key(), marks());
  for (const auto& [position, bytes] : blocks) {
    Database::Row values = KeyOf(position);
    if (bytes) values.emplace_back(*bytes);
    WK_RETURN_IF_ERROR(database_.Run(bytes ? put : remove, values));
  }
  return absl::OkStatus();
}

}  // namespace worldkeep::luanti
