#include "saves/save.h"

#include "codecs/inspect.h"

namespace worldkeep::saves {

uint64_t HashOfContent(const Content& content) {
  return std::visit([](const auto& value) { return ContentHash(value); }, content);
}

WallTime Save::Modified() const {
  WallTime newest;
  const auto add_folder = [&](const SaveFolder& folder) {
    for (const auto& [name, file] : folder.files) newest = std::max(newest, ModifiedAt(file.path));
  };
  if (universe) add_folder(*universe);
  for (const SaveWorld& world : worlds) {
    add_folder(world.folder);
    for (const auto& [region, file] : world.regions) newest = std::max(newest, ModifiedAt(file));
  }
  return newest;
}

}  // namespace worldkeep::saves
