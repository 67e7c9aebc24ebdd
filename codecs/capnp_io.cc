#include "codecs/capnp_io.h"

#include <capnp/serialize-packed.h>
#include <capnp/serialize.h>
#include <kj/io.h>

#include "util/errors.h"

namespace worldkeep {

std::string WriteMessage(capnp::MessageBuilder& message) {
  kj::VectorOutputStream out;
  capnp::writePackedMessage(out, message);
  return std::string(FromData(out.getArray().asConst()));
}

absl::Status ReadMessage(std::string_view bytes, size_t max_bytes,
                         absl::FunctionRef<absl::Status(capnp::MessageReader&)> read) {
  try {
    // Two bytes stand for 256 words at most. For a small message, that bound will do.
    constexpr size_t kSmallBytes = 8192;
    const size_t words = bytes.size() <= kSmallBytes && 1024 * bytes.size() <= max_bytes
                             ? 128 * bytes.size()
                             : capnp::computeUnpackedSizeInWords(ToData(bytes));
    if (words * sizeof(capnp::word) > max_bytes) {
      return Invalid("unpacks to more than the limit of {} MiB", max_bytes >> 20);
    }
    // The reader allocates what the segment table asks for, up to this limit. Nothing is read more
    // than four times.
    capnp::ReaderOptions options;
    options.traversalLimitInWords = 4 * words;
    options.nestingLimit = 8;
    kj::ArrayInputStream input(ToData(bytes));
    capnp::PackedMessageReader message(input, options);
    return read(message);
  } catch (const kj::Exception& error) {
    return Invalid("not a Cap'n Proto record: {}", error.getDescription().cStr());
  }
}

}  // namespace worldkeep
