name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  package:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
      - run: scripts/package
      - name: Let bubblewrap make the root of an old Linux
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      # The emulated machine is made from Debian's packages, which Ubuntu lacks.
      - run: scripts/test --all tests/e2e/test_packages.py -k 'not emulated'
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist/

  draft:
    if: github.ref_type == 'tag'
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: dist
          path: dist/
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes dist/*
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
