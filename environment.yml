# Everything that the build, the tests and the linters need. scripts/env creates it in .env.
name: slanglens
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Toolchain
  - gxx=15
  - sysroot_linux-64=2.28 # the oldest glibc that the executable runs on
  - cmake=4
  - ninja
  - ccache
  - pkg-config
  # Libraries
  - libtree-sitter=0.26
  - tree-sitter-cli=0.26.7 # its output is committed
  - nlohmann_json
  - doctest
  - cli11
  - unordered_dense
  - tomlplusplus
  - utfcpp
  - zlib
  # CUDA: NVRTC and its headers, then nvcc and the disassembler for tests and benchmarks
  - cuda-version=13.0
  - cuda-nvrtc-dev
  - cuda-driver-dev
  - cuda-cudart-dev
  - cuda-crt-dev_linux-64
  - cuda-nvcc-impl
  - cuda-cuobjdump
  # The extension, and the editors that tests drive
  - nodejs=22
  - code-server
  - helix
  - tmux
  # Test scripts and linters
  - python=3.12
  - pip
  - numpy
  - pytest
  - pytest-xdist
  - ruff=0.16
  - mypy=1.20
  - shellcheck
  - clang-format=22
  - clang-tools=22
  - clang-22 # the built-in headers that clang-tidy needs
