#include "storage/engines/mongodb/leader_engine.h"

#include <algorithm>

#include "storage/engines/mongodb/cache.h"
#include "storage/engines/mongodb/collections.h"
#include "storage/engines/mongodb/writer.h"
#include "util/backoff.h"
#include "util/errors.h"
#include "util/mutex.h"

namespace worldkeep::mongodb {
namespace {

// MongoDB keeps a snapshot for five minutes by default. While nothing is written, the newest is
// moved on this often.
constexpr std::chrono::seconds kRefresh(10);

struct Version {
  uint64_t number;
  std::atomic<ClusterTime> time;
};

bool IsCurrentObjectKey(std::string_view key) { return key.find_first_of(kObjectSpaces) == 0; }

class Leader final : public Engine {
 public:
  Leader(std::shared_ptr<Term> term, MongoDbOptions options)
      : term_(std::move(term)), options_(std::move(options)) {}

  absl::Status Start() {
    const MutexLock lock(writing_);
    WK_RETURN_IF_ERROR(writer_.Start());
    Publish(0);
    refresher_ = std::jthread([this](const std::stop_token& stop) {
      for (WaitOrStop(kRefresh, stop); !stop.stop_requested(); WaitOrStop(kRefresh, stop))
        Refresh().IgnoreError();
    });
    return absl::OkStatus();
  }

  std::unique_ptr<const EngineSnapshot> NewSnapshot() override {
    return std::make_unique<View>(*this, current());
  }

  absl::Status Write(const Batch& batch) override {
    const MutexLock lock(writing_);
    WK_RETURN_IF_ERROR(writer_.Write(batch));
    Publish(cache_.Advance(batch, [this](std::string_view key) { return UnitOf(key); }));
    return absl::OkStatus();
  }

  // MongoDB uses freed space again by itself.
  absl::Status Compact(std::string_view /*prefix*/) override { return term_->Check(); }

  // The files are MongoDB's to check. This only makes the next reads come from them.
  absl::StatusOr<std::vector<std::string>> CheckFiles() override {
    WK_RETURN_IF_ERROR(Refresh());
    cache_.Clear();
    return std::vector<std::string>();
  }

  absl::StatusOr<std::vector<std::string>> Rebuild(Repair /*repair*/) override {
    return FailedPrecondition(
        "the files are MongoDB's; sync a damaged member anew from its replica set");
  }

 private:
  class View final : public EngineSnapshot {
   public:
    View(Leader& leader, std::shared_ptr<const Version> version)
        : leader_(leader), version_(std::move(version)) {}

    absl::StatusOr<std::optional<std::string>> Get(std::string_view key) const override {
      return leader_.Get(*version_, key);
    }
    absl::Status Scan(std::string_view begin, std::string_view end, Visitor visit) const override {
      return leader_.Scan(*version_, begin, end, visit);
    }
    void ReadAhead(absl::FunctionRef<std::vector<std::string>()> keys) const override {
      leader_.ReadAhead(*version_, keys());
    }

   private:
    Leader& leader_;
    std::shared_ptr<const Version> version_;
  };

  std::shared_ptr<Version> current() {
    const MutexLock lock(mutex_);
    return current_;
  }

  absl::Status Refresh() {
    const MutexLock lock(writing_);
    WK_RETURN_IF_ERROR(writer_.Write({}));
    current()->time = writer_.time();
    return absl::OkStatus();
  }

  void Publish(uint64_t number) ABSL_EXCLUSIVE_LOCKS_REQUIRED(writing_) {
    const MutexLock lock(mutex_);
    current_ = std::make_shared<Version>(number, writer_.time());
  }

  // An object's head and records are read together, and any other key alone.
  std::string UnitOf(std::string_view key) const {
    const std::string_view object = IsCurrentObjectKey(key) ? options_.object_of(key) : "";
    return object.empty() ? "k" + std::string(key) : "o" + std::string(object);
  }

  absl::Status Read(const Version& version,
                    absl::FunctionRef<absl::Status(const Connection::Client&)> attempt) {
    absl::Status status =
        term_->Retry(Work::kLight, [attempt](const std::shared_ptr<Connection>& connection) {
          return attempt(Connection::Client(*connection));
        });
    if (!absl::IsOutOfRange(status)) return status;
    if (&version == current().get()) return term_->End(status);
    return Unavailable("the read has lasted longer than MongoDB keeps a snapshot; start it again");
  }

  // The key's whole object, or the key alone. A document without a value reads as an empty one,
  // which no checksum fits.
  absl::StatusOr<std::shared_ptr<const Unit>> Fetch(const Version& version, std::string_view key,
                                                    bool whole) {
    Bson filter = Bson().Text("p", PlaceOf(key, options_));
    if (!whole) filter.Text("_id", ToId(key));
    Bson find = Bson().Text("find", CollectionOf(key)).Doc("filter", filter);
    if (!whole) find.Doc("hint", Bson().Int("_id", 1));
    const auto unit = std::make_shared<Unit>();
    WK_RETURN_IF_ERROR(Read(version, [&](const Connection::Client& client) {
      *unit = {};
      size_t bytes = 0;
      return client.FindAt(version.time, find, [&](const bson_t& each) {
        bytes += (unit->values[FromId(TextAt(each, "_id"))] = BinaryAt(each, "v")).size();
        if (whole && bytes > Unit::kMaxBytes) *unit = {{}, true};
        return !unit->too_large;
      });
    }));
    return unit;
  }

  absl::StatusOr<std::optional<std::string>> Get(const Version& version, std::string_view key) {
    WK_RETURN_IF_ERROR(term_->Check());
    const std::string name = UnitOf(key);
    std::shared_ptr<const Unit> unit = cache_.Find(name, version.number);
    if (!unit) {
      WK_ASSIGN_OR_RETURN(unit, Fetch(version, key, name.starts_with('o')));
      cache_.Put(name, version.number, unit);
    }
    if (unit->too_large) {
      WK_ASSIGN_OR_RETURN(unit, Fetch(version, key, false));
    }
    const auto found = unit->values.find(key);
    return found == unit->values.end() ? std::nullopt : std::optional(found->second);
  }

  // It gives up on objects that would crowd the cache. Get meets any failure again.
  void ReadAhead(const Version& version, const std::vector<std::string>& keys) {
    constexpr size_t kMost = 4096;
    std::map<std::string, Unit> units;
    std::vector<std::string> places;
    for (const std::string& key : keys) {
      std::string name = UnitOf(key);
      if (places.size() < kMost && name.starts_with('o') && !cache_.Find(name, version.number) &&
          units.try_emplace(std::move(name)).second)
        places.push_back(PlaceOf(key, options_));
    }
    if (places.size() < 2) return;
    const Bson find = Bson()
                          .Text("find", CollectionOf(kObjectSpaces))
                          .Doc("filter", Bson().Doc("p", Bson().Texts("$in", places)))
                          .Int("batchSize", kMost);
    const size_t room = std::min(options_.cache_bytes / 2, size_t{8} << 20);
    size_t bytes = 0;
    const std::shared_ptr<Connection> connection = term_->connection(Work::kLight);
    const absl::Status status =
        Connection::Client(*connection).FindAt(version.time, find, [&](const bson_t& each) {
          const std::string key = FromId(TextAt(each, "_id"));
          if (const auto unit = units.find(UnitOf(key)); unit != units.end())
            bytes += (unit->second.values[key] = BinaryAt(each, "v")).size();
          return bytes <= room;
        });
    if (!status.ok() || bytes > room) return;
    for (auto& [name, unit] : units)
      cache_.Put(name, version.number, std::make_shared<const Unit>(std::move(unit)));
  }

  // Many scans want only the first key, so the pages start small.
  absl::Status Scan(const Version& version, std::string_view begin, std::string_view end,
                    EngineSnapshot::Visitor visit) {
    constexpr int kLargestPage = 1024;
    const std::string_view object =
        options_.object_of({begin.begin(), std::ranges::mismatch(begin, end).in1});
    std::string next(begin);
    bool more = true;
    for (int page = 2; more; page = std::min(page * 8, kLargestPage)) {
      WK_RETURN_IF_ERROR(Read(version, [&](const Connection::Client& client) -> absl::Status {
        Bson filter = Bson().Doc("_id", Bson().Text("$gte", ToId(next)).Text("$lt", ToId(end)));
        if (!object.empty()) filter.Text("p", ToId(object));
        const Bson by_id = Bson().Int("_id", 1);
        Bson find = Bson().Text("find", CollectionOf(begin)).Doc("filter", filter);
        find.Doc("sort", by_id).Doc("hint", by_id).Int("limit", page).Int("batchSize", page + 1);
        int count = 0;
        WK_RETURN_IF_ERROR(client.FindAt(version.time, std::move(find), [&](const bson_t& each) {
          const std::string key = FromId(TextAt(each, "_id"));
          next = key + '\0';
          ++count;
          return more = visit(key, BinaryAt(each, "v"));
        }));
        more = more && count == page;
        return absl::OkStatus();
      }));
    }
    return absl::OkStatus();
  }

  const std::shared_ptr<Term> term_;
  const MongoDbOptions options_;
  Cache cache_{options_.cache_bytes};
  Mutex writing_;
  Writer writer_ ABSL_GUARDED_BY(writing_){*term_, options_};
  Mutex mutex_;
  std::shared_ptr<Version> current_ ABSL_GUARDED_BY(mutex_);
  std::jthread refresher_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Engine>> StartLeading(std::shared_ptr<Term> term,
                                                     const MongoDbOptions& options) {
  auto leader = std::make_unique<Leader>(std::move(term), options);
  WK_RETURN_IF_ERROR(leader->Start());
  return leader;
}

}  // namespace worldkeep::mongodb
