// What a Pi that an extension starts needs. Any version of Node may preload the script, so it is one CommonJS file.
import { writeFileSync } from "node:fs";
import type { Plugin } from "vite";
import { inRoot } from "./paths.ts";

export const childPi: Plugin = {
  name: "child-pi",
  async writeBundle() {
    const { build } = await import("esbuild");
    await build({
      entryPoints: [inRoot("actors/main/gated-pi.ts")],
      outfile: inRoot("dist/child-pi/gated-pi.cjs"),
      format: "cjs",
      target: "node14",
      // Pi takes the exports themselves for the extension.
      footer: { js: "module.exports = module.exports.default;" },
      bundle: true,
      platform: "node",
    });
    const posix = '#!/bin/sh\nELECTRON_RUN_AS_NODE=1 exec "$TAU_CHILD_PI_NODE" "${0%/*}/gated-pi.cjs" "$@"\n';
    const windows = '@setlocal\r\n@set ELECTRON_RUN_AS_NODE=1\r\n@"%TAU_CHILD_PI_NODE%" "%~dp0gated-pi.cjs" %*\r\n';
    writeFileSync(inRoot("dist/child-pi/pi"), posix, { mode: 0o755 });
    writeFileSync(inRoot("dist/child-pi/pi.cmd"), windows);
  },
};
