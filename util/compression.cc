#include "util/compression.h"

#include <zstd.h>

#include <algorithm>
#include <memory>
#include <new>

#include "util/errors.h"

namespace worldkeep {

std::string Compress(std::initializer_list<std::string_view> parts, int level) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> kContext(
      ZSTD_createCCtx(), ZSTD_freeCCtx);
  size_t total = 0;
  size_t bound = 0;
  for (const std::string_view part : parts) {
    total += part.size();
    bound += ZSTD_compressBound(part.size());
  }
  ZSTD_CCtx_reset(kContext.get(), ZSTD_reset_session_only);
  ZSTD_CCtx_setParameter(kContext.get(), ZSTD_c_compressionLevel, level);
  ZSTD_CCtx_setPledgedSrcSize(kContext.get(), total);

  std::string frame(bound, '\0');
  ZSTD_outBuffer out{frame.data(), frame.size(), 0};
  for (const std::string_view& part : parts) {
    ZSTD_inBuffer in{part.data(), part.size(), 0};
    const auto mode = &part + 1 == parts.end() ? ZSTD_e_end : ZSTD_e_flush;
    // With room for the worst case, only a lack of memory can stop it.
    if (ZSTD_compressStream2(kContext.get(), &out, &in, mode) != 0) throw std::bad_alloc();
  }
  frame.resize(out.pos);
  return frame;
}

absl::StatusOr<std::string> Decompress(std::string_view frame, size_t max_size) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> kContext(
      ZSTD_createDCtx(), ZSTD_freeDCtx);
  auto capacity = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (capacity == ZSTD_CONTENTSIZE_ERROR) return Invalid("not a zstd frame");
  if (capacity == ZSTD_CONTENTSIZE_UNKNOWN) capacity = max_size;
  if (capacity > max_size) {
    return Invalid("the zstd frame holds {} bytes, where at most {} belong", capacity, max_size);
  }
  // A block takes four bytes at least, so a stated size that the frame cannot hold gets no memory.
  capacity = std::min<uint64_t>(capacity, frame.size() / 4 * ZSTD_BLOCKSIZE_MAX);
  std::string content(capacity, '\0');
  const size_t size =
      ZSTD_decompressDCtx(kContext.get(), content.data(), capacity, frame.data(), frame.size());
  if (ZSTD_isError(size) != 0) return Invalid("broken zstd frame: {}", ZSTD_getErrorName(size));
  content.resize(size);
  return content;
}

}  // namespace worldkeep
