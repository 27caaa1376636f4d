# Builds and tries the packages for each platform, and attaches them to a GitHub release.
# A tag such as v1.2.3 publishes. A run by hand on a branch leaves only a draft.
name: Release

on:
  push:
    tags: ['v[0-9]*']
  workflow_dispatch:

permissions: {}

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: 1.95.0
  NODE_VERSION: 24

jobs:
  # The module is compiled here alone, since another system might give other bytes.
  library:
    runs-on: ubuntu-24.04
    permissions:
      contents: read
    outputs:
      version: ${{ steps.version.outputs.version }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: ${{ env.NODE_VERSION }}
      - name: Read the version, which a tag must match
        id: version
        run: |
          version=$(node --print 'require("./package.json").version')
          if [ "$GITHUB_REF_TYPE" = tag ] && [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "The tag is $GITHUB_REF_NAME, but package.json has the version $version." >&2
            exit 1
          fi
          echo "version=$version" >> "$GITHUB_OUTPUT"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: cargo xtask package library crates wheel
      - uses: actions/upload-artifact@v6
        with:
          name: library
          path: |
            target/package/*.tgz
            target/package/*.crate
            target/package/*.whl
          if-no-files-found: error

  command:
    needs: library
    name: command (${{ matrix.platform }})
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        include:
          # A program may need a glibc as new as the one that it was built on, and the runner's is too new.
          - { platform: linux-x64, runner: ubuntu-24.04, container: 'rust:1.95.0-bookworm' }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm, container: 'rust:1.95.0-bookworm' }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: darwin-x64, runner: macos-15-intel }
          # With the C runtime linked in, users need no Visual C++ Redistributable.
          - { platform: win32-x64, runner: windows-2025, rustflags: -Ctarget-feature=+crt-static }
    env:
      VERSION: ${{ needs.library.outputs.version }}
      RUSTFLAGS: ${{ matrix.rustflags }}
    steps:
      - name: Keep the line ends of the files that the command embeds
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: ${{ env.NODE_VERSION }}
      - uses: actions/download-artifact@v7
        with:
          name: library
          path: target/package
      - name: Put the library's module where the build takes it instead of compiling one
        run: tar -xzOf "target/package/toolgate-$VERSION.tgz" package/pkg/dist/toolgate.wasm > crates/toolgate/toolgate.wasm
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: cargo xtask package command
      - name: Check that glibc 2.34 is enough, as the manual says
        if: runner.os == 'Linux'
        run: |
          needed=$(objdump -p target/release/toolgate | grep -o 'GLIBC_2\.[0-9]*' | cut -d . -f 2 | sort -n | tail -n 1)
          echo "It needs glibc 2.$needed."
          [ "$needed" -le 34 ]
      - name: Install the two tarballs, run the command, and compare their modules
        run: node --test --test-reporter=spec tests/packaging/command.test.js
        env:
          TOOLGATE_TARBALLS: target/package
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.platform }}
          path: target/package/toolgate-${{ matrix.platform }}-${{ env.VERSION }}.tgz
          if-no-files-found: error

  # The jobs that may write run none of the project's code.
  release:
    needs: [library, command]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - name: Attach the packages to a new release
        run: |
          sha256sum toolgate-* > SHA256SUMS
          options=(--verify-tag)
          if [ "$GITHUB_REF_TYPE" != tag ]; then
            options=(--draft --target "$GITHUB_SHA")
          fi
          gh release create "v$VERSION" "${options[@]}" --title "toolgate $VERSION" \
            --notes 'CHANGELOG.md says what is new, and docs/installing.md how to install these files.' \
            toolgate-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          VERSION: ${{ needs.library.outputs.version }}

  npm:
    needs: [library, release]
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/setup-node@v6
        with:
          node-version: ${{ env.NODE_VERSION }}
          registry-url: https://registry.npmjs.org
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - name: Publish the commands, and then the package that depends on them
        run: |
          if [ -z "$NODE_AUTH_TOKEN" ]; then
            echo '::notice::There is no secret NPM_TOKEN, so nothing was published to npm.'
            exit 0
          fi
          for tarball in ./toolgate-*-*-"$VERSION".tgz "./toolgate-$VERSION.tgz"; do
            npm publish --access public "$tarball"
          done
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
          VERSION: ${{ needs.library.outputs.version }}
