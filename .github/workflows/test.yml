name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  test:
    name: ${{ matrix.part }} on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-latest, windows-latest]
        part: [tests, window]
    env:
      # The smoke test then fails where it would skip.
      TAU_NEEDS_WINDOW: ${{ matrix.part == 'window' && '1' || '' }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      - name: Let Chromium make its sandbox
        if: runner.os == 'Linux'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0

      - if: matrix.part == 'tests' && runner.os == 'Linux'
        run: npm run build && npm run check
      - name: Test
        if: matrix.part == 'tests' && runner.os != 'Windows'
        run: npm test
      # The other tests' scratch homes and scripts are written for a POSIX shell.
      - name: Test the machines and the link
        if: matrix.part == 'tests' && runner.os == 'Windows'
        run: npx vitest run -c .config/vitest.ts --project quick tests/models tests/contracts

      - if: matrix.part == 'window'
        run: npx install-electron
      - name: Open the real window
        if: matrix.part == 'window'
        run: ${{ runner.os == 'Linux' && 'xvfb-run --auto-servernum' || '' }} npm run test:window
      - name: Make the installers
        if: matrix.part == 'window'
        run: npm run package
        env:
          TAU_UPDATE_FEED: ${{ vars.TAU_UPDATE_FEED }}
          TAU_HOMEPAGE: ${{ github.server_url }}/${{ github.repository }}
          TAU_MAINTAINER: ${{ github.repository_owner }} <${{ github.repository_owner }}@users.noreply.github.com>

      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.part }}-${{ matrix.os }}
          path: |
            .cache/failures
            .cache/installers/Tau-*
            .cache/installers/latest*.yml
          include-hidden-files: true
          if-no-files-found: ignore
          retention-days: 7

  mobile:
    name: the mobile app for ${{ matrix.platform }}
    runs-on: ${{ matrix.platform == 'ios' && 'macos-latest' || 'ubuntu-24.04' }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        platform: [android, ios]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      - if: matrix.platform == 'android'
        uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 21
      - run: npm ci
      - run: npm run mobile -- ${{ matrix.platform }}
      - if: matrix.platform == 'android'
        working-directory: .cache/mobile/native/android
        run: ./gradlew assembleDebug
      - if: matrix.platform == 'ios'
        working-directory: .cache/mobile/native/ios/App
        run: >-
          xcodebuild build -workspace App.xcworkspace -scheme App -destination 'generic/platform=iOS Simulator'
          -derivedDataPath ../DerivedData CODE_SIGNING_ALLOWED=NO
      - uses: actions/upload-artifact@v4
        with:
          name: mobile-${{ matrix.platform }}
          path: |
            .cache/mobile/native/android/app/build/outputs/apk/debug/*.apk
            .cache/mobile/native/ios/DerivedData/Build/Products/*/App.app
          include-hidden-files: true
          if-no-files-found: error
          retention-days: 7
