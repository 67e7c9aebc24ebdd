#include "bench/regions.h"

#include <fcntl.h>
#include <zstd.h>

#include "chunks/sample_terrain.h"
#include "hytale/column/column_document.h"
#include "hytale/region_file.h"
#include "hytale/save.h"
#include "util/byte_io.h"
#include "util/errors.h"
#include "worldkeep/chunks/cell.h"

namespace worldkeep::bench {
namespace {

namespace fs = std::filesystem;

absl::Status Generate(const fs::path& world,
                      const std::function<Holder<ChunkStore>(ColumnPos)>& column_at) {
  WK_RETURN_IF_ERROR(MakeFolders(world / "chunks"));
  WK_ASSIGN_OR_RETURN(auto writer,
                      hytale::RegionWriter::Create(world / "chunks" / hytale::RegionFileName({})));
  for (int slot = 0; slot < kMapCells; ++slot) {
    WK_ASSIGN_OR_RETURN(
        const std::string bson,
        hytale::ColumnToBson(column_at(saves::RegionPos().ColumnAt(slot)).Encode()));
    WK_RETURN_IF_ERROR(writer.Add(slot, hytale::RegionWriter::MakeBlob(bson)));
  }
  return writer.Finish();
}

}  // namespace

absl::StatusOr<SampleSaves> SampleSaves::Find(const Options& options) {
  WK_ASSIGN_OR_RETURN(TemporaryFolder folder, TemporaryFolder::Create());
  SampleSaves saves{std::move(folder)};
  if (options.saves) {
    const auto among = [&](std::vector<fs::path> names) {
      for (fs::path& name : names) name = *options.saves / name;
      std::erase_if(names, [](const fs::path& path) { return !exists(path); });
      return names;
    };
    saves.natural = among({"dense", "wide"});
    saves.sparse = among({"built", "flat", "template"});
    if (saves.natural.empty()) saves.natural = {*options.saves};
    return saves;
  }
  saves.origin = "generated";
  WK_RETURN_IF_ERROR(Generate(saves.natural.emplace_back(saves.generated.path() / "hills"),
                              [](ColumnPos at) { return SampleColumn(Schema::Default(), at, 1); }));
  Holder<ChunkStore> flat = Schema::Default().NewColumn();
  for (int cell = 0; cell < 8 * kMapCells; ++cell)
    WK_RETURN_IF_ERROR(SetBlock(Schema::Default(), flat, BlockInColumn({}, cell), "Soil_Grass"));
  WK_RETURN_IF_ERROR(Generate(saves.sparse.emplace_back(saves.generated.path() / "plain"),
                              [&flat](ColumnPos) { return flat; }));
  return saves;
}

absl::StatusOr<std::vector<Region>> OpenRegions(const fs::path& save) {
  constexpr size_t kHeaderBytes = 32 + 4 * kMapCells;
  WK_ASSIGN_OR_RETURN(const hytale::Save found, hytale::Save::Find(save));
  std::vector<Region> regions;
  for (const saves::SaveWorld& world : found.worlds) {
    for (const auto& [position, path] : world.regions) {
      WK_ASSIGN_OR_RETURN(File file, found.tree->OpenFile(path, UINT32_MAX));
      Region& region = regions.emplace_back(Region{world.name, std::move(file)});
      WK_ASSIGN_OR_RETURN(region.bytes, region.file.Size());
      WK_ASSIGN_OR_RETURN(const std::string header, region.file.Read(0, kHeaderBytes));
      ByteReader reader(header);
      reader.Take(20);
      if (reader.Big<uint32_t>() != 1 || reader.Big<uint32_t>() != kMapCells)
        return FailedPrecondition("{} is not a region file of version 1", path);
      const uint64_t segment_bytes = reader.Big<uint32_t>();
      for (int slot = 0; slot < kMapCells; ++slot) {
        const auto segment = reader.Big<uint32_t>();
        if (segment == 0) continue;
        const uint64_t offset = kHeaderBytes + (segment - 1) * segment_bytes;
        WK_ASSIGN_OR_RETURN(const std::string sizes, region.file.Read(offset, 8));
        ByteReader blob(sizes);
        const auto bson_bytes = blob.Big<uint32_t>();
        region.slots.push_back(
            {position.ColumnAt(slot), offset + 8, blob.Big<uint32_t>(), bson_bytes});
      }
    }
  }
  if (regions.empty()) return FailedPrecondition("{} has no region files", save.string());
  return regions;
}

absl::StatusOr<std::string_view> Inflate(std::string_view frame, size_t size) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> kContext(
      ZSTD_createDCtx(), ZSTD_freeDCtx);
  thread_local std::string buffer;
  if (buffer.size() < size) buffer.resize(size);
  if (ZSTD_decompressDCtx(kContext.get(), buffer.data(), buffer.size(), frame.data(),
                          frame.size()) != size)
    return DataLoss("a column of the save does not inflate");
  return std::string_view(buffer).substr(0, size);
}

absl::StatusOr<std::string_view> ReadBson(const Region& region, const Region::Slot& slot) {
  WK_ASSIGN_OR_RETURN(const std::string frame, region.file.Read(slot.offset, slot.frame_bytes));
  return Inflate(frame, slot.bson_bytes);
}

std::string_view Deflate(std::string_view bson) {
  constexpr int kGamesLevel = 3;
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> kContext(
      ZSTD_createCCtx(), ZSTD_freeCCtx);
  thread_local std::string buffer;
  buffer.resize(std::max(buffer.size(), ZSTD_compressBound(bson.size())));
  return std::string_view(buffer).substr(
      0, ZSTD_compressCCtx(kContext.get(), buffer.data(), buffer.size(), bson.data(), bson.size(),
                           kGamesLevel));
}

absl::StatusOr<Child::Exit> RunProgram(const Options& options, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), options.program);
  arguments.emplace_back("--json");
  WK_ASSIGN_OR_RETURN(const auto child, Child::Start(arguments));
  Child::Exit exit = child->Wait();
  if (exit.status != 0) return FailedPrecondition("{} failed: {}", arguments[1], exit.output);
  return exit;
}

void DropFromPageCache(const fs::path& folder) {
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.path().extension() != ".sst") continue;  // closing a LOCK would give it up
    const int file = open(entry.path().c_str(), O_RDONLY | O_CLOEXEC);
    posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
    close(file);
  }
}

absl::StatusOr<Document> OnNaturalSaves(const Options& options,
                                        const std::set<std::string>& higher_is_better,
                                        absl::StatusOr<Document> (*measure)(const Options&,
                                                                            const fs::path&)) {
  WK_ASSIGN_OR_RETURN(const SampleSaves saves, SampleSaves::Find(options));
  Document result = {{"terrain", saves.origin}};
  Document worst;
  for (const fs::path& save : saves.natural) {
    WK_ASSIGN_OR_RETURN(Document figures, measure(options, save));
    for (const auto& [name, ratio] : figures.Get<Document>("ratios")->fields()) {
      const double* known = worst.Get<double>(name);
      if (known == nullptr || (*ratio.As<double>() < *known) == higher_is_better.contains(name))
        worst.Set(name, ratio);
    }
    result.Append(save.filename(), std::move(figures));
  }
  result.Append("ratios", std::move(worst));
  return result;
}

}  // namespace worldkeep::bench
