# Builds under sanitizers, with Clang. scripts/sanitize and scripts/fuzz make them.

set(SLANGLENS_SANITIZE "" CACHE STRING "'address' for ASan, UBSan and libFuzzer; 'thread' for TSan")

if(SLANGLENS_SANITIZE STREQUAL "address")
  set(sanitizers address,undefined,fuzzer-no-link)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  # Tracing comparisons costs a quarter of the time, and the dictionaries have the words that it would find.
  set(coverage -fno-sanitize-coverage=trace-cmp)
elseif(SLANGLENS_SANITIZE STREQUAL "thread")
  set(sanitizers thread)
elseif(SLANGLENS_SANITIZE)
  message(FATAL_ERROR "SLANGLENS_SANITIZE is '${SLANGLENS_SANITIZE}', which is neither 'address' nor 'thread'")
endif()

if(SLANGLENS_SANITIZE)
  add_compile_definitions(SLANGLENS_SANITIZED)
  # The only C is the generated parser, which is mostly tables.
  add_compile_options(-O1 -g1 -fno-omit-frame-pointer
    "$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${sanitizers};-fno-sanitize-recover=all;${coverage}>")
  # Clang adds no search path for the environment's libstdc++, and the system's may be older.
  add_link_options(-fsanitize=${sanitizers} -static-libstdc++)
  # These are much of the build's time. The release build goes without, and so finds a missing include.
  set(SLANGLENS_PRECOMPILED_HEADERS <algorithm> <chrono> <cmath> <deque> <filesystem> <functional> <memory> <mutex>
    <optional> <span> <string> <variant> <ankerl/unordered_dense.h>)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:SHELL:-Xclang -fno-pch-timestamp>")
endif()
