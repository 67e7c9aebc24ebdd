#include "worldkeep/storage/open.h"

#include "storage/data_directory.h"
#include "world/new_storage.h"

namespace worldkeep {

absl::StatusOr<std::unique_ptr<WorldStorage>> Open(const std::filesystem::path& data_directory,
                                                   const Schema& schema,
                                                   const OpenOptions& options) {
  WK_ASSIGN_OR_RETURN(const auto directory,
                      DataDirectory::Open(data_directory, true, options.cache_bytes));
  if (options.publish_as) {
    WK_RETURN_IF_ERROR(directory->universe().Publish(DefinitionsOf(schema, *options.publish_as)));
  }
  return NewWorldStorage(std::shared_ptr<RecordStore>(directory, &directory->universe()), schema,
                         options.author);
}

}  // namespace worldkeep
