#include <cerrno>
#include <iostream>

#include "tests/faults/file_scripts.h"
#include "tests/faults/universe_script.h"
#include "tests/support/checks.h"

namespace worldkeep {
namespace {

struct Named {
  const char* name;
  NewScript make;
  bool is_short = false;  // enough to fail at every operation in every run

  size_t stride() const { return is_short ? 1 : Stride(); }
};

class Faults : public testing::TestWithParam<Named> {
 protected:
  static void ExpectSurvived(const absl::StatusOr<int>& tried) {
    ASSERT_OK(tried);
    EXPECT_GT(*tried, 0);
    std::cout << "survived " << *tried << '\n';
  }
};

TEST_P(Faults, DurableAtomicAPowerLossAtAnyPointLosesNothingAcknowledged) {
  ExpectSurvived(LosePowerEverywhere(GetParam().make));
}

TEST_P(Faults, WithoutTheSyncsOfFilesOrOfFoldersTheSameCheckFails) {
  for (const bool of_files : {true, false}) {
    const auto forget = [of_files](const disk::Operation& operation) {
      return operation.kind == disk::Operation::Kind::kSync &&
             std::filesystem::path(operation.path).has_extension() == of_files;
    };
    EXPECT_THAT(LosePowerEverywhere(GetParam().make, forget).status().ToString(),
                testing::HasSubstr("after operation"));
  }
}

TEST_P(Faults, OnceAfterAnyFailedOperationTryingAgainSettlesIt) {
  ExpectSurvived(FailEverywhere(GetParam().make, EIO, GetParam().stride()));
}

TEST_P(Faults, OnADiskThatFillsAtAnyPointReadsGoOnAndWritesResume) {
  ExpectSurvived(FailEverywhere(GetParam().make, ENOSPC, GetParam().stride()));
}

INSTANTIATE_TEST_SUITE_P(, Faults,
                         testing::Values(Named{"Universe", UniverseScript::New},
                                         Named{"Export", NewExportScript, true},
                                         Named{"Backup", NewBackupScript}),
                         [](const auto& each) { return each.param.name; });

}  // namespace

}  // namespace worldkeep
