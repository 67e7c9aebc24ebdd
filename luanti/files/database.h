// A connection to an SQLite database, with failures that name the file. For one thread at a time.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/functional/function_ref.h"
#include "saves/file_tree.h"

struct sqlite3;
struct sqlite3_stmt;

namespace worldkeep::luanti {

class Database {
 public:
  // A string is a blob. It lasts for the call.
  using Cell = std::variant<int64_t, std::string_view>;
  using Row = std::vector<Cell>;

  enum class Mode : uint8_t { kRead, kWrite, kCreate };

  // `name` stands for it in messages.
  static absl::StatusOr<Database> Open(const std::filesystem::path& path, Mode mode,
                                       std::string name);
  // For reading one of a save, as its last commit left it.
  static absl::StatusOr<Database> Open(const saves::FileTree& tree, const std::string& path);

  absl::Status Run(
      const std::string& sql, const Row& values = {},
      absl::FunctionRef<void(const Row&)> visit = [](const Row&) {});
  // The bytes of its file, as of one commit.
  absl::StatusOr<std::string> Serialize();

  const std::string& name() const { return name_; }
  // Whether it is a copy, which takes long to make.
  bool is_copy() const { return scratch_ != nullptr; }

 private:
  absl::Status Failure() const;

  std::string name_;
  std::shared_ptr<TemporaryFolder> scratch_;
  std::shared_ptr<sqlite3> connection_;
  std::map<std::string, std::shared_ptr<sqlite3_stmt>> prepared_;
};

// Whether it is the name of a file that SQLite keeps beside a database.
bool IsSideFile(std::string_view name);

}  // namespace worldkeep::luanti
