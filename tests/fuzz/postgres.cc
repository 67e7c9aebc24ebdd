// All that a game sends to the bridge, with and without a password.
#include <algorithm>

#include "luanti/bridge/pg_session.h"
#include "tests/fuzz/target.h"

namespace worldkeep::fuzz {
namespace {

using luanti::MapPos;
using luanti::Terminated;

class ScriptedPeer final : public luanti::Peer {
 public:
  ScriptedPeer(std::string_view input, size_t at_once) : input_(input), at_once_(at_once) {}

  size_t Receive(std::span<char> buffer) override {
    Require(!buffer.empty(), "there is room for what is received");
    const size_t count = input_.copy(buffer.data(), std::min(buffer.size(), at_once_));
    input_.remove_prefix(count);
    return count;
  }
  bool Send(std::string_view bytes) override {
    output += bytes;
    return true;
  }
  void Admit() override { admitted = true; }

  std::string output;
  bool admitted = false;

 private:
  std::string_view input_;
  size_t at_once_;
};

// What lies at x = 13 is damaged.
class MemoryMap final : public luanti::GameMap {
 public:
  explicit MemoryMap(const ScriptedPeer& peer) : peer_(peer) {}

  absl::Status Open(bool /*resumed*/) override {
    Require(peer_.admitted, "nothing reaches the map before the game is admitted");
    Require(!std::exchange(opened_, true), "the map is opened once");
    return absl::OkStatus();
  }
  absl::StatusOr<std::optional<std::string>> Read(MapPos position) override {
    if (absl::Status status = Check(position); !status.ok()) return status;
    return blocks_.contains(position) ? blocks_.at(position) : std::nullopt;
  }
  absl::Status List(absl::FunctionRef<absl::Status(MapPos)> visit) override {
    absl::Status status = Check({});
    for (const auto& [position, bytes] : blocks_) {
      if (bytes) status.Update(visit(position));
    }
    return status;
  }
  absl::Status Commit(const luanti::Blocks& blocks) override {
    absl::Status status = Check({});
    for (const auto& [position, bytes] : blocks) {
      Require(bytes != "", "no map block is stored without bytes");
      status.Update(Check(position));
      blocks_[position] = bytes;
    }
    return status;
  }
  void Refused(const absl::Status& /*why*/) override { ++refusals; }

  int refusals = 0;

 private:
  absl::Status Check(MapPos position) const {
    Require(opened_, "the map is opened before it is used");
    Require(position.fits(), "no position beyond the limits reaches the map");
    return position.x == 13 ? absl::DataLossError("damaged") : absl::OkStatus();
  }

  const ScriptedPeer& peer_;
  bool opened_ = false;
  luanti::Blocks blocks_;
};

void RequireBody(char type, ByteReader in) {
  switch (type) {
    case 'D':
      for (int left = in.Big<uint16_t>(); left > 0; --left) {
        Require(!in.Take(in.Big<uint32_t>()).empty(), "no value is empty, which means absent");
      }
      break;
    case 'E':
      while (!luanti::TakeString(in).empty()) continue;
      break;
    case 'C':
      luanti::TakeString(in);
      break;
    case 'Z':
      Require(std::string_view("ITE").find(in.Take(1)) != std::string_view::npos, "a known state");
      break;
    default:
      Require(std::string_view("123RSTnt").find(type) != std::string_view::npos, "a known type");
      return;
  }
  Require(in.done(), "a message's fields fill it");
}

// Returns the type of each message.
std::string TypesIn(std::string_view output) {
  while (output.starts_with('N')) output.remove_prefix(1);  // no encryption
  std::string types;
  for (ByteReader in(output); !in.done();) {
    types += in.Take(1);
    const std::string_view body = in.Take(in.Big<uint32_t>() - size_t{4});
    Require(in.ok(), "the output is whole messages");
    RequireBody(types.back(), ByteReader(body));
  }
  return types;
}

template <class T>
std::string Big(T number) {
  std::string bytes;
  PutBig(bytes, number);
  return bytes;
}

std::string Message(std::string_view type, const std::string& body = "") {
  return std::string(type) + Big<uint32_t>(body.size() + 4) + body;
}

std::string Query(std::string_view sql) { return Message("Q", Terminated(sql)); }

std::string Use(std::string_view name, const std::vector<std::string>& parameters) {
  const std::string binary = Big<uint16_t>(1) + Big<uint16_t>(1);
  std::string bind = '\0' + Terminated(name) + binary + Big<uint16_t>(parameters.size());
  for (const std::string& each : parameters) bind += Big<uint32_t>(each.size()) + each;
  return Message("B", bind + (parameters.empty() ? Big<uint16_t>(0) : binary)) +
         Message("D", Terminated("P")) + Message("E", std::string(5, '\0')) + Message("S");
}

}  // namespace

std::vector<std::string> Seeds() {
  const std::string start =
      Message("", Big<uint32_t>(80877103)) +
      Message("", Big<uint32_t>(3 << 16) + Terminated("user") + Terminated("luanti") + '\0');
  const std::string greeting =
      Query("SELECT relname FROM pg_class WHERE relname='blocks';") +
      Message("P", Terminated("all") + Terminated("SELECT posX, posY, posZ FROM blocks") +
                       Big<uint16_t>(0)) +
      Message("D", Terminated("Sall")) + Message("H") + Message("S");
  const std::string x = Big<int32_t>(12);
  const std::string y = Big<int32_t>(-2048);
  const std::string play = Query("BEGIN;") + Use("write_block", {x, y, x, "bytes"}) +
                           Use("read_block", {x, y, x}) + Use("list_all_loadable_blocks", {}) +
                           Query("COMMIT;") + Use("read_block", {x, y, x}) +
                           Use("delete_block", {x, y, x}) + Query("BEGIN") + Query("ROLLBACK") +
                           Message("C", Terminated("Sall")) + Message("X");
  const std::string first = "n,,n=,r=nonce";
  const std::string hello =
      Message("p", Terminated("SCRAM-SHA-256") + Big<uint32_t>(first.size()) + first);
  return {Choosing(0, start + greeting + play), Choosing(1, start + play),
          Choosing(2, start + hello),
          Choosing(3, start + hello + Message("p", "c=biws,r=nonce,p=AAAA") + greeting + play)};
}

// The challenge is random, so no input can prove that it has the password. With one, an input is
// accepted if it gets as far as that challenge.
bool Try(std::string_view input) {
  const size_t choice = TakeChoice(input, 4);
  const bool guarded = choice >= 2;
  ScriptedPeer peer(input, choice % 2 == 0 ? SIZE_MAX : 3);
  MemoryMap map(peer);
  ServeGame(peer, guarded ? "secret" : "", map);
  const std::string types = TypesIn(peer.output);
  if (!guarded) return peer.admitted && map.refusals == 0;
  Require(!peer.admitted && types.find_first_not_of("RE") == std::string::npos,
          "nobody is admitted without the password");
  return types.starts_with("RR");
}

}  // namespace worldkeep::fuzz
