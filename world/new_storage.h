// How Open, Connect and the command make a WorldStorage. Games have no RecordStore.
#pragma once

#include "worldkeep/chunks/world_storage.h"

namespace worldkeep {

std::unique_ptr<WorldStorage> NewWorldStorage(std::shared_ptr<RecordStore> records,
                                              const Schema& schema, std::string author);

}  // namespace worldkeep
