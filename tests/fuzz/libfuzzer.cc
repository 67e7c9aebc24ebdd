// The last argument is the folder of the corpus, which gets the seeds.
#include <filesystem>
#include <fstream>

#include "tests/fuzz/target.h"

namespace worldkeep::fuzz {

int Initialize(const int* argc, char*** argv) asm("LLVMFuzzerInitialize");
int TestOneInput(const char* data, size_t size) asm("LLVMFuzzerTestOneInput");

int Initialize(const int* argc, char*** argv) {
  const std::filesystem::path corpus = (*argv)[*argc - 1];
  if (!is_directory(corpus)) return 0;
  int number = 0;
  for (const std::string& seed : Seeds())
    std::ofstream(corpus / ("seed-" + std::to_string(++number))) << seed;
  return 0;
}

int TestOneInput(const char* data, size_t size) {
  Try({data, size});
  return 0;
}

}  // namespace worldkeep::fuzz
