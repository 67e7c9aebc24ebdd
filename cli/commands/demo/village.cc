#include "cli/commands/demo/village.h"

#include <set>

#include "chunks/sample_terrain.h"
#include "storage/data_directory.h"
#include "util/errors.h"
#include "util/thread_pool.h"
#include "worldkeep/chunks/cell.h"

namespace worldkeep::cli {
namespace {

constexpr const char* kVillage = "village";
constexpr Area kVillageLand{{-11, -8}, {10, 7}};
constexpr int kFloor = 70;
constexpr int kWallRadius = 58;

// The world as its players change it. Nothing is stored until Save.
class Village {
 public:
  explicit Village(Universe& universe) : universe_(universe) {
    kVillageLand.ForEach([this](ColumnPos at) {
      columns_[at];
      dirty_.insert(at);
    });
    const std::vector<ColumnPos> all(dirty_.begin(), dirty_.end());
    ParallelFor(all.size(), [&](size_t i) {
      columns_.at(all[i]) = SampleColumn(Schema::Default(), all[i], 11);
    });
  }

  int Height(int x, int z) {
    return ColumnAt({x, 0, z}).Get<BlockChunk>()->heights[IndexInMap(x, z)];
  }

  void Fill(BlockPos from, BlockPos to, std::string_view block) {
    for (BlockPos at = from; at.x <= to.x; ++at.x) {
      for (at.z = from.z; at.z <= to.z; ++at.z) {
        for (at.y = from.y; at.y <= to.y; ++at.y)
          status_.Update(SetBlock(Schema::Default(), ColumnAt(at), at, block));
        dirty_.insert(ColumnOf(at));
      }
    }
  }

  void PutChest(BlockPos at, const Counts& items) {
    Fill(at, at, kEmpty);
    Fill(at, at, "Furniture_Crude_Chest_Small");
    const Document components = {
        {"ItemContainerBlock", Document{{"Capacity", 18}, {"ItemContainer", Container(items)}}}};
    ColumnAt(at).Get<BlockComponentChunk>()->block_entities.push_back(
        {IndexBlockInColumn(at.x, at.y, at.z),
         Holder<ChunkStore>::Decode(Schema::Default().chunks(),
                                    Document{{"Components", components}})
             .value()});
  }

  void PutPlayer(const std::string& name, BlockPos at, const Counts& items) {
    const Uuid uuid{0xde30de30de304e30,
                    uint64_t{0x8e30} << 48 | static_cast<uint8_t>(name.front())};
    const Document components = {
        {"Nameplate", Document{{"Text", name}}},
        {"Player", Document{{"PlayerData", Document{{"World", kVillage}}}}},
        {"StorageInventory", Document{{"Inventory", Container(items)}}}};
    auto player = Holder<EntityStore>::Decode(Schema::Default().entities(),
                                              Document{{"Components", components}})
                      .value();
    player.Put(Schema::Default().types().uuid, {uuid});
    player.Put(Schema::Default().types().transform, {{at.x + 0.5, at.y * 1.0, at.z + 0.5}, {}});
    Add(Address::Player(uuid), player.Encode());
  }

  absl::Status Save(const std::string& author) {
    for (const ColumnPos at : std::exchange(dirty_, {}))
      Add(Address::Column(kVillage, at), columns_.at(at).Encode());
    WK_RETURN_IF_ERROR(status_);
    WK_ASSIGN_OR_RETURN(const Revision made,
                        universe_.Commit({.author = author, .writes = writes_, .large = true}));
    for (const Write& write : std::exchange(writes_, {})) saved_[write.address] = made;
    return absl::OkStatus();
  }

 private:
  static Document Container(const Counts& items) {
    Document slots;
    for (const auto& [id, quantity] : items)
      slots.Append(std::to_string(slots.fields().size()),
                   Document{{"Id", id}, {"Quantity", static_cast<int32_t>(quantity)}});
    return {{"Id", "Simple"}, {"Capacity", 18}, {"Items", std::move(slots)}};
  }

  Holder<ChunkStore>& ColumnAt(BlockPos at) { return columns_.at(ColumnOf(at)); }

  void Add(const Address& address, Document content) {
    absl::StatusOr<std::vector<Record>> records = PackObject(address.kind, std::move(content));
    status_.Update(records.status());
    if (records.ok()) writes_.push_back({address, saved_[address], *std::move(records)});
  }

  Universe& universe_;
  std::map<ColumnPos, Holder<ChunkStore>> columns_;
  std::set<ColumnPos> dirty_;
  std::map<Address, Revision> saved_;
  std::vector<Write> writes_;
  absl::Status status_;
};

// Visits each place within the radius of one, with its distance.
void Around(int x, int z, int radius, absl::FunctionRef<void(int, int, double)> visit) {
  for (int dx = -radius; dx <= radius; ++dx) {
    for (int dz = -radius; dz <= radius; ++dz) {
      if (const double far = std::hypot(dx, dz); far <= radius) visit(x + dx, z + dz, far);
    }
  }
}

void LevelGround(Village& village) {
  constexpr int kSlope = 16;
  Around(0, 0, kWallRadius + kSlope, [&](int x, int z, double far) {
    const int top = village.Height(x, z);
    const auto level =
        static_cast<int>(std::lerp(kFloor, top, std::max(0.0, far - kWallRadius) / kSlope));
    const bool is_road =
        (std::abs(x) <= 1 || std::abs(z) <= 1 || std::abs(far - 36) < 1.3 || far < 9) &&
        level > kSampleSeaLevel;
    village.Fill({x, level + 1, z}, {x, top + 1, z}, kEmpty);
    village.Fill({x, std::min(top, level), z}, {x, level, z},
                 is_road                       ? "Soil_Pathway"
                 : level > kSampleSeaLevel + 2 ? "Soil_Grass"
                                               : "Soil_Sand");
  });
}

void BuildHouse(Village& village, int x, int z, int number) {
  const int half_x = 4 + number % 2 * 2;
  const int half_z = 10 - half_x;
  village.Fill({x - half_x - 1, kFloor, z - half_z - 1}, {x + half_x + 1, kFloor, z + half_z + 1},
               "Rock_Stone_Cobble");
  village.Fill({x - half_x, kFloor + 1, z - half_z}, {x + half_x, kFloor + 4, z + half_z},
               "Wood_Softwood_Planks");
  village.Fill({x - half_x + 1, kFloor + 1, z - half_z + 1},
               {x + half_x - 1, kFloor + 4, z + half_z - 1}, kEmpty);
  for (int up = 0; up <= 4; ++up) {
    const int in_x = half_x == 4 ? up : 0;
    const int in_z = up - in_x;
    village.Fill({x - half_x + in_x, kFloor + 5 + up, z - half_z + in_z},
                 {x + half_x - in_x, kFloor + 5 + up, z + half_z - in_z},
                 number % 4 == 3 ? "Wood_Softwood_Planks" : "Cloth_Roof_Red");
  }
  village.PutChest({x, kFloor + 1, z}, {{"Food_Bread", 4 + number}, {"Ingredient_Bar_Gold", 8}});
}

void BuildWall(Village& village, int quarter) {
  const int east = quarter % 2 * 2 - 1;
  const int south = quarter / 2 * 2 - 1;
  Around(0, 0, kWallRadius, [&](int x, int z, double far) {
    if (far > kWallRadius - 2.5 && x * east > 2 && z * south > 2)
      village.Fill({x, kFloor + 1, z}, {x, kFloor + 5, z}, "Rock_Stone_Brick");
  });
  Around(40 * east, 40 * south, 5, [&](int x, int z, double far) {
    village.Fill({x, kFloor + 1, z}, {x, kFloor + 14 - static_cast<int>(far), z},
                 far > 4 ? "Rock_Stone_Brick" : "Cloth_Roof_Red");
  });
}

void Sow(Village& village, int x, int z) {
  village.Fill({x - 6, kFloor, z - 4}, {x + 6, kFloor, z + 4}, "Soil_Dirt_Tilled");
  for (int row = -5; row <= 5; row += 2)
    village.Fill({x + row, kFloor + 1, z - 3}, {x + row, kFloor + 1, z + 3}, "Plant_Crop_Wheat");
}

void BlowUp(Village& village, int at_x, int at_z, int radius) {
  Around(at_x, at_z, radius, [&](int x, int z, double far) {
    if (far > radius - 2 && (x * 7 + z * 13) % 3 == 0) return;
    const int floor = kFloor - static_cast<int>((radius - far) / 2);
    village.Fill({x, floor + 1, z}, {x, kFloor + 14, z}, kEmpty);
    village.Fill({x, floor, z}, {x, floor, z},
                 far < radius / 3.0 ? "Rock_Magma_Cooled" : "Soil_Ash");
  });
}

// Calls `save` after each step, with who took it and the hours that then pass.
absl::Status LiveAWeek(Village& village, Universe& universe,
                       absl::FunctionRef<absl::Status(const char*, double)> save) {
  constexpr auto kHouses = std::to_array<std::array<int, 2>>({{14, -12},
                                                              {-13, -13},
                                                              {-14, 12},
                                                              {13, 13},
                                                              {26, -10},
                                                              {-10, -25},
                                                              {-26, 11},
                                                              {11, 25},
                                                              {-25, -10},
                                                              {13, -25},
                                                              {25, 12},
                                                              {-12, 24},
                                                              {46, -11},
                                                              {-11, -46},
                                                              {-45, 11},
                                                              {12, 46}});
  const Counts tools = {{"Tool_Pickaxe_Iron", 1},
                        {"Weapon_Sword_Iron", 1},
                        {"Ingredient_Bar_Gold", 12},
                        {"Food_Bread", 6}};
  WK_RETURN_IF_ERROR(save("the generator", 3));
  LevelGround(village);
  WK_RETURN_IF_ERROR(save("Alice", 2));
  for (int i = 0; i < std::ssize(kHouses); ++i) {
    const auto [x, z] = kHouses[i];
    const char* builder = i % 2 == 0 ? "Alice" : "Bob";
    BuildHouse(village, x, z, i);
    village.PutPlayer(builder, {x, kFloor + 1, z + 8}, tools);
    WK_RETURN_IF_ERROR(save(builder, i % 4 == 3 ? 20 : 0.4 + i % 3 * 0.5));
    if (i == 7) WK_RETURN_IF_ERROR(universe.CreateSnapshot({"first-houses", {}, "Alice"}).status());
  }
  for (int quarter = 0; quarter < 4; ++quarter) {
    BuildWall(village, quarter);
    WK_RETURN_IF_ERROR(save("Bob", 0.5));
    Sow(village, std::array{-44, 14, -14, 44}[quarter], std::array{-13, -46, 46, 13}[quarter]);
    WK_RETURN_IF_ERROR(save("Alice", quarter % 2 == 0 ? 1 : 14));
  }
  WK_RETURN_IF_ERROR(universe.CreateSnapshot({"before-the-raid", {}, "Alice"}).status());
  village.PutChest({13, kFloor + 1, 13}, {{"Food_Bread", 7}});
  WK_RETURN_IF_ERROR(save("Mallory", 0.1));
  for (const auto& [x, z, radius] :
       {std::array{20, -13, 10}, std::array{31, -24, 6}, std::array{41, -37, 9}}) {
    BlowUp(village, x, z, radius);
    WK_RETURN_IF_ERROR(save("Mallory", 0.1));
  }
  village.PutPlayer("Alice", {-4, kFloor + 1, -3}, {{"Food_Bread", 6}});
  village.PutPlayer("Mallory", {74, village.Height(74, -58) + 1, -58},
                    {{"Ingredient_Bar_Gold", 20}, {"Weapon_Sword_Iron", 1}, {"Weapon_Bomb", 5}});
  return save("Mallory", 0);
}

}  // namespace

absl::StatusOr<std::string> MakeVillage(const Target& target) {
  if (DataDirectory::Exists(target.directory()))
    return Exists("{0} holds a universe already; `worldkeep console --data {0}` shows that",
                  target.directory());
  const auto behind = std::make_shared<std::atomic<int64_t>>(int64_t{142} * 3600);
  const auto clock = [behind] {
    return std::chrono::system_clock::now() - std::chrono::seconds(*behind);
  };
  WK_ASSIGN_OR_RETURN(
      const auto directory,
      DataDirectory::Open(target.directory(), true, target.cache_bytes, {.clock = clock}));
  Universe& universe = directory->universe();
  WK_RETURN_IF_ERROR(universe.CreateWorld({kVillage}, "the generator").status());
  Village village(universe);
  WK_RETURN_IF_ERROR(LiveAWeek(village, universe, [&](const char* author, double hours) {
    absl::Status saved = village.Save(author);
    *behind -= static_cast<int64_t>(hours * 3600);
    return saved;
  }));
  return fmt::format("#world={}&x=0&z=0&zoom=2", kVillage);
}

}  // namespace worldkeep::cli
