set(WORLDKEEP_SANITIZER "" CACHE STRING "With clang: asan, which has UBSan and libFuzzer too, or tsan")

if(WORLDKEEP_SANITIZER STREQUAL "asan")
  # One build serves the tests and the fuzzers, so it has only the cheap kind of coverage.
  add_compile_options(-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
    -fno-sanitize-coverage=trace-cmp,stack-depth,indirect-calls)
  add_link_options(-fsanitize=address,undefined)
elseif(WORLDKEEP_SANITIZER STREQUAL "tsan")
  add_compile_options(-fsanitize=thread)
  add_link_options(-fsanitize=thread)
endif()
