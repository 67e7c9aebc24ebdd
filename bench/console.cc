// The console's map: a whole world at two sizes, a redraw, and what drawing costs a game's commits.
#include <deque>
#include <future>

#include "bench/players.h"
#include "bench/web_client.h"
#include "tools/child.h"
#include "util/errors.h"
#include "util/files.h"
#include "util/priority.h"
#include "worldkeep/codecs/json.h"

namespace worldkeep::bench {
namespace {

// A window of 1280 x 800 pixels that shows all of a square world, and asks as the page does.
class Window {
 public:
  Window(uint16_t port, std::string world, int side, std::string more = "")
      : port_(port), world_(std::move(world)), more_(std::move(more)) {
    constexpr int kWidth = 1280;
    constexpr int kHeight = 800;
    while ((side * kSectionSize >> level_) > kHeight) ++level_;
    const int middle = side * kSectionSize / 2 >> level_;
    for (int x = (middle - kWidth / 2) >> 8; x <= (middle + kWidth / 2) >> 8; ++x) {
      for (int y = (middle - kHeight / 2) >> 8; y <= (middle + kHeight / 2) >> 8; ++y)
        tiles_.push_back({x, y, "0"});
    }
  }

  // Until each tile is whole and current, or that time.
  absl::Status Draw(Clock::time_point end = Clock::time_point::max()) {
    constexpr int kConnections = 3;
    start_ = Clock::now();
    changed_ = 0;
    WK_ASSIGN_OR_RETURN(WebClient client, WebClient::Connect(port_));
    WK_ASSIGN_OR_RETURN(const auto answer,
                        client.Get(fmt::format("land?world={}&since={}", world_, revision_)));
    WK_ASSIGN_OR_RETURN(const Document land, FromJson(answer.body));
    revision_ = *land.Get<int32_t>("revision");
    const auto* changed = land.Get<Array>("changed");
    waiting_.clear();
    for (Tile& tile : tiles_) {
      if (changed == nullptr ||
          std::ranges::any_of(*changed, [&](const Value& each) { return Touches(tile, each); }))
        waiting_.push_back(&tile);
    }
    bounds_ = *land.Find("bounds");
    std::array<std::future<absl::Status>, kConnections> workers;
    for (auto& each : workers) each = std::async(std::launch::async, &Window::Work, this, end);
    absl::Status status;
    for (auto& each : workers) status.Update(each.get());
    return status;
  }

  // These two are of the last Draw: how many pictures came, and when the first with land did.
  int changed() const { return changed_; }
  double first_part_millis() const { return first_part_millis_; }

 private:
  struct Tile {
    int x;
    int y;
    std::string edition;
  };

  bool Touches(const Tile& tile, const Value& bounds) const {
    const auto at = [&](int i) { return *bounds.As<Array>()->at(i).As<int32_t>() >> (8 + level_); };
    return at(0) <= tile.x && tile.x <= at(2) && at(1) <= tile.y && tile.y <= at(3);
  }

  absl::Status Work(Clock::time_point end) {
    LowerThreadPriority();  // a browser is on another machine
    WK_ASSIGN_OR_RETURN(WebClient client, WebClient::Connect(port_));
    for (std::unique_lock lock(mutex_); !waiting_.empty() && Clock::now() < end;) {
      Tile& tile = *waiting_.front();
      waiting_.pop_front();
      lock.unlock();
      WK_ASSIGN_OR_RETURN(
          WebClient::Answer answer,
          client.Get(fmt::format("tile?world={}&layer=terrain&level={}&x={}&y={}&known={}{}",
                                 world_, level_, tile.x, tile.y, tile.edition, more_)));
      lock.lock();
      tile.edition = answer.headers["Worldkeep-Edition"];
      changed_ += answer.body.empty() ? 0 : 1;
      if (answer.headers["Worldkeep-Missing"] != "0") waiting_.push_back(&tile);
      if (first_part_millis_ == 0 && Touches(tile, bounds_))
        first_part_millis_ = Since(start_, Clock::now());
    }
    return absl::OkStatus();
  }

  uint16_t port_;
  std::string world_;
  std::string more_;
  int level_ = 0;
  int32_t revision_ = 0;
  Value bounds_;
  std::vector<Tile> tiles_;
  std::mutex mutex_;
  std::deque<Tile*> waiting_;
  Clock::time_point start_;
  int changed_ = 0;
  double first_part_millis_ = 0;
};

absl::Status TimeDraw(Window& window, const std::string& name, Samples& samples) {
  absl::Status status;
  samples.Add(name, Milliseconds([&] { status = window.Draw(); }));
  return status;
}

absl::Status ChangeABlock(RecordStore& store, const std::string& world, int round) {
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store.Describe());
  const BlockPos at{50 + 61 * round, 300, 50 + 47 * round};
  const ColumnEdit edit{.cells = {{at, "Rock_Gold"}}};
  return store
      .Commit({"", {{Address::Column(world, ColumnOf(at)), universe.revision, {}, {}, edit}}})
      .status();
}

}  // namespace

absl::StatusOr<Document> Console(const Options& options) {
  constexpr int kRounds = 21;
  const std::map<std::string, int> sides = {{"1x", 45}, {"10x", 143}};
  WK_ASSIGN_OR_RETURN(const TemporaryFolder data, TemporaryFolder::Create());
  WK_ASSIGN_OR_RETURN(const auto service, ServiceProcess::Start(options.program, data.path(),
                                                                {"--console", "127.0.0.1:0"}));
  const std::string url = service.child->ReadLine();
  const auto port = static_cast<uint16_t>(std::stoi(url.substr(url.rfind(':') + 1)));
  WK_ASSIGN_OR_RETURN(const auto store,
                      RemoteStore::Connect(service.address, {std::chrono::minutes(10), {}}));
  WK_RETURN_IF_ERROR(MakeWorld(options, service.address));
  for (const auto& [name, side] : sides)
    WK_RETURN_IF_ERROR(MakeWorld(options, service.address, name, side));
  WK_RETURN_IF_ERROR(store->Compact("", false));

  Samples samples;
  std::map<std::string, Window> open;
  for (const auto& [name, side] : sides) {
    Window& window = open.try_emplace(name, port, name, side).first->second;
    WK_RETURN_IF_ERROR(TimeDraw(window, "first_at_" + name, samples));
    samples.Add("first_part_at_" + name, window.first_part_millis());
  }
  for (int round = 0; round < kRounds; ++round) {
    for (auto& [name, window] : open) {
      Window other(port, name, sides.at(name));
      WK_RETURN_IF_ERROR(TimeDraw(other, "overview_at_" + name, samples));
      WK_RETURN_IF_ERROR(ChangeABlock(*store, name, round));
      WK_RETURN_IF_ERROR(TimeDraw(window, "redraw_at_" + name, samples));
      if (window.changed() != 1)
        return FailedPrecondition("one block has changed {} tiles", window.changed());
    }
  }

  // Each slice is new, so every column is read and drawn.
  int slice = 320;
  const Phase draw = [&](Clock::time_point end) {
    absl::Status status;
    while (status.ok() && Clock::now() < end)
      status = Window(port, kWorld, kSide, fmt::format("&slice={}", ++slice)).Draw(end);
    return status;
  };
  WK_RETURN_IF_ERROR(MeasureCommits(service.address, {{"tiles", draw}}, samples));
  return samples.Report(
      {{"terrain", TerrainName(options)}, {"time_unit", "milliseconds"}},
      {{"overview_at_10x_vs_1x", samples.Ratio("overview_at_10x", "overview_at_1x")},
       {"redraw_vs_first", std::max(samples.Ratio("redraw_at_1x", "first_at_1x"),
                                    samples.Ratio("redraw_at_10x", "first_at_10x"))},
       {"commit_p99_during_tiles_vs_idle",
        samples.Ratio("commit_p99_during_tiles", "commit_p99_idle")}});
}

}  // namespace worldkeep::bench
