name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  ci:
    runs-on: ubuntu-latest
    container: debian:bookworm
    timeout-minutes: 60
    steps:
      # Without git, the checkout would be no repository.
      - run: apt-get update -qq && apt-get install -y -qq --no-install-recommends git ca-certificates
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory '*'
      - run: .ci/run
  macos:
    runs-on: macos-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      # By its path, so that the script is held to the bash 3.2 that macOS has.
      - run: /bin/bash build.sh test -Dblas=enabled -Dopencl=enabled -Ddownload=enabled -Dtests=enabled
      - run: /bin/bash build.sh demo
      - run: build/release/leeward doctor
