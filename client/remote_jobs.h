// What RemoteStore::Commit needs of the calls about jobs.
#pragma once

#include "client/rpc_client.h"

namespace worldkeep {

absl::StatusOr<v1::CommitResponse> CommitStep(RpcClient& caller, v1::CommitRequest commit,
                                              const JobStep& step, const std::stop_token& stop);

}  // namespace worldkeep
