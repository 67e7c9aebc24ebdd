#include "luanti/files/compression.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <memory>
#include <new>

#include "codecs/inspect.h"
#include "luanti/column/text.h"
#include "util/compression.h"
#include "util/errors.h"

namespace worldkeep::luanti {
namespace {

absl::Status Grow(std::string& content) {
  constexpr size_t kUsual = 18'000;
  if (content.size() >= kMaxBlockBytes)
    return Invalid("it is larger than the limit of {} MiB", kMaxBlockBytes >> 20);
  content.resize(std::clamp(2 * content.size(), kUsual, kMaxBlockBytes));
  return absl::OkStatus();
}

// No length precedes a stream, so this takes it from the front.
absl::StatusOr<std::string> TakeZlib(std::string_view& bytes) {
  z_stream stream{};
  if (inflateInit(&stream) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> end(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.avail_in = bytes.size();
  std::string content;
  int result = Z_OK;
  while (result == Z_OK) {
    if (stream.total_out == content.size()) WK_RETURN_IF_ERROR(Grow(content));
    stream.next_out = reinterpret_cast<Bytef*>(content.data()) + stream.total_out;
    stream.avail_out = content.size() - stream.total_out;
    result = inflate(&stream, Z_NO_FLUSH);
  }
  if (result != Z_STREAM_END)
    return Invalid("a zlib stream is {}", result == Z_BUF_ERROR ? "cut short" : "broken");
  bytes.remove_prefix(stream.total_in);
  content.resize(stream.total_out);
  return content;
}

absl::StatusOr<std::string> FromZstd(std::string_view frame) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> kContext(
      ZSTD_createDCtx(), ZSTD_freeDCtx);
  ZSTD_DCtx_reset(kContext.get(), ZSTD_reset_session_only);
  ZSTD_inBuffer in{frame.data(), frame.size(), 0};
  std::string content;
  for (size_t size = 0;;) {
    WK_RETURN_IF_ERROR(Grow(content));
    ZSTD_outBuffer out{content.data(), content.size(), size};
    const size_t left = ZSTD_decompressStream(kContext.get(), &out, &in);
    if (ZSTD_isError(left) != 0)
      return Invalid("its zstd frame is broken: {}", ZSTD_getErrorName(left));
    size = out.pos;
    if (left != 0 && size == content.size()) continue;
    if (left != 0) return Invalid("its zstd frame is cut short");
    if (in.pos < in.size) return Invalid("{} bytes follow its zstd frame", in.size - in.pos);
    content.resize(size);
    return content;
  }
}

std::string ToZlib(std::string_view content, bool quick) {
  uLongf size = compressBound(content.size());
  std::string stream(size, '\0');
  if (compress2(reinterpret_cast<Bytef*>(stream.data()), &size,
                reinterpret_cast<const Bytef*>(content.data()), content.size(),
                quick ? Z_BEST_SPEED : Z_DEFAULT_COMPRESSION) != Z_OK)
    throw std::bad_alloc();
  stream.resize(size);
  return stream;
}

// As a stream whose size is not known beforehand.
std::string ToZstdStream(std::string_view content) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> kContext(
      ZSTD_createCCtx(), ZSTD_freeCCtx);
  std::string frame(ZSTD_compressBound(content.size()), '\0');
  ZSTD_inBuffer in{content.data(), content.size(), 0};
  ZSTD_outBuffer out{frame.data(), frame.size(), 0};
  ZSTD_CCtx_reset(kContext.get(), ZSTD_reset_session_only);
  ZSTD_compressStream2(kContext.get(), &out, &in, ZSTD_e_continue);
  if (ZSTD_compressStream2(kContext.get(), &out, &in, ZSTD_e_end) != 0) throw std::bad_alloc();
  frame.resize(out.pos);
  return frame;
}

// Half of a map is air, so a map block is often the same as the one before.
std::string ToQuickZstd(const std::string& content) {
  constexpr size_t kLargestKept = size_t{32} << 10;
  thread_local std::string last_content;
  thread_local std::string last_frame;
  if (content.size() > kLargestKept) return Compress({content}, 1);
  if (last_frame.empty() || content != last_content) {
    last_frame = Compress({content}, 1);
    last_content = content;
  }
  return last_frame;
}

}  // namespace

absl::StatusOr<PlainBlock> PlainBlock::Of(std::string_view bytes) {
  constexpr uint8_t kOldest = 25;
  if (bytes.empty()) return Invalid("it has no bytes");
  PlainBlock block{static_cast<uint8_t>(bytes.front())};
  bytes.remove_prefix(1);
  if (block.version < kOldest || block.version > kFirstWithZstd)
    return Invalid("it is of version {}, and only {} to {} are known", block.version, kOldest,
                   kFirstWithZstd);
  if (block.version == kFirstWithZstd) {
    WK_ASSIGN_OR_RETURN(block.nodes, FromZstd(bytes));
    return block;
  }
  block.head = bytes.substr(0, block.version < kFirstWithLighting ? 3 : 5);
  bytes.remove_prefix(block.head.size());
  WK_ASSIGN_OR_RETURN(block.nodes, TakeZlib(bytes));
  WK_ASSIGN_OR_RETURN(block.metadata, TakeZlib(bytes));
  block.tail = bytes;
  return block;
}

std::string PlainBlock::Compressed(bool quick) const {
  const std::string first(1, static_cast<char>(version));
  if (version == kFirstWithZstd) return first + (quick ? ToQuickZstd(nodes) : ToZstdStream(nodes));
  return first + head + ToZlib(nodes, quick) + ToZlib(metadata, quick) + tail;
}

uint64_t PlainBlock::Hash() const {
  return ContentHash(Array{version, head, nodes, metadata, tail});
}

}  // namespace worldkeep::luanti
