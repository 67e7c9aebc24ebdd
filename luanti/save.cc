#include "luanti/save.h"

#include <algorithm>

#include "luanti/files/map_writer.h"
#include "luanti/files/saved_column.h"
#include "luanti/files/settings.h"
#include "util/errors.h"
#include "worldkeep/codecs/json.h"

namespace worldkeep::luanti {

namespace fs = std::filesystem;

namespace {

// Empty for one that is whole and, if it is that of the accounts, has any.
std::string DoubtAbout(Database& database, const fs::path& name) {
  bool sound = true;
  const absl::Status checked =
      database.Run("PRAGMA quick_check(1)", {},
                   [&](const Database::Row& row) { sound = row.front() == Database::Cell("ok"); });
  if (!checked.ok() || !sound) return "is damaged";
  if (name != "auth.sqlite") return "";
  bool any = false;
  database.Run("SELECT 1 FROM auth LIMIT 1", {}, [&](const Database::Row&) { any = true; })
      .IgnoreError();
  return any ? "" : "has no accounts";
}

}  // namespace

absl::StatusOr<saves::FileContent> Save::ReadFile(const saves::SaveFile& file) const {
  WK_RETURN_IF_ERROR(tree->PathOf(file.path, kMaxObjectBytes).status());
  const fs::path name = fs::path(file.path).filename();
  const bool is_database = name.extension() == ".sqlite";
  const bool is_empty = tree->PathOf(file.path, 0).ok();
  // A plain copy of a database could have half of a commit.
  if (is_database && !is_empty) {
    absl::StatusOr<Database> database = Database::Open(*tree, file.path);
    if (!absl::IsDataLoss(database.status())) {
      WK_RETURN_IF_ERROR(database.status());
      WK_ASSIGN_OR_RETURN(std::string bytes, database->Serialize());
      return saves::FileContent{.content = Bytes(std::move(bytes)),
                                .doubt = DoubtAbout(*database, name)};
    }
  }
  WK_ASSIGN_OR_RETURN(const File opened, tree->OpenFile(file.path, kMaxObjectBytes));
  WK_ASSIGN_OR_RETURN(std::string bytes, opened.Read(0, kMaxObjectBytes));
  saves::FileContent read{Bytes(std::move(bytes))};
  if (is_database || (is_empty && name == "auth.txt"))
    read.doubt = is_empty ? "is empty" : "is damaged";
  return read;
}

absl::StatusOr<std::unique_ptr<saves::Region>> Save::OpenRegion(const saves::SaveWorld& world,
                                                                saves::RegionPos region) const {
  if (copy_ != nullptr || !world.regions.contains(region))
    return NewMapRegion(copy_, *index_, region);
  WK_ASSIGN_OR_RETURN(Database database, Database::Open(*tree, world.regions.at(region)));
  WK_ASSIGN_OR_RETURN(MapFile map, MapFile::Of(std::move(database)));
  return NewMapRegion(std::make_shared<SharedMap>(std::move(map)), *index_, region);
}

absl::StatusOr<std::map<ColumnPos, uint64_t>> Save::HashUnusedMap(
    const saves::SaveWorld& world) const {
  WK_ASSIGN_OR_RETURN(Database database, Database::Open(*tree, world.unused_map));
  WK_ASSIGN_OR_RETURN(MapFile map, MapFile::Of(std::move(database)));
  MapIndex index;
  std::vector<std::string> odd;
  WK_RETURN_IF_ERROR(map.List([&index](MapPos block) { index.Add(block); }, odd));
  std::map<ColumnPos, uint64_t> hashes;
  for (const auto& [column, places] : index.columns()) {
    WK_ASSIGN_OR_RETURN(const Blocks blocks, map.Read(index.In(column)));
    hashes[column] = saves::HashOfContent(Bytes(JoinBlocks(blocks)));
  }
  return hashes;
}

WallTime Save::ModifiedAt(const std::string& file) const {
  // A reader leaves an empty log.
  const bool has_log = !tree->PathOf(file + "-wal", 0).ok();
  return std::max(tree->Modified(file), has_log ? tree->Modified(file + "-wal") : WallTime());
}

absl::StatusOr<saves::ParsedColumn> Save::Parse(ColumnPos position, std::string_view column) const {
  BlockColumn blocks(position);
  std::vector<std::string> faults;
  WK_RETURN_IF_ERROR(blocks.Write(SplitBlocks(position, column), faults));
  return saves::ParsedColumn{blocks.ToDocument(), std::move(faults)};
}

absl::StatusOr<saves::Rendered> Save::Render(const Address& address, Content content) const {
  if (address.kind != ObjectKind::kColumn) {
    WK_ASSIGN_OR_RETURN(std::string bytes, RenderFile(address.name, content));
    return saves::Rendered{std::move(bytes)};
  }
  const absl::StatusOr<Blocks> blocks =
      BlocksOf(address.column, std::get<Document>(std::move(content)));
  WK_RETURN_IF_ERROR(At(address.ToString(), blocks.status()));
  return saves::Rendered{JoinBlocks(*blocks)};
}

bool Save::SameColumn(std::string_view a, std::string_view b) const {
  return std::ranges::equal(SplitBlocks({}, a), SplitBlocks({}, b),
                            [](const auto& x, const auto& y) {
                              return x.first == y.first && SameBlock(*x.second, *y.second);
                            });
}

bool Save::HasShrunk(RecordReader& store, const Address& address, std::string_view column) const {
  const absl::StatusOr<StoredObject> stored = store.LoadOne(address);
  if (!stored.ok() || !stored->status.ok()) return false;
  const absl::StatusOr<BlockColumn> before = BlockColumn::Of(address.column, stored->records);
  const Blocks now = SplitBlocks(address.column, column);
  return before.ok() && std::ranges::any_of(before->List().value_or(std::vector<MapPos>()),
                                            [&now](MapPos block) { return !now.contains(block); });
}

std::vector<fs::path> Save::FilesOfServer() const {
  std::vector<fs::path> files;
  for (const std::string& name : FileNames(place).value_or(std::vector<std::string>())) {
    if (name.ends_with(".sqlite")) files.push_back(place / name);
  }
  return files;
}

fs::path Save::Beside() const {
  const fs::path around = place.parent_path();
  return around.filename() == "worlds" ? around.parent_path() : around;
}

std::unique_ptr<saves::ColumnWriter> Save::WriteColumns(const saves::SaveWorld& world,
                                                        saves::Replacements& files) const {
  return NewMapWriter(*this, world, files);
}

absl::StatusOr<std::string> RenderFile(const std::string& name, const Content& content) {
  if (name == kMapFile || IsSideFile(name))
    return FailedPrecondition("the file {} would take the place of one of a database", name);
  if (const auto* document = std::get_if<Document>(&content))
    return ToJson(*document, JsonDialect::kHytale);
  const std::string_view bytes = std::get<Bytes>(content).view();
  return name == kWorldSettings ? WithSqliteMap(bytes) : std::string(bytes);
}

}  // namespace worldkeep::luanti
