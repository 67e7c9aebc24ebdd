#include "util/files.h"

#include <fcntl.h>
#include <cerrno>

#include "tests/support/checks.h"

namespace worldkeep {
namespace {

TEST(Files, ACopyHasTheBytesAndTheModeAndReplacesNothing) {
  constexpr auto kPrivate = std::filesystem::perms::owner_read;
  constexpr size_t kMebibyte = size_t{1} << 20;
  for (const size_t size : {size_t{0}, kMebibyte, 2 * kMebibyte + 1}) {
    ASSERT_OK_AND_ASSIGN(const TemporaryFolder folder, TemporaryFolder::Create());
    const std::filesystem::path from = folder.path() / "from";
    const std::filesystem::path to = folder.path() / "to";
    std::string content(size, '\0');
    for (size_t i = 0; i < size; ++i) content[i] = static_cast<char>(i % 251);
    ASSERT_OK(WriteNewFile(from, content));
    permissions(from, kPrivate);

    ASSERT_OK(CopyFile(from, to));
    ASSERT_OK_AND_ASSIGN(const File copy, File::Open(to, O_RDONLY));
    EXPECT_TRUE(copy.Read(0, size + 1).value() == content) << size;
    EXPECT_EQ(status(to).permissions(), kPrivate);
    EXPECT_FAILS(CopyFile(from, to), Code::kFailedPrecondition, "File exists");
  }
}

TEST(Files, ATransientFaultHasACodeThatIsRetried) {
  const auto failure = [](int number) {
    return FileError("open", "x", {number, std::generic_category()});
  };
  for (const int number : {EMFILE, ENFILE, ENOMEM, EAGAIN, EINTR})
    EXPECT_FAILS(failure(number), Code::kUnavailable, "cannot open x");
  for (const int number : {ENOSPC, EDQUOT})
    EXPECT_FAILS(failure(number), Code::kResourceExhausted, "cannot open x");
  for (const int number : {EACCES, ENOENT, EROFS})
    EXPECT_FAILS(failure(number), Code::kFailedPrecondition, "cannot open x");
}

}  // namespace
}  // namespace worldkeep
