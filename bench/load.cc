// Unpacking and serving columns, beside inflating them from region files.

#include <csignal>
#include <future>

#include "bench/players.h"
#include "bench/regions.h"
#include "bench/transport.h"
#include "chunks/column_access.h"
#include "records/packing.h"
#include "records/record_documents.h"
#include "tools/child.h"
#include "util/errors.h"
#include "worldkeep/client/connect.h"

namespace worldkeep::bench {
namespace {

using namespace std::chrono_literals;

constexpr int kLoadRounds = 15;
constexpr int kStreams = 4;
constexpr int kEncodingRounds = 3;

// A column's sections as holders, from its layout, section and ticking records.
absl::StatusOr<size_t> UnpackSections(const StoredObject& column) {
  RecordDocuments documents = {{{RecordKind::kSurface}, {}}};
  for (const auto& [id, payload] : column.records) {
    if (id.kind != RecordKind::kLayout && id.kind != RecordKind::kSection &&
        id.kind != RecordKind::kTicking)
      continue;
    WK_ASSIGN_OR_RETURN(documents[id], FromCapnp(payload, VoxelPacker()));
  }
  WK_ASSIGN_OR_RETURN(Content joined, JoinObject(ObjectKind::kColumn, std::move(documents)));
  std::vector<Holder<ChunkStore>> sections;
  for (const auto& [y, section] : SectionsOf(std::get<Document>(joined))) {
    WK_ASSIGN_OR_RETURN(sections.emplace_back(),
                        Holder<ChunkStore>::Decode(Schema::Default().chunks(),
                                                   std::move(*section->As<Document>())));
  }
  return std::ranges::count_if(
      sections, [](const auto& each) { return each.template Get<BlockSection>() != nullptr; });
}

class Measurement {
 public:
  Measurement(RecordStore& store, WorldStorage& storage, std::vector<Region> regions)
      : store_(store), storage_(storage), regions_(std::move(regions)) {}

  absl::Status Prepare() {
    for (const Region& region : regions_) {
      for (const Region::Slot& slot : region.slots) {
        addresses_.push_back(Address::Column(region.world, slot.position));
        WK_ASSIGN_OR_RETURN(std::string frame, region.file.Read(slot.offset, slot.frame_bytes));
        blob_bytes_ += slot.frame_bytes;
        frames_.emplace_back(std::move(frame), slot.bson_bytes);
      }
    }
    return store_
        .Load(addresses_, {},
              [this](StoredObject column) {
                for (const Record& record : column.records) payloads_ += record.payload;
                return columns_.emplace_back(std::move(column)).status;
              })
        .status();
  }

  absl::Status Round() {
    Time("zstd", 1, [this] { InflateAll(); });
    Time("unpack", 1, [this] {
      for (const StoredObject& column : columns_) {
        if (UnpackSections(column).value_or(0) == 0)
          status_.Update(FailedPrecondition("{} has no sections", column.address.ToString()));
      }
    });
    Time("unpack_column", 1, [this] {
      for (const StoredObject& column : columns_)
        status_.Update(column.ToColumn(Schema::Default()).status());
    });
    Time("regions", 1, [this] {
      for (const Region& region : regions_) {
        for (const Region::Slot& slot : region.slots)
          status_.Update(ReadBson(region, slot).status());
      }
    });
    Time("holders", 1, [this] { status_.Update(LoadHolders()); });
    // Some 100 MB each way, so that neither is timed over a few milliseconds.
    const int times = static_cast<int>(100'000'000 / payloads_.size()) + 1;
    for (const int streams : {1, kStreams}) {
      const std::string suffix = streams == 1 ? "_one_stream" : "_streams";
      const int each = times / streams + 1;
      Time("serve" + suffix, streams * each,
           [&] { InParallel(streams, [&] { return Serve(each); }); });
      Time("tcp" + suffix, streams * each,
           [&] { InParallel(streams, [&] { return SendOverTcp(payloads_, each); }); });
    }
    return status_;
  }

  // The service is new, so it has served none of the columns before.
  absl::Status Encode(const ServiceProcess& service, const std::string& encoding) {
    const double before = service.child->CpuMillis();
    WK_ASSIGN_OR_RETURN(const size_t bytes, LoadWithStubs(service.address, addresses_, encoding));
    const double cpu = service.child->CpuMillis() - before;
    samples_.Add("cpu_" + encoding, 1000 * cpu / static_cast<double>(addresses_.size()));
    samples_.Add("cpu_vs_zstd_" + encoding, cpu / Milliseconds([this] { InflateAll(); }));
    samples_.Add("bytes_vs_blob_" + encoding, static_cast<double>(bytes) / blob_bytes_);
    return status_;
  }

  Document Ratios() const {
    const auto median = [this](const char* name) { return Median(samples_.by_name.at(name)); };
    return {{"unpack_vs_zstd", samples_.Ratio("unpack", "zstd")},
            {"unpack_column_vs_zstd", samples_.Ratio("unpack_column", "zstd")},
            {"holders_vs_regions", samples_.Ratio("regions", "holders")},
            {"serve_vs_tcp", Best("tcp") / Best("serve")},
            {"hytale_vs_zstd", median("cpu_vs_zstd_HYTALE")},
            {"compact_vs_zstd", median("cpu_vs_zstd_COMPACT")},
            {"compact_bytes_vs_blob", median("bytes_vs_blob_COMPACT")}};
  }

  Document Report() const {
    return samples_.Report(
        {{"unit", "microseconds a column"},
         {"record_bytes_a_column", static_cast<int32_t>(payloads_.size() / columns_.size())}},
        Ratios());
  }

 private:
  template <class Work>
  void Time(const std::string& name, int times, Work work) {
    samples_.Add(name, 1000 * (Milliseconds(work) / times) / static_cast<double>(columns_.size()));
  }

  void InflateAll() {
    for (const auto& [frame, size] : frames_) status_.Update(Inflate(frame, size).status());
  }

  // As a game in C++ does.
  absl::Status LoadHolders() const {
    std::map<std::string, std::vector<ColumnPos>> worlds;
    for (const Address& address : addresses_) worlds[address.owner].push_back(address.column);
    absl::Status status;
    const auto take = [&status](ColumnPos, const auto& holder) { status.Update(holder.status()); };
    for (const auto& [world, positions] : worlds)
      WK_RETURN_IF_ERROR(storage_.LoadColumns(world, positions, take).Get().status());
    return status;
  }

  void InParallel(int count, const std::function<absl::Status()>& work) {
    std::vector<std::future<absl::Status>> results(count);
    for (auto& result : results) result = std::async(std::launch::async, work);
    for (auto& result : results) status_.Update(result.get());
  }

  absl::Status Serve(int times) const {
    size_t received = 0;
    for (int i = 0; i < times; ++i) {
      WK_RETURN_IF_ERROR(store_
                             .Load(addresses_, {},
                                   [&received](const StoredObject& column) {
                                     for (const Record& record : column.records)
                                       received += record.payload.size();
                                     return column.status;
                                   })
                             .status());
    }
    return received == times * payloads_.size()
               ? absl::OkStatus()
               : FailedPrecondition("the service did not send all of the bytes");
  }

  // With one stream or several, whichever suits it.
  double Best(const std::string& name) const {
    return std::min(Median(samples_.by_name.at(name + "_one_stream")),
                    Median(samples_.by_name.at(name + "_streams")));
  }

  RecordStore& store_;
  WorldStorage& storage_;
  std::vector<Region> regions_;
  std::vector<Address> addresses_;
  std::vector<std::pair<std::string, size_t>> frames_;
  std::vector<StoredObject> columns_;
  std::string payloads_;
  double blob_bytes_ = 0;
  Samples samples_;
  absl::Status status_;
};

absl::StatusOr<Document> MeasureLoading(const Options& options, const std::filesystem::path& save) {
  WK_ASSIGN_OR_RETURN(const TemporaryFolder data, TemporaryFolder::Create());
  WK_RETURN_IF_ERROR(RunProgram(options, {"import", save, "--data", data.path()}).status());
  WK_ASSIGN_OR_RETURN(auto service, ServiceProcess::Start(options.program, data.path()));
  WK_ASSIGN_OR_RETURN(const auto store, RemoteStore::Connect(service.address, {60s, 0s}));
  WK_ASSIGN_OR_RETURN(const auto storage, Connect(service.address, Schema::Default()));
  WK_ASSIGN_OR_RETURN(std::vector<Region> regions, OpenRegions(save));
  Measurement measurement(*store, *storage, std::move(regions));
  WK_RETURN_IF_ERROR(measurement.Prepare());
  for (int round = 0; round < kLoadRounds; ++round) WK_RETURN_IF_ERROR(measurement.Round());
  for (int round = 0; round < kEncodingRounds; ++round) {
    for (const char* encoding : {"COMPACT", "HYTALE", "HYTALE_ZSTD", "PLAIN"}) {
      service.child.reset();
      WK_ASSIGN_OR_RETURN(service, ServiceProcess::Start(options.program, data.path()));
      WK_RETURN_IF_ERROR(measurement.Encode(service, encoding));
    }
  }
  return measurement.Report();
}

// Each service is new, so its first view comes from the disk and its second from the cache.
absl::StatusOr<Document> MeasureView(const Options& options) {
  WK_ASSIGN_OR_RETURN(const TemporaryFolder data, TemporaryFolder::Create());
  Samples samples;
  for (int round = 0; round <= 3; ++round) {
    DropFromPageCache(data.path());
    WK_ASSIGN_OR_RETURN(const auto service, ServiceProcess::Start(options.program, data.path()));
    WK_ASSIGN_OR_RETURN(const auto store, RemoteStore::Connect(service.address, {60s, 0s}));
    if (round == 0) WK_RETURN_IF_ERROR(MakeWorld(options, service.address));
    for (int pass = 0; round > 0 && pass < 2; ++pass) {
      const Clock::time_point start = Clock::now();
      const std::unique_ptr<ViewStream> stream = store->WatchViews({});
      stream->Move({kWorld, {{{kSide / 2, kSide / 2}, 32}}});
      const std::string cache = pass == 0 ? "_cold" : "_warm";
      for (size_t columns = 0; columns < size_t{65} * 65;) {
        WK_ASSIGN_OR_RETURN(const ViewBatch batch, stream->Next());
        if (columns == 0 && !batch.columns.empty())
          samples.Add("first_column" + cache, Since(start, Clock::now()));
        columns += batch.columns.size();
      }
      samples.Add("last_column" + cache, Since(start, Clock::now()));
    }
    if (round > 0) samples.Add("service_mib", ResidentMib(std::to_string(service.child->pid())));
    service.child->Signal(SIGTERM);
    service.child->Wait();
  }
  return samples.Report({{"unit", "milliseconds"}}, {});
}

}  // namespace

absl::StatusOr<Document> Load(const Options& options) {
  WK_ASSIGN_OR_RETURN(
      Document result,
      OnNaturalSaves(options, {"holders_vs_regions", "serve_vs_tcp"}, MeasureLoading));
  WK_ASSIGN_OR_RETURN(Document view, MeasureView(options));
  result.fields().insert(result.fields().end() - 1, {"view_of_radius_32", std::move(view)});
  return result;
}

}  // namespace worldkeep::bench
