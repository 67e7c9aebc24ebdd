// The components that the tests of this folder share.
#pragma once

#include <string>

#include "tests/support/checks.h"
#include "worldkeep/ecs/store.h"

namespace worldkeep {

struct Health {
  int points = 10;
};

struct Label {
  std::string text;
};

struct Team {
  static constexpr bool kImmutable = true;
  int number = 0;
};

struct Frozen {};

// Transient, and aligned beyond what the allocator gives unasked.
struct alignas(64) Path {
  std::vector<int> steps;
};

struct Game {
  Registry<Game> registry;
  ComponentType<Game, Health> health = *registry.Register(
      "Health", BuilderCodec<Health>().Field("Points", &Health::points, AtLeast(0)));
  ComponentType<Game, Path> path = *registry.RegisterTransient<Path>("Path");
  ComponentType<Game, Label> label =
      *registry.Register("Label", BuilderCodec<Label>().Field("Text", &Label::text));
  ComponentType<Game, Team> team =
      *registry.Register("Team", BuilderCodec<Team>().Field("Number", &Team::number));
  ComponentType<Game, Frozen> frozen = *registry.Register("Frozen", BuilderCodec<Frozen>());
  Store<Game> store{registry};

  Holder<Game> Stored(const std::string& components) const {
    return Holder<Game>::Decode(registry, Document{{"Components", Json(components)}}).value();
  }
};

template <class Kind>
Document ComponentsOf(const Holder<Kind>& holder) {
  return *holder.Encode().template Get<Document>("Components");
}

}  // namespace worldkeep
