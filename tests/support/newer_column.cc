#include "tests/support/newer_column.h"

namespace worldkeep {

Document NewerColumn(const Document& in_lowest) {
  using std::string_literals::operator""s;
  const std::string indices = "\0\5\0\0"s + std::string(1280, '\0');
  const Document air = {
      {"ChunkSection", Document()},
      {"Block", Document{{"Version", 7}, {"Data", Bytes("\0\0\0\x0b"s + std::string(21, '\0'))}}},
      {"Environment", Document{{"Data", Bytes("\1\0\1A\0\0"s)}}}};
  Array sections(10, Document{{"Components", air}});
  Document& lowest = *sections.front().As<Document>()->Get<Document>("Components");
  for (const Field& component : in_lowest.fields()) lowest.Set(component.key, component.value);
  const Document heights = {{"Id", "Legacy"}, {"Height", Bytes("\1\0\0\x80"s + indices)}};
  return {{"Components",
           Document{{"WorldChunk", Document()},
                    {"BlockChunk",
                     Document{{"Version", 4}, {"Data", Bytes("\0\1\0\0\0\0\0"s + indices)}}},
                    {"HeightmapColumn", Document{{"Heightmap", heights}}},
                    {"ChunkColumn", Document{{"Sections", std::move(sections)}}}}}};
}

}  // namespace worldkeep
