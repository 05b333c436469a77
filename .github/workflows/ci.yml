name: CI

on:
  push:
    branches: [main]
  pull_request:

jobs:
  check:
    runs-on: ubuntu-latest
    # The linters' versions are those of this release.
    container: debian:12
    timeout-minutes: 60
    steps:
      - run: apt-get update -qq && apt-get install -y -qq git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD" && .ci/run
