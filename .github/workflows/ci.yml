name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          # A test of upgrades builds an earlier release from the history.
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          # The newest for which cdktf-cli ships its native module ready built.
          node-version: 22
          cache: npm
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      # The tests fetch Terraform and Kubernetes with it. They are not cached, so that each run gets the newest Terraform.
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
