// A handle to an entity in a store. Once the entity is removed it never resolves again, and it
// never resolves in another store. It is not saved; an EntityReference is.
#pragma once

#include <compare>
#include <cstdint>

namespace worldkeep {

enum class AddReason : uint8_t { kSpawn, kLoad };
enum class RemoveReason : uint8_t { kRemove, kUnload };

namespace detail {

struct AnyRef {
  uint32_t index = 0;
  uint32_t generation = 0;
  uint32_t store = 0;  // no store has 0

  friend auto operator<=>(const AnyRef&, const AnyRef&) = default;
};

}  // namespace detail

template <class Store>
class Ref {
 public:
  // Names no entity.
  Ref() = default;
  explicit Ref(detail::AnyRef ref) : ref_(ref) {}

  // Whether it ever named an entity. Store::Contains says whether it still does.
  explicit operator bool() const { return ref_.store != 0; }

  detail::AnyRef any() const { return ref_; }

  friend auto operator<=>(const Ref&, const Ref&) = default;

 private:
  detail::AnyRef ref_;
};

}  // namespace worldkeep
