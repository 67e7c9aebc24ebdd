// The log of `serve`: a JSON object a line on standard error.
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
