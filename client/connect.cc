#include "worldkeep/client/connect.h"

#include "client/remote_store.h"
#include "world/new_storage.h"

namespace worldkeep {

absl::StatusOr<std::unique_ptr<WorldStorage>> Connect(const std::string& address,
                                                      const Schema& schema,
                                                      const ConnectOptions& options) {
  WK_ASSIGN_OR_RETURN(
      auto store, RemoteStore::Connect(address, {options.timeout, options.patience, options.token,
                                                 options.tls_roots}));
  const std::vector<PublishedComponent> components =
      options.publish_as ? DefinitionsOf(schema, *options.publish_as)
                         : std::vector<PublishedComponent>();
  const absl::Status published = components.empty() ? absl::OkStatus() : store->Publish(components);
  if (!absl::IsPermissionDenied(published)) WK_RETURN_IF_ERROR(published);
  return NewWorldStorage(std::move(store), schema, options.author);
}

}  // namespace worldkeep
