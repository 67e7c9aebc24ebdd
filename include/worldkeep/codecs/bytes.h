// A byte string whose copies share one buffer until one of them is changed, so that cell arrays
// pass between sections, documents and clones at no cost. Copies may be used on different threads.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace worldkeep {

class Bytes {
 public:
  Bytes() = default;
  explicit Bytes(std::string content);
  Bytes(size_t size, uint8_t fill);
  Bytes(const Bytes& other) noexcept;
  Bytes(Bytes&& other) noexcept : buffer_(std::exchange(other.buffer_, nullptr)) {}
  Bytes& operator=(Bytes other) noexcept {
    std::swap(buffer_, other.buffer_);
    return *this;
  }
  ~Bytes();

  std::string_view view() const {
    return buffer_ == nullptr ? std::string_view() : buffer_->content;
  }
  const uint8_t* data() const { return reinterpret_cast<const uint8_t*>(view().data()); }
  size_t size() const { return view().size(); }
  bool empty() const { return size() == 0; }
  uint8_t operator[](size_t index) const { return static_cast<uint8_t>(buffer_->content[index]); }

  // The content, for changing. Valid until this object is next copied.
  std::string& Edit();

  friend bool operator==(const Bytes& a, const Bytes& b) {
    return a.buffer_ == b.buffer_ || a.view() == b.view();
  }

 private:
  // Counted by hand: shared_ptr::use_count() does not order a change after another thread's read.
  struct Buffer {
    std::string content;
    std::atomic<uint32_t> owners = 1;
  };

  Buffer* buffer_ = nullptr;
};

}  // namespace worldkeep
