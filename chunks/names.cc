#include "chunks/names.h"

#include "util/errors.h"
#include "util/text.h"
#include "worldkeep/chunks/palette.h"

namespace worldkeep {
namespace {

constexpr size_t kMaxResourceNameBytes = 1024;

// What is wrong with one step of a path, or nothing.
std::string FaultOf(std::string_view name) {
  if (name.empty()) return "is empty";
  if (name.size() > kMaxNameBytes) {
    return fmt::format("is longer than the limit of {} bytes", kMaxNameBytes);
  }
  if (name == "." || name == "..") return "is only dots";
  if (name.find_first_of("/\\") != std::string_view::npos) return "has a slash or a backslash";
  if (Printable(name) != name) return "has control characters or is not UTF-8";
  return "";
}

absl::Status CheckResourceName(std::string_view name) {
  if (name.size() > kMaxResourceNameBytes) {
    return Invalid("a resource's name is longer than the limit of {} bytes", kMaxResourceNameBytes);
  }
  for (const std::string_view step : Split(name, '/')) {
    if (const std::string fault = FaultOf(step); !fault.empty()) {
      return Invalid("a part of the resource name \"{}\" {}", Printable(name), fault);
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckName(std::string_view what, std::string_view name) {
  const std::string fault = FaultOf(name);
  if (fault.empty()) return absl::OkStatus();
  return Invalid("the {} name \"{}\" {}", what, Printable(name.substr(0, 300)), fault);
}

absl::Status CheckOwnerName(ObjectKind kind, std::string_view name) {
  return CheckName(InWorld(kind) ? "world" : "group", name);
}

absl::Status CheckAuthor(std::string_view author) {
  if (author.size() <= kMaxNameBytes && IsUtf8(author)) return absl::OkStatus();
  return Invalid("the author is not UTF-8, or is longer than the limit of {} bytes", kMaxNameBytes);
}

absl::Status CheckAddress(const Address& address) {
  WK_RETURN_IF_ERROR(CheckOwnerName(address.kind, address.owner));
  if (address.kind == ObjectKind::kWorld) return Invalid("a whole world can only be claimed");
  return address.is_resource() ? CheckResourceName(address.name) : absl::OkStatus();
}

absl::Status CheckPosition(const Address& address) {
  constexpr Area kWorld = {ColumnOf({INT32_MIN, 0, INT32_MIN}),
                           ColumnOf({INT32_MAX, 0, INT32_MAX})};
  if (address.kind != ObjectKind::kColumn || kWorld.Contains(address.column))
    return absl::OkStatus();
  return Invalid("{}: is beyond the limit of the world, whose columns go from {} to {}",
                 address.ToString(), kWorld.min.x, kWorld.max.x);
}

absl::Status CheckTarget(const Address& target) {
  return target.is_resource() ? CheckAddress(target) : CheckOwnerName(target.kind, target.owner);
}

}  // namespace worldkeep
