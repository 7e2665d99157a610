# Builds and tries the files of a release, and keeps them as the run's artifact. It publishes nothing.
name: Release files
on:
  workflow_dispatch:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  package:
    runs-on: ubuntu-latest
    # The oldest glibc on which the files run is that of this image. The check hides LLVM in a namespace of its own.
    container:
      image: debian:12
      options: --privileged
    steps:
      - uses: actions/checkout@v4
      - run: scripts/package packages
      - run: scripts/check-packages archive wheel action
      - uses: actions/upload-artifact@v4
        with:
          name: corosize
          path: packages
  action:
    needs: package
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: corosize
      - run: mv corosize-*.tar.gz archive.tar.gz
      - uses: ./
        with:
          archive: archive.tar.gz
          check: "false"
      - run: corosize report testdata/frames.cpp --compiler g++ -- -std=c++20 -O2
