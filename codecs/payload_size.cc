#include "codecs/payload_size.h"

#include "codecs/blob_packer.h"
#include "codecs/capnp_io.h"
#include "codecs/inspect.h"
#include "worldkeep/codecs/status.h"
#include "worldkeep/proto/document.capnp.h"

namespace worldkeep {

absl::StatusOr<size_t> UnpackedSizeOf(std::string_view payload) {
  size_t size = 0;
  WK_RETURN_IF_ERROR(
      ReadMessage(payload, 2 * kMaxUnpackedBytes, [&size](capnp::MessageReader& message) {
        const auto root = message.getRoot<records::Payload>();
        size = root.getTypes().size() * kValueOverhead + root.getText().getSize();
        for (const auto blob : root.getBlobs()) size += blob.getSize();
        return absl::OkStatus();
      }));
  return size;
}

}  // namespace worldkeep
