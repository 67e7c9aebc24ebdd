// The framing of PostgreSQL's protocol, version 3. For one thread at a time.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "util/byte_io.h"

namespace worldkeep::luanti {

// The other end of a connection.
class Peer {
 public:
  virtual ~Peer() = default;

  // Waits for at least one byte. Zero once the connection has ended.
  virtual size_t Receive(std::span<char> buffer) = 0;
  // Returns whether the connection is still there.
  virtual bool Send(std::string_view bytes) = 0;
  // It has shown that it may stay.
  virtual void Admit() = 0;
};

class PgChannel {
 public:
  explicit PgChannel(Peer& peer) : peer_(peer) {}

  // These two are CANCELLED once the connection has ended. A body lasts until the next call.
  absl::StatusOr<char> ReadType();
  absl::StatusOr<std::string_view> ReadBody(size_t most);

  // These two only add to what Flush sends.
  void Put(char type, std::string_view body = {});
  void PutError(const absl::Status& error, bool fatal);
  absl::Status Flush();
  size_t unsent() const { return out_.size(); }

  Peer& peer() { return peer_; }

 private:
  absl::StatusOr<std::string_view> Take(size_t size);

  Peer& peer_;
  std::string in_;  // what lies from `begin_` to `end_` is unread
  size_t begin_ = 0;
  size_t end_ = 0;
  std::string out_;
};

// One that ends in NUL.
std::string_view TakeString(ByteReader& in);
inline std::string Terminated(std::string_view text) { return std::string(text) + '\0'; }

}  // namespace worldkeep::luanti
