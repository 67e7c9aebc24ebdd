#include "console/tiles/painter.h"

#include <span>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "util/errors.h"

namespace worldkeep::console {
namespace {

constexpr int kCoarseSide = 8;
constexpr int kColumnsOfLevel0 = TileRequest::kPixels / kSectionSize;

// A square of a tile shows one column, or from afar stands for many.
struct Square {
  ColumnPos column{};
  uint64_t key = 0;  // of its sketch; 0 if it has none
};

}  // namespace

// A tile as it was last drawn.
struct Painter::Sheet {
  Mutex mutex;
  map::Sketch pixels ABSL_GUARDED_BY(mutex){TileRequest::kPixels};
  std::vector<uint64_t> shown ABSL_GUARDED_BY(mutex);  // the key of each square
};

class Painter::Work {
 public:
  Work(Painter& painter, RemoteStore& store, const TileRequest& request, const Area& area)
      : painter_(painter),
        store_(store),
        request_(request),
        area_(area),
        looks_(request.index->looks()),
        across_(std::min(kColumnsOfLevel0 << request.level, TileRequest::kPixels)),
        side_(TileRequest::kPixels / across_),
        style_(KeyOf({static_cast<uint64_t>(request.layer),
                      request.slice ? Pair(1, *request.slice) : 0, KeyOf(looks_.game->name),
                      looks_.edition})),
        place_(KeyOf({style_, static_cast<uint64_t>(request.level), Pair(request.x, request.y)})),
        view_(looks_, request.slice) {}

  absl::StatusOr<Tile> Run() {
    const uint64_t edition = KeyOf({place_, request_.index->Fingerprint(area_),
                                    request_.before ? request_.before->Fingerprint(area_) : 0});
    if (edition == request_.known) return Tile{edition};
    if (const auto png = painter_.pictures_.Find(edition)) return Tile{edition, 0, *png};
    const std::vector<Square> squares = Squares();
    const std::shared_ptr<Sheet> sheet = SheetFor(squares.size());
    const MutexLock lock(sheet->mutex);
    sheet->shown.resize(squares.size());
    WK_ASSIGN_OR_RETURN(const size_t missing, Update(squares, sheet->pixels, sheet->shown));
    const bool is_terrain = request_.layer == map::Layer::kTerrain;
    WK_ASSIGN_OR_RETURN(
        std::string png,
        is_terrain ? sheet->pixels.Shaded(int64_t{1} << request_.level, looks_.sea_level).ToPng()
                   : sheet->pixels.ToPng());
    if (missing == 0)
      painter_.pictures_.Add(edition, std::make_shared<std::string>(png), png.size());
    return Tile{missing == 0 ? edition : 0, missing, std::move(png)};
  }

 private:
  std::shared_ptr<Sheet> SheetFor(size_t squares) {
    const auto key = [](const Indexes::Shared& index) -> uint64_t {
      if (index == nullptr) return 0;
      const Moment& moment = index->moment();
      return KeyOf({moment.revision.epoch, moment.world.id,
                    moment.live ? UINT64_MAX : moment.revision.number});
    };
    return painter_.sheets_.Add(KeyOf({place_, key(request_.index), key(request_.before)}),
                                std::make_shared<Sheet>(),
                                sizeof(map::Pixel) * TileRequest::kPixels * TileRequest::kPixels +
                                    sizeof(uint64_t) * squares);
  }

  // In rows from the top.
  std::vector<Square> Squares() const {
    std::vector<Square> squares(static_cast<size_t>(across_) * across_);
    const int step = (kColumnsOfLevel0 << request_.level) / across_;
    const auto add = [&](ColumnPos at, uint64_t /*stamp*/) {
      const int down = looks_.z_is_north ? area_.max.z - at.z : at.z - area_.min.z;
      Square& square = squares[down / step * across_ + (at.x - area_.min.x) / step];
      if (square.key != 0) return;
      const uint64_t now = request_.index->StampOf(at);
      const uint64_t then = request_.before ? request_.before->StampOf(at) : 0;
      if (now != then) square = {at, KeyOf({style_, now, then})};
    };
    request_.index->ForEach(area_, add);
    if (request_.before) request_.before->ForEach(area_, add);
    return squares;
  }

  // Returns how many squares are left to draw.
  absl::StatusOr<size_t> Update(const std::vector<Square>& squares, map::Sketch& pixels,
                                std::vector<uint64_t>& shown) {
    constexpr size_t kAtOnce = 32;
    constexpr std::chrono::milliseconds kTurn(250);
    const map::Sketch nothing(kSectionSize);
    const auto draw = [&](int square, const map::Sketch& sketch) {
      pixels.Draw(sketch, square % across_ * side_, square / across_ * side_, side_,
                  looks_.z_is_north);
      shown[square] = squares[square].key;
    };
    std::vector<int> unknown;
    for (int i = 0; i < std::ssize(squares); ++i) {
      if (squares[i].key == shown[i]) continue;
      if (squares[i].key == 0) {
        draw(i, nothing);
      } else if (const auto sketch = (side_ > kCoarseSide ? painter_.fine_ : painter_.coarse_)
                                         .Find(squares[i].key)) {
        draw(i, *sketch);
      } else {
        unknown.push_back(i);
      }
    }
    if (unknown.empty() || !painter_.readers_.try_acquire_for(8 * kTurn)) return unknown.size();
    const absl::Cleanup release = [this] { painter_.readers_.release(); };
    std::span<const int> rest = unknown;
    for (const auto until = std::chrono::steady_clock::now() + kTurn;
         !rest.empty() && std::chrono::steady_clock::now() < until;) {
      const std::span<const int> batch = rest.first(std::min(rest.size(), kAtOnce));
      rest = rest.subspan(batch.size());
      std::vector<ColumnPos> columns;
      for (const int i : batch) columns.push_back(squares[i].column);
      WK_ASSIGN_OR_RETURN(const std::vector<StoredObject> now, Load(request_.index.get(), columns));
      WK_ASSIGN_OR_RETURN(const std::vector<StoredObject> then,
                          Load(request_.before.get(), columns));
      for (size_t i = 0; i < batch.size(); ++i) {
        draw(batch[i], *Keep(squares[batch[i]].key,
                             request_.before ? map::SketchOfChanges(then[i], now[i], *looks_.game)
                                             : map::SketchOf(request_.layer, now[i], view_)));
      }
    }
    return rest.size();
  }

  // Returns the one of the size that this tile is drawn from.
  std::shared_ptr<const map::Sketch> Keep(uint64_t key, map::Sketch sketch) {
    constexpr size_t kBookkeeping = 160;
    const auto small = std::make_shared<map::Sketch>(kCoarseSide);
    small->Draw(sketch, 0, 0, kCoarseSide);
    painter_.coarse_.Add(key, small, small->bytes() + kBookkeeping);
    const auto large = std::make_shared<map::Sketch>(std::move(sketch));
    painter_.fine_.Add(key, large, large->bytes() + kBookkeeping);
    return side_ > kCoarseSide ? large : small;
  }

  absl::StatusOr<std::vector<StoredObject>> Load(const ColumnIndex* index,
                                                 const std::vector<ColumnPos>& columns) {
    if (index == nullptr || !index->moment().exists)
      return std::vector<StoredObject>(columns.size(), {{}, NotFound("is absent")});
    std::vector<Address> addresses;
    addresses.reserve(columns.size());
    for (const ColumnPos at : columns)
      addresses.push_back(Address::Column(index->moment().world.name, at));
    std::vector<StoredObject> loaded;
    WK_RETURN_IF_ERROR(store_
                           .LoadAsOf(index->moment().revision, addresses, {},
                                     [&](StoredObject column) {
                                       // What an unfinished import has yet to bring is not there.
                                       if (index->StampOf(column.address.column) == 0)
                                         column.status = NotFound("is absent");
                                       if (IsTransient(column.status)) return column.status;
                                       loaded.push_back(std::move(column));
                                       return absl::OkStatus();
                                     })
                           .status());
    return loaded;
  }

  Painter& painter_;
  RemoteStore& store_;
  const TileRequest& request_;
  const Area area_;
  const map::Looks& looks_;
  const int across_;  // squares
  const int side_;    // of a square, in pixels
  const uint64_t style_;
  const uint64_t place_;
  map::TerrainView view_;
};

Painter::Painter() : readers_(std::max(1U, std::thread::hardware_concurrency() / 2)) {}

absl::StatusOr<Tile> Painter::Paint(RemoteStore& store, const TileRequest& request) {
  constexpr int64_t kFarthest = int64_t{1} << 28;  // columns
  if (request.level < 0 || request.level >= TileRequest::kLevels)
    return Invalid("a level is from 0 to {}", TileRequest::kLevels - 1);
  const int64_t span = int64_t{kColumnsOfLevel0} << request.level;
  const int64_t x = request.x * span;
  const int64_t z =
      (request.index->looks().z_is_north ? -1 - int64_t{request.y} : request.y) * span;
  if (std::abs(x) > kFarthest || std::abs(z) > kFarthest)
    return Invalid("that tile lies beyond any world");
  const auto column = [](int64_t at) { return static_cast<int32_t>(at); };
  return Work(*this, store, request,
              {{column(x), column(z)}, {column(x + span - 1), column(z + span - 1)}})
      .Run();
}

}  // namespace worldkeep::console
