// What an exported world's settings need for the game to load it as it was meant, beside the
// others.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "records/record_reader.h"

namespace worldkeep::hytale {

// Whether it is one that an export has made from no more than the world's name.
bool IsMadeUpUuid(const Value& uuid);

// Our plugin keeps this file in each of its worlds, to say whose players its server has.
inline constexpr const char* kPluginFile = "worldkeep.json";

// The group that the world's kPluginFile names, if it has one.
absl::StatusOr<std::optional<std::string>> GroupOfPlugin(RecordReader& store,
                                                         const std::string& world);

// For one thread at a time.
class WorldConfigs {
 public:
  // Each change is explained in `notes`.
  WorldConfigs(RecordReader& store, std::vector<std::string>& notes)
      : store_(store), notes_(notes) {}

  // The files, by name, to write in the place of the world's own or beside them. It is exported as
  // `name`. Of two worlds with one UUID, that which is asked for first keeps it.
  absl::StatusOr<std::map<std::string, Document>> FilesFor(const WorldInfo& world,
                                                           const std::string& name);

 private:
  void Note(const WorldInfo& world, const std::string& what);
  void MakeUuidUnique(const WorldInfo& world, const std::string& name, Document& config);
  void KeepFromDeletion(const WorldInfo& world, const std::string& name, Document& config);
  void DropPlugin(const WorldInfo& world, Document& config);

  RecordReader& store_;
  std::vector<std::string>& notes_;
  std::map<Uuid, std::string> uuids_;  // with the world that has each
};

}  // namespace worldkeep::hytale
