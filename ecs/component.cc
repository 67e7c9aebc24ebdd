#include "worldkeep/ecs/component.h"

#include <cxxabi.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>

namespace worldkeep::detail {

uint32_t NextComponentId() {
  static std::atomic<uint32_t> next = 0;
  return next++;
}

absl::StatusOr<AnyComponent> ComponentDefinition::Read(const Value& value) const {
  AnyComponent object{defaults};
  WK_RETURN_IF_ERROR(codec->read(value, ops->address(object.value)));
  return object;
}

absl::StatusOr<AnyComponent> ComponentDefinition::Load(Value value) const {
  if (codec->upgrade) WK_RETURN_IF_ERROR(codec->upgrade(value));
  return Read(value);
}

Value ComponentDefinition::Write(const std::any& object) const {
  return codec->write(ops->address(const_cast<std::any&>(object)));
}

std::string TypeName(std::type_index type) {
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : type.name();
}

void DieUnregistered(std::type_index type) {
  std::fprintf(stderr, "worldkeep: the ComponentType of %s is used before Register has set it\n",
               TypeName(type).c_str());
  std::abort();
}

}  // namespace worldkeep::detail
