# Clang and the newest libraries, for the preset `conda`. stb is not packaged, and is fetched.
channels: [conda-forge]
dependencies:
  - clangxx
  - cli11
  - eigen
  - expat
  - fmt
  - gmock
  - gtest
  - libhwy
  - libtiff
  - libutf8proc
  - minizip
  - nanoflann
  - nlohmann_json
  - openblas
  - pip
  - python
  - rapidcheck
  - tbb-devel
  - zlib
