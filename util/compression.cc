#include "util/compression.h"

#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <memory>
#include <new>

#include "util/errors.h"
#include "util/working_memory.h"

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

  const auto frame = std::make_unique_for_overwrite<char[]>(bound);
  ZSTD_outBuffer out{frame.get(), bound, 0};
  for (const std::string_view& part : parts) {
    ZSTD_inBuffer in{part.data(), part.size(), 0};
    const auto mode = &part + 1 == parts.end() ? ZSTD_e_end : ZSTD_e_flush;
    // With room for the worst case, only a lack of memory can stop it.
    if (ZSTD_compressStream2(kContext.get(), &out, &in, mode) != 0) throw std::bad_alloc();
  }
  return {frame.get(), out.pos};
}

absl::StatusOr<std::string> Decompress(std::string_view frame, size_t max_size) {
  constexpr size_t kFirstGuess = size_t{1} << 20;
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> kContext(
      ZSTD_createDCtx(), ZSTD_freeDCtx);
  auto capacity = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (capacity == ZSTD_CONTENTSIZE_ERROR) return Invalid("not a zstd frame");
  const bool stated = capacity != ZSTD_CONTENTSIZE_UNKNOWN;
  if (stated && capacity > max_size) {
    return Invalid("the zstd frame holds {} bytes, where at most {} belong", capacity, max_size);
  }
  // A block takes four bytes at least, so a stated size that the frame cannot hold gets no memory.
  const size_t most =
      std::min<size_t>(stated ? capacity : max_size, frame.size() / 4 * ZSTD_BLOCKSIZE_MAX);
  // A frame that was written as a stream states no size, and gets ever more room.
  for (capacity = stated ? most : std::min(most, kFirstGuess);;
       capacity = std::min<size_t>(most, 4 * capacity)) {
    if (capacity > kFirstGuess) NeedMemory(capacity);
    std::string content(capacity, '\0');
    const size_t size =
        ZSTD_decompressDCtx(kContext.get(), content.data(), capacity, frame.data(), frame.size());
    if (ZSTD_isError(size) == 0) {
      content.resize(size);
      return content;
    }
    if (stated || ZSTD_getErrorCode(size) != ZSTD_error_dstSize_tooSmall)
      return Invalid("broken zstd frame: {}", ZSTD_getErrorName(size));
    if (capacity == most) return Invalid("the zstd frame holds more than {} bytes", most);
  }
}

}  // namespace worldkeep
