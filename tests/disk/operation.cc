#include "tests/disk/operation.h"

#include "util/byte_io.h"

namespace worldkeep::disk {

std::string Operation::Encode() const {
  std::string out(1, static_cast<char>(kind));
  for (const std::string* text : {&path, &data}) {
    PutVarint(out, text->size());
    out += *text;
  }
  PutLittle(out, offset);
  return out;
}

std::vector<Operation> Operation::Decode(std::string_view trace) {
  std::vector<Operation> operations;
  for (ByteReader reader(trace); !reader.rest().empty();) {
    Operation operation{Kind{reader.Little<uint8_t>()}, std::string(reader.Take(reader.Varint())),
                        std::string(reader.Take(reader.Varint())), reader.Little<uint64_t>()};
    if (reader.ok()) operations.push_back(std::move(operation));
  }
  return operations;
}

}  // namespace worldkeep::disk
