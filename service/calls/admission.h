// What every call passes: the check of its token, the limits, and the record of its end. Threads
// may share it.
#pragma once

#include <atomic>
#include <stop_token>

#include "service/calls/authority.h"
#include "service/calls/metrics.h"
#include "service/calls/timers.h"
#include "service/limits/intake.h"
#include "service/limits/shares.h"
#include "service/limits/workers.h"
#include "service/limits/workspace.h"
#include "service/server.h"

namespace worldkeep {

class Admission {
 public:
  Admission(Universe& universe, ServerOptions options);

  // `authorization` is the call's metadata of that name.
  absl::StatusOr<Bearer> Identify(std::string_view authorization, const std::string& peer) const;
  void NoteEnd(const std::string& method, const std::string& peer, const std::string& token,
               const absl::Status& status);

  Universe& universe() { return universe_; }
  const ServerOptions& options() const { return options_; }
  // What calls keep between their steps. Reads, writes and heartbeats each have their own, so none
  // can keep another out.
  Shares& memory(Lane lane) {
    return lane == Lane::kWrite ? writing_ : lane == Lane::kHeartbeat ? beating_ : reading_;
  }
  Shares& streams(Lane lane) { return lane == Lane::kWrite ? claiming_ : streams_; }
  Workspace& workspace() { return workspace_; }
  Intake& intake() { return intake_; }
  Workers& workers() { return workers_; }
  Metrics& metrics() { return metrics_; }
  Timers& timers() { return timers_; }
  // Is requested when the service stops, for calls that would go on waiting.
  std::stop_source& stopping() { return stopping_; }

 private:
  std::vector<Metrics::Reading> Read() const;

  Universe& universe_;
  const ServerOptions options_;
  Shares streams_{options_.max_streams};
  Shares claiming_{options_.max_streams};
  Shares reading_{options_.max_call_bytes / 4};
  Shares writing_{options_.max_call_bytes / 4};
  Shares beating_{options_.max_call_bytes / 16};
  Workspace workspace_{options_.max_call_bytes / 16 * 7};
  Intake intake_;
  std::atomic<int64_t> log_second_ = 0;
  std::atomic<int> logged_ = 0;  // in that second
  std::stop_source stopping_;
  Timers timers_;
  Metrics metrics_{[this] { return Read(); }};
  Workers workers_;
};

}  // namespace worldkeep
