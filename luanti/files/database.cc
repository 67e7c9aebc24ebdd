#include "luanti/files/database.h"

#include <sqlite3.h>

#include "util/errors.h"

namespace worldkeep::luanti {

namespace fs = std::filesystem;

absl::StatusOr<Database> Database::Open(const fs::path& path, Mode mode, std::string name) {
  constexpr int kPatienceMillis = 30'000;  // for a server's save
  Database database;
  database.name_ = std::move(name);
  sqlite3* connection = nullptr;
  const int flags = mode == Mode::kRead    ? SQLITE_OPEN_READONLY
                    : mode == Mode::kWrite ? SQLITE_OPEN_READWRITE
                                           : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
  // Absolute, so that no name is taken for a URI.
  const int result = sqlite3_open_v2(fs::absolute(path).c_str(), &connection, flags, nullptr);
  database.connection_.reset(connection, sqlite3_close_v2);
  if (result != SQLITE_OK) return database.Failure();
  sqlite3_busy_timeout(connection, kPatienceMillis);
  return database;
}

absl::StatusOr<Database> Database::Open(const saves::FileTree& tree, const std::string& path) {
  WK_ASSIGN_OR_RETURN(const fs::path on_disk, tree.PathOf(path, UINT64_MAX));
  WK_ASSIGN_OR_RETURN(Database database, Open(on_disk, Mode::kRead, path));
  const absl::Status read = database.Run("PRAGMA schema_version");
  WK_ASSIGN_OR_RETURN(const auto entries, tree.List(fs::path(path).parent_path()));
  std::map<std::string, fs::path> files;
  for (const char* suffix : {"-journal", "-wal"}) {
    if (!entries.contains(fs::path(path + suffix).filename())) continue;
    if (const auto side = tree.PathOf(path + suffix, UINT64_MAX); side.ok()) files[suffix] = *side;
  }
  // After a crash, a commit may be half written. SQLite undoes that from the file beside it, which
  // it does not find in an archive, and may not do in a save.
  const bool is_apart = on_disk != tree.root() / path;
  const bool must_write = (sqlite3_errcode(database.connection_.get()) & 0xff) == SQLITE_READONLY;
  if (!must_write && (files.empty() || !is_apart)) {
    WK_RETURN_IF_ERROR(read);
    return database;
  }
  WK_ASSIGN_OR_RETURN(TemporaryFolder folder, TemporaryFolder::Create());
  files[""] = on_disk;
  for (const auto& [suffix, file] : files) {
    const fs::path copy = folder.path() / ("copy" + suffix);
    WK_RETURN_IF_ERROR(CopyFile(file, copy));
    std::error_code ignored;
    fs::permissions(copy, fs::perms::owner_read | fs::perms::owner_write, ignored);
  }
  WK_ASSIGN_OR_RETURN(database, Open(folder.path() / "copy", Mode::kWrite, path));
  database.scratch_ = std::make_shared<TemporaryFolder>(std::move(folder));
  WK_RETURN_IF_ERROR(database.Run("PRAGMA schema_version"));
  return database;
}

absl::Status Database::Failure() const {
  const int code = sqlite3_errcode(connection_.get()) & 0xff;
  const ErrorKind kind = code == SQLITE_CORRUPT || code == SQLITE_NOTADB ? DataLoss
                         : code == SQLITE_FULL                           ? Exhausted
                                                                         : FailedPrecondition;
  return kind("{}: {}", name_, sqlite3_errmsg(connection_.get()));
}

absl::Status Database::Run(const std::string& sql, const Row& values,
                           absl::FunctionRef<void(const Row&)> visit) {
  std::shared_ptr<sqlite3_stmt>& kept = prepared_[sql];
  if (kept == nullptr) {
    sqlite3_stmt* prepared = nullptr;
    if (sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &prepared, nullptr) != SQLITE_OK)
      return Failure();
    kept.reset(prepared, sqlite3_finalize);
  }
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_reset)> statement(kept.get(),
                                                                          sqlite3_reset);
  for (int i = 0; i < std::ssize(values); ++i) {
    if (const auto* blob = std::get_if<std::string_view>(&values[i])) {
      sqlite3_bind_blob64(kept.get(), i + 1, blob->empty() ? "" : blob->data(), blob->size(),
                          nullptr);
    } else {
      sqlite3_bind_int64(kept.get(), i + 1, std::get<int64_t>(values[i]));
    }
  }
  Row row(sqlite3_column_count(kept.get()));
  for (int result = sqlite3_step(kept.get()); result != SQLITE_DONE;
       result = sqlite3_step(kept.get())) {
    if (result != SQLITE_ROW) return Failure();
    for (int i = 0; i < std::ssize(row); ++i) {
      if (sqlite3_column_type(kept.get(), i) == SQLITE_INTEGER) {
        row[i] = int64_t{sqlite3_column_int64(kept.get(), i)};
      } else {
        const auto* bytes = static_cast<const char*>(sqlite3_column_blob(kept.get(), i));
        row[i] = std::string_view(bytes, sqlite3_column_bytes(kept.get(), i));
      }
    }
    visit(row);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> Database::Serialize() {
  sqlite3_int64 size = 0;
  const std::unique_ptr<unsigned char, decltype(&sqlite3_free)> bytes(
      sqlite3_serialize(connection_.get(), "main", &size, 0), sqlite3_free);
  if (bytes == nullptr && size != 0) return Failure();
  return std::string(bytes.get(), bytes.get() + size);
}

bool IsSideFile(std::string_view name) {
  return name.ends_with(".sqlite-journal") || name.ends_with(".sqlite-wal") ||
         name.ends_with(".sqlite-shm");
}

}  // namespace worldkeep::luanti
