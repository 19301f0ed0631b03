name: Catalog

on:
  push:
    branches: [main]
    paths: [.catalog/**]
  pull_request:
    paths: [.catalog/**]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm ci --ignore-scripts
      - run: node .scripts/catalog.ts check .catalog/models.jsonc

  publish:
    needs: check
    if: github.ref == 'refs/heads/main' && vars.TAU_MODEL_CATALOG_URL != ''
    runs-on: ubuntu-24.04
    environment: github-pages
    permissions:
      contents: read
      pages: write
      id-token: write
    env:
      ADDRESS: ${{ vars.TAU_MODEL_CATALOG_URL }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm ci --ignore-scripts
      - run: node .scripts/catalog.ts sign .catalog/models.jsonc --out .cache/site --published "$ADDRESS"
        env:
          TAU_CATALOG_SIGNING_KEY: ${{ secrets.TAU_CATALOG_SIGNING_KEY }}
      - uses: actions/upload-pages-artifact@v4
        with:
          path: .cache/site
      - uses: actions/deploy-pages@v4
