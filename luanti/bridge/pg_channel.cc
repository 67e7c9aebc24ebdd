#include "luanti/bridge/pg_channel.h"

#include <algorithm>

#include "util/errors.h"
#include "util/text.h"

namespace worldkeep::luanti {
namespace {

const char* SqlStateOf(const absl::Status& error) {
  if (absl::IsUnimplemented(error)) return "0A000";
  if (absl::IsInvalidArgument(error)) return "08P01";
  if (absl::IsUnauthenticated(error)) return "28P01";
  return absl::IsDataLoss(error) ? "XX001" : "55000";
}

}  // namespace

absl::StatusOr<std::string_view> PgChannel::Take(size_t size) {
  constexpr size_t kLeastRoom = size_t{32} << 10;
  if (end_ - begin_ < size) {
    std::memmove(in_.data(), in_.data() + begin_, end_ - begin_);
    end_ -= std::exchange(begin_, 0);
  }
  while (end_ - begin_ < size) {  // the buffer grows by what comes, not by what is announced
    if (end_ == in_.size()) in_.resize(std::max(kLeastRoom, 2 * end_));
    const size_t count = peer_.Receive(std::span(in_).subspan(end_));
    if (count == 0) return absl::CancelledError("the connection has ended");
    end_ += count;
  }
  begin_ += size;
  return std::string_view(in_).substr(begin_ - size, size);
}

absl::StatusOr<char> PgChannel::ReadType() {
  WK_ASSIGN_OR_RETURN(const std::string_view type, Take(1));
  return type.front();
}

absl::StatusOr<std::string_view> PgChannel::ReadBody(size_t most) {
  WK_ASSIGN_OR_RETURN(const std::string_view head, Take(sizeof(uint32_t)));
  const auto length = ByteReader(head).Big<uint32_t>();
  if (length < sizeof length || length - sizeof length > most)
    return Invalid("a message of {} bytes is not PostgreSQL's, or beyond the limit of {}", length,
                   most);
  return Take(length - sizeof length);
}

void PgChannel::Put(char type, std::string_view body) {
  out_ += type;
  PutBig<uint32_t>(out_, body.size() + sizeof(uint32_t));
  out_ += body;
}

void PgChannel::PutError(const absl::Status& error, bool fatal) {
  const std::string severity = Terminated(fatal ? "FATAL" : "ERROR");
  Put('E', Terminated('S' + severity + 'V' + severity + 'C' + Terminated(SqlStateOf(error)) +
                      Terminated("Mworldkeep: " + Printable(MessageOf(error)))));
}

absl::Status PgChannel::Flush() {
  const bool sent = peer_.Send(out_);
  out_.clear();
  return sent ? absl::OkStatus() : absl::CancelledError("the connection has ended");
}

std::string_view TakeString(ByteReader& in) {
  const std::string_view text = in.Take(in.rest().find('\0'));
  in.Take(1);
  return text;
}

}  // namespace worldkeep::luanti
