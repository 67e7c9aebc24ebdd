#include "luanti/bridge/pg_session.h"

#include <map>
#include <vector>

#include "absl/strings/escaping.h"
#include "luanti/bridge/pg_start.h"
#include "luanti/bridge/statements.h"
#include "luanti/column/text.h"
#include "util/errors.h"
#include "util/text.h"

namespace worldkeep::luanti {
namespace {

// PostgreSQL's numbers for types.
constexpr uint32_t kBytea = 17;
constexpr uint32_t kInt4 = 23;
constexpr uint32_t kText = 25;

// A statement with its parameters.
struct Portal {
  Statement statement;
  MapPos position{};
  std::string data{};
  bool binary = false;  // its results are
};

absl::Status Malformed(const char* message) {
  return Invalid("a {} message is malformed", message);
}

// Returns whether all that it lists are binary. None stands for text.
bool TakeFormats(ByteReader& in) {
  const auto count = in.Big<uint16_t>();
  int binary = 0;
  for (int i = 0; i < count && in.ok(); ++i) binary += in.Big<uint16_t>() == 1 ? 1 : 0;
  return count > 0 && binary == count;
}

class PgSession {
 public:
  PgSession(PgChannel& channel, GameMap& map) : channel_(channel), map_(map) {}

  // Ends with the connection, or with a fault after which it cannot go on.
  absl::Status Run() {
    constexpr size_t kLongest = kMaxBlockBytes + 1024;
    constexpr size_t kMostUnsent = size_t{1} << 20;
    for (bool skipping = false;;) {
      WK_ASSIGN_OR_RETURN(const char type, channel_.ReadType());
      WK_ASSIGN_OR_RETURN(const std::string_view body, channel_.ReadBody(kLongest));
      if (type == 'X') return absl::OkStatus();
      if (std::string_view("BCDEHPQS").find(type) == std::string_view::npos)
        return Invalid("a message of type {} is not one of Luanti's", static_cast<uint8_t>(type));
      if (absl::Status status = skipping ? absl::OkStatus() : Handle(type, ByteReader(body));
          !status.ok()) {
        if (absl::IsCancelled(status)) return status;
        map_.Refused(status);
        channel_.PutError(status, false);
        if (state_ == kInTransaction) state_ = kFailed;
        skipping = type != 'Q';  // up to the next Sync
      }
      const bool ends = type == 'S' || (type == 'Q' && !skipping);
      if (ends) {
        skipping = false;
        portal_.reset();
        channel_.Put('Z', {&state_, 1});
      }
      if (ends || type == 'H' || channel_.unsent() > kMostUnsent)
        WK_RETURN_IF_ERROR(channel_.Flush());
    }
  }

 private:
  // As ReadyForQuery has them.
  static constexpr char kIdle = 'I';
  static constexpr char kInTransaction = 'T';
  static constexpr char kFailed = 'E';

  absl::Status Handle(char type, ByteReader in) {
    switch (type) {
      case 'Q':
        return Query(in);
      case 'P':
        return Parse(in);
      case 'B':
        return Bind(in);
      case 'D':
        return Describe(in);
      case 'E':
        return portal_ ? Execute(*std::exchange(portal_, {})) : Invalid("nothing is bound");
      case 'C':
        channel_.Put('3');
        return absl::OkStatus();
      default:
        return absl::OkStatus();
    }
  }

  absl::Status Query(ByteReader& in) {
    const std::string_view sql = TakeString(in);
    if (!in.done()) return Malformed("Query");
    WK_ASSIGN_OR_RETURN(const Statement statement, StatementOf(sql));
    if (ParametersOf(statement) > 0) return Invalid("that statement has to be prepared");
    greeted_ = greeted_ || statement == Statement::kFindTable;
    PutColumns({statement});
    return Execute({statement});
  }

  absl::Status Parse(ByteReader& in) {
    constexpr size_t kMost = 64;
    const std::string_view name = TakeString(in);
    const std::string_view sql = TakeString(in);
    if (!in.ok() || name.size() > kMaxNameBytes) return Malformed("Parse");
    WK_ASSIGN_OR_RETURN(const Statement statement, StatementOf(sql));
    if (prepared_.size() == kMost) return Invalid("at most {} statements are prepared", kMost);
    prepared_[std::string(name)] = statement;
    greeted_ = true;
    channel_.Put('1');
    return absl::OkStatus();
  }

  // After it has connected anew, Luanti uses its names without preparing them again.
  absl::StatusOr<Statement> Prepared(std::string_view name) const {
    if (const auto found = prepared_.find(name); found != prepared_.end()) return found->second;
    if (const std::optional<Statement> usual = StatementNamed(name)) return *usual;
    return Invalid("no statement \"{}\" is prepared", Printable(name.substr(0, 100)));
  }

  absl::Status Bind(ByteReader& in) {
    TakeString(in);
    WK_ASSIGN_OR_RETURN(const Statement statement, Prepared(TakeString(in)));
    Portal portal{statement};
    const bool binary = TakeFormats(in);
    const size_t count = ParametersOf(statement);
    if (in.Big<uint16_t>() != count || (count > 0 && !binary))
      return Invalid("that statement takes {} parameters, in binary", count);
    for (int32_t* coordinate : {&portal.position.x, &portal.position.y, &portal.position.z}) {
      if (count == 0) break;
      if (in.Big<uint32_t>() != sizeof(int32_t)) return Invalid("a position is three of int4");
      *coordinate = in.Big<int32_t>();
    }
    if (statement == Statement::kWrite) portal.data = in.Take(in.Big<uint32_t>());
    portal.binary = TakeFormats(in);
    if (!in.done()) return Malformed("Bind");
    portal_ = std::move(portal);
    channel_.Put('2');
    return absl::OkStatus();
  }

  absl::Status Describe(ByteReader& in) {
    std::optional<Portal> subject =
        portal_ ? std::optional<Portal>({portal_->statement, {}, "", portal_->binary})
                : std::nullopt;
    if (in.Big<uint8_t>() == 'S') {
      WK_ASSIGN_OR_RETURN(const Statement statement, Prepared(TakeString(in)));
      subject = Portal{statement};
      std::string types;
      PutBig<uint16_t>(types, ParametersOf(statement));
      for (size_t i = 0; i < ParametersOf(statement); ++i) PutBig(types, i < 3 ? kInt4 : kBytea);
      channel_.Put('t', types);
    }
    if (!subject) return Invalid("nothing is bound");
    if (!PutColumns(*subject)) channel_.Put('n');
    return absl::OkStatus();
  }

  // Returns whether it gives rows.
  bool PutColumns(const Portal& portal) {
    std::vector<std::pair<const char*, uint32_t>> columns;
    if (portal.statement == Statement::kFindTable) columns = {{"relname", kText}};
    if (portal.statement == Statement::kRead) columns = {{"data", kBytea}};
    if (portal.statement == Statement::kList)
      columns = {{"posx", kInt4}, {"posy", kInt4}, {"posz", kInt4}};
    if (columns.empty()) return false;
    std::string body;
    PutBig<uint16_t>(body, columns.size());
    for (const auto& [name, type] : columns) {
      body.append(Terminated(name)).append(6, '\0');  // of no table
      PutBig(body, type);
      PutBig<int16_t>(body, type == kInt4 ? 4 : -1);
      PutBig<int32_t>(body, -1);
      PutBig<uint16_t>(body, portal.binary ? 1 : 0);
    }
    channel_.Put('T', body);
    return true;
  }

  void PutRow(std::initializer_list<std::string_view> values) {
    std::string body;
    PutBig<uint16_t>(body, values.size());
    for (const std::string_view value : values) {
      PutBig<uint32_t>(body, value.size());
      body += value;
    }
    channel_.Put('D', body);
  }

  absl::Status Execute(Portal portal) {
    if (!opened_) WK_RETURN_IF_ERROR(map_.Open(!greeted_));
    opened_ = true;
    WK_ASSIGN_OR_RETURN(const std::string tag, Do(std::move(portal)));
    channel_.Put('C', Terminated(tag));
    return absl::OkStatus();
  }

  absl::StatusOr<std::string> Do(Portal portal) {
    if (portal.statement == Statement::kCommit) return Commit();
    if (portal.statement == Statement::kRollback) {
      End();
      return "ROLLBACK";
    }
    if (state_ == kFailed)
      return FailedPrecondition("the transaction has failed, and has to be ended");
    switch (portal.statement) {
      case Statement::kFindTable:
        PutRow({"blocks"});
        return "SELECT 1";
      case Statement::kBegin:
        state_ = kInTransaction;
        return "BEGIN";
      case Statement::kRead:
        return Read(portal);
      case Statement::kList:
        return List(portal.binary);
      case Statement::kWrite:
        if (portal.data.empty()) return Invalid("{} has no bytes", portal.position.ToString());
        WK_RETURN_IF_ERROR(Change(portal.position, std::move(portal.data)));
        return "INSERT 0 1";
      case Statement::kDelete:
        if (portal.position.fits()) WK_RETURN_IF_ERROR(Change(portal.position, std::nullopt));
        return "DELETE 1";
      default:
        return "CREATE TABLE";
    }
  }

  Blocks End() {
    state_ = kIdle;
    pending_bytes_ = 0;
    return std::exchange(pending_, {});
  }

  // Luanti reads no tag, so a commit that stores nothing has to be an error.
  absl::StatusOr<std::string> Commit() {
    const char state = state_;
    const Blocks blocks = End();
    if (state == kFailed)
      return FailedPrecondition("the transaction has failed, and is not stored");
    if (state == kIdle && !greeted_)
      return FailedPrecondition(
          "the transaction began on a connection that is lost, and is not stored");
    WK_RETURN_IF_ERROR(map_.Commit(blocks));
    return "COMMIT";
  }

  absl::Status Change(MapPos position, std::optional<std::string> bytes) {
    constexpr size_t kMostPending = size_t{256} << 20;  // far more than one commit holds
    constexpr size_t kOverhead = 128;
    if (!position.fits()) return Invalid("{} lies beyond Luanti's limits", position.ToString());
    pending_bytes_ += kOverhead + (bytes ? bytes->size() : 0);
    pending_[position] = std::move(bytes);
    if (state_ == kInTransaction && pending_bytes_ < kMostPending) return absl::OkStatus();
    pending_bytes_ = 0;
    return map_.Commit(std::exchange(pending_, {}));
  }

  absl::StatusOr<std::string> Read(const Portal& portal) {
    std::optional<std::string> bytes;
    if (const auto own = pending_.find(portal.position); own != pending_.end()) {
      bytes = own->second;
    } else if (portal.position.fits()) {
      WK_ASSIGN_OR_RETURN(bytes, map_.Read(portal.position));
    }
    if (!bytes) return "SELECT 0";
    // Luanti would take it for absent, and generate the land around it anew.
    if (bytes->empty())
      return DataLoss(
          "{} had no bytes when it was imported; roll it back, or delete it in the game",
          portal.position.ToString());
    PutRow({portal.binary ? *bytes : "\\x" + absl::BytesToHexString(*bytes)});
    return "SELECT 1";
  }

  absl::StatusOr<std::string> List(bool binary) {
    constexpr size_t kAtOnce = size_t{64} << 10;
    uint64_t count = 0;
    const auto value = [binary](int32_t number) {
      std::string bytes;
      PutBig(bytes, number);
      return binary ? bytes : std::to_string(number);
    };
    const auto put = [&](MapPos at) {
      PutRow({value(at.x), value(at.y), value(at.z)});
      ++count;
      return channel_.unsent() < kAtOnce ? absl::OkStatus() : channel_.Flush();
    };
    WK_RETURN_IF_ERROR(
        map_.List([&](MapPos at) { return pending_.contains(at) ? absl::OkStatus() : put(at); }));
    for (const auto& [at, bytes] : pending_) {
      if (bytes) WK_RETURN_IF_ERROR(put(at));
    }
    return fmt::format("SELECT {}", count);
  }

  PgChannel& channel_;
  GameMap& map_;
  std::map<std::string, Statement, std::less<>> prepared_;
  std::optional<Portal> portal_;
  bool greeted_ = false;  // it has begun as a game does that has just started
  bool opened_ = false;
  char state_ = kIdle;
  Blocks pending_;
  size_t pending_bytes_ = 0;
};

}  // namespace

void ServeGame(Peer& peer, const std::string& password, GameMap& map) {
  PgChannel channel(peer);
  absl::Status status = StartConnection(channel, password);
  if (status.ok()) status = PgSession(channel, map).Run();
  if (status.ok() || absl::IsCancelled(status)) return;
  map.Refused(status);
  channel.PutError(status, true);
  channel.Flush().IgnoreError();
}

}  // namespace worldkeep::luanti
