import type { Plugin, Rolldown, UserConfig } from "vite";
import { alias, inRoot } from "./paths.ts";

const IMPORT = /^import ([\w$]+)?(?:, )?(\{[^}]+\})? from ("node:[\w/]+");$/gm;

/** Importing one of Node's modules loads all that it could load on demand: `node:http` brings the whole of `fetch`. */
const takingBuiltins: Plugin = {
  name: "taking-builtins",
  renderChunk: (code) =>
    code.replaceAll(IMPORT, (_, whole: string = "", named: string = "", id: string) =>
      [whole, named.replaceAll(" as ", ": ")]
        .filter(Boolean)
        .map((names) => `const ${names} = process.getBuiltinModule(${id});`)
        .join(" "),
    ),
};

const SELDOM_USED = /^(node:)?(https|tls|zlib|child_process)$/;

/** `ws` and commander import these at once, which costs a command that never uses them 12 ms. */
const puttingOffBuiltins: Plugin = {
  name: "putting-off-builtins",
  enforce: "pre",
  resolveId: (id, importer = "") =>
    SELDOM_USED.test(id) && /node_modules\/(ws|commander)\//.test(importer) ? `\0put-off/${id}.cjs` : null,
  load(id) {
    const name = /^\0put-off\/(.+)\.cjs$/.exec(id)?.[1];
    return (
      name &&
      `module.exports = new Proxy({}, { get: (_, key) => key === "__esModule" ? false : process.getBuiltinModule("${name}")[key] });`
    );
  },
};

/** A build of those files, each a name in actors/main or a path. Everything but Pi is bundled, so a start reads few files. */
export const forNode = (entries: string[], output: Rolldown.OutputOptions = {}): UserConfig => ({
  root: inRoot("."),
  logLevel: "warn",
  plugins: [puttingOffBuiltins, takingBuiltins],
  resolve: { alias, mainFields: ["module", "main"] },
  ssr: {
    noExternal: true,
    // `open`, esbuild, node-pty and Playwright use files that lie beside their own.
    external: ["@earendil-works/pi-coding-agent", "open", "esbuild", "@lydell/node-pty", "playwright-core", "electron"],
    resolve: { mainFields: ["module", "main"] },
  },
  define: { "process.env.WS_NO_BUFFER_UTIL": "true", "process.env.WS_NO_UTF_8_VALIDATE": "true" },
  build: {
    ssr: true,
    target: "node24",
    outDir: "dist",
    emptyOutDir: false,
    rolldownOptions: {
      input: Object.fromEntries(
        entries.map((name) => [
          name.replace(/\.ts$/, ""),
          inRoot(name.endsWith(".ts") ? name : `actors/main/${name}.ts`),
        ]),
      ),
      output: {
        entryFileNames: "[name].js",
        chunkFileNames: "chunks/[name]-[hash].js",
        comments: false,
        ...output,
      },
    },
  },
});
