// A game's save on disk, found and surveyed but not yet read. This is all that importing and
// writing back know of a game.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "records/record_reader.h"
#include "saves/file_tree.h"
#include "saves/region.h"
#include "saves/replacements.h"

namespace worldkeep::saves {

struct SaveFile {
  std::string path;  // in the tree
  bool present = false;
  bool has_backup = false;  // PATH.bak, which the game reads if the file is broken
};

struct FileContent {
  Content content;
  // Empty, or what a person should know: that the backup was used, or why JSON is kept as bytes.
  std::string note{};
  bool broken = false;  // the bytes should have been JSON, and are not
  bool utf16 = false;   // that is why
  // Empty, or why it must not replace an earlier copy unasked.
  std::string doubt{};
};

// As an import marks it.
uint64_t HashOfContent(const Content& content);

// What lies in a world's folder, or in the universe's outside its worlds.
struct SaveFolder {
  std::map<std::string, SaveFile> files;  // by their path within the folder
  // What could not be looked at, and why. While there is any, nothing here counts as deleted.
  std::vector<std::string> unreadable;
};

struct SaveWorld {
  std::string name;
  std::string path;  // in the tree
  // Tells it from other worlds, by its settings. If those do not, it is a hash of its place.
  uint64_t identity = 0;
  bool has_own_identity = false;
  SaveFolder folder;
  std::map<RegionPos, std::string> regions;  // each with the path of its file in the tree
  absl::Status readable;                     // not OK if its columns cannot be read at all
  absl::Status writable;                     // not OK if the game would not load what is written
  // It plays from the world of that name in worldkeep, and the save has its files alone.
  bool only_files = false;
  // For such a world: the file that its identity is from, and one with a map that it has left
  // behind.
  std::string identity_file;
  std::string unused_map;
  std::vector<std::string> notes;  // for its import
};

struct Rendered {
  std::string bytes;
  std::string left_out{};  // empty, or what of the object a save cannot hold, with its place
};

struct ParsedColumn {
  Document column;
  std::vector<std::string> faults{};  // what is kept unread, beyond what UnreadPartsOf can say
};

// Replaces columns of one world, a region at a time. For one thread at a time.
class ColumnWriter {
 public:
  virtual ~ColumnWriter() = default;

  virtual std::filesystem::path PathOf(RegionPos region) const = 0;
  // What the save has there, until Close. With `whole`, every slot is to be written, so that a
  // region that is damaged throughout counts as empty.
  virtual absl::StatusOr<const Region*> Open(RegionPos region, bool whole) = 0;
  // Without content, the slot is emptied.
  virtual absl::Status Put(int slot, const std::optional<std::string>& column) = 0;
  virtual absl::Status Close(bool keep_old) = 0;
  // After the files have been swapped: writes what is not done by replacing a file.
  virtual absl::Status Finish() { return absl::OkStatus(); }
};

class Save {
 public:
  Save() = default;
  Save(Save&&) = default;
  Save& operator=(Save&&) = default;
  virtual ~Save() = default;

  virtual const games::Traits& game() const = 0;
  // For messages: what the identity of a world is made of.
  virtual std::string_view identified_by() const = 0;

  virtual absl::StatusOr<FileContent> ReadFile(const SaveFile& file) const = 0;
  virtual absl::StatusOr<std::unique_ptr<Region>> OpenRegion(const SaveWorld& world,
                                                             RegionPos region) const = 0;
  // A hash of each column in a world's `unused_map`, as an import would mark it.
  virtual absl::StatusOr<std::map<ColumnPos, uint64_t>> HashUnusedMap(
      const SaveWorld& /*world*/) const {
    return std::map<ColumnPos, uint64_t>();
  }
  // When the game last wrote to a file.
  virtual WallTime ModifiedAt(const std::string& file) const { return tree->Modified(file); }

  // Threads may share these four, which take or give a column as a Region has it.
  virtual absl::StatusOr<ParsedColumn> Parse(ColumnPos position, std::string_view column) const = 0;
  virtual absl::StatusOr<Rendered> Render(const Address& address, Content content) const = 0;
  virtual bool SameColumn(std::string_view a, std::string_view b) const { return a == b; }
  // Whether it lacks land that the stored one has, for a game that saves a column in parts.
  virtual bool HasShrunk(RecordReader& /*store*/, const Address& /*address*/,
                         std::string_view /*column*/) const {
    return false;
  }

  // The rest is for writing into a folder. A server that runs has one of these files open.
  virtual std::vector<std::filesystem::path> FilesOfServer() const = 0;
  // A folder near the save, in which neither the game nor an import takes files for data.
  virtual std::filesystem::path Beside() const = 0;
  virtual std::unique_ptr<ColumnWriter> WriteColumns(const SaveWorld& world,
                                                     Replacements& files) const = 0;
  // The files that a copy of a world needs in place of its own, to be written as `name`. Each is
  // explained in `notes`.
  virtual absl::StatusOr<std::map<std::string, Document>> SettingsOfCopy(
      RecordReader& store, const WorldInfo& world, const std::string& name,
      std::vector<std::string>& notes) const = 0;

  // That of its newest file.
  WallTime Modified() const;

  std::shared_ptr<FileTree> tree;
  std::string path;                    // in the tree
  std::filesystem::path place;         // of the universe or the lone world, with links resolved
  std::vector<SaveWorld> worlds;       // the main one comes first
  std::optional<SaveFolder> universe;  // none for a world on its own
  // Its server plays from worldkeep, so the players that it lacks are not gone.
  bool has_plugin = false;
};

}  // namespace worldkeep::saves
