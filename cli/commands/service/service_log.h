// The log of `serve`: a JSON object a line on standard error.
//
// It does not use spdlog, since the service must keep serving, and stop when told, while nobody
// reads standard error. The queue of spdlog's asynchronous logger is bounded in messages and not in
// bytes, and its shutdown joins the writing thread with no time limit.
#pragma once

#include "worldkeep/codecs/document.h"

namespace worldkeep::cli {

// Never waits. What standard error does not take is kept within a bound, then dropped and counted.
void Log(const Document& event);

// While it exists the log is written, with the lines of gRPC and protobuf in it.
class LogWriter {
 public:
  LogWriter();
  LogWriter(const LogWriter&) = delete;
  LogWriter& operator=(const LogWriter&) = delete;
  // Gives what is left a second.
  ~LogWriter();
};

}  // namespace worldkeep::cli
