#include "worldkeep/codecs/bytes.h"

namespace worldkeep {

Bytes::Bytes(std::string content) : buffer_(new Buffer{std::move(content)}) {}

Bytes::Bytes(size_t size, uint8_t fill) : Bytes(std::string(size, static_cast<char>(fill))) {}

Bytes::Bytes(const Bytes& other) noexcept : buffer_(other.buffer_) {
  if (buffer_ != nullptr) buffer_->owners.fetch_add(1, std::memory_order_relaxed);
}

Bytes::~Bytes() {
  if (buffer_ != nullptr && buffer_->owners.fetch_sub(1, std::memory_order_acq_rel) == 1) {
    delete buffer_;
  }
}

std::string& Bytes::Edit() {
  if (buffer_ == nullptr || buffer_->owners.load(std::memory_order_acquire) > 1) {
    *this = Bytes(std::string(view()));
  }
  return buffer_->content;
}

}  // namespace worldkeep
