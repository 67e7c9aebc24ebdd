// 20,000 particles that home in on a beacon, and then decay. homing.h has their systems.
#include "example.h"
#include "homing.h"
#include "worldkeep/storage/open.h"

namespace worldkeep::examples {
namespace {

absl::Status Run(Arguments arguments) {
  Schema schema;
  Plugins plugins;
  const Particles& particles = plugins.Add<Particles>();
  WK_RETURN_IF_ERROR(plugins.Setup(schema));
  WK_ASSIGN_OR_RETURN(const auto storage, Open(arguments[0], schema));
  WK_ASSIGN_OR_RETURN(const auto world, World::Open(*storage, "sky", FlatWorld(schema)));
  WK_RETURN_IF_ERROR(plugins.Start(*world));

  EntityStore& entities = world->entities();
  constexpr Vector3 kBeacon{10, 50, -5};
  const auto beacon =
      entities.Spawn(schema.types().transform({kBeacon, {}}), schema.types().unsaved());
  WK_RETURN_IF_ERROR(particles.Emit(*world, beacon, 20'000));
  for (int second = 0; second <= 20; second += 10) {
    std::cout << "after " << second << " s: " << entities.size() - 1 << " particles, "
              << entities.InRange(kBeacon, 1, particles.homing()).size() << " at the beacon\n";
    for (int tick = 0; tick < 10 * 30; ++tick) WK_RETURN_IF_ERROR(world->Tick());
  }
  return world->Close();
}

}  // namespace
}  // namespace worldkeep::examples

int main(int argc, char** argv) {
  return worldkeep::examples::Main(argc, argv, {"DATA_DIRECTORY"}, worldkeep::examples::Run);
}
