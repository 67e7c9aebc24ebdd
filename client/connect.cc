#include "worldkeep/client/connect.h"

#include "worldkeep/client/internal/remote_store.h"

namespace worldkeep {

absl::StatusOr<std::unique_ptr<WorldStorage>> Connect(const std::string& address,
                                                      const Schema& schema,
                                                      const ConnectOptions& options) {
  WK_ASSIGN_OR_RETURN(auto store, ConnectRemoteStore(address, options.timeout));
  return std::make_unique<WorldStorage>(std::move(store), schema, options.author);
}

}  // namespace worldkeep
