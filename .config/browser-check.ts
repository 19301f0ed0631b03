import { buildSync } from "esbuild";
import type { Plugin } from "vite";
import { inRoot } from "./paths.ts";

const NAME = "browser-check.js";

/** Puts a script before all others that tells a browser if it is too old. Such a browser may not even parse the rest. */
export const browserCheck: Plugin = {
  name: "browser-check",
  apply: "build",
  buildStart() {
    const { outputFiles } = buildSync({
      entryPoints: [inRoot("actors/main/browser-check.ts")],
      bundle: true,
      minify: true,
      target: "es2015",
      write: false,
    });
    for (const { text } of outputFiles) this.emitFile({ type: "asset", name: NAME, source: text });
  },
  transformIndexHtml(html, { bundle = {} }) {
    const script = Object.values(bundle).find((file) => file.type === "asset" && file.names.includes(NAME));
    return html.replace("</title>", `$&\n    <script src="/${script?.fileName}"></script>`);
  },
};
