// Keeps out of the page's first load what some libraries would bring along unused.
import { readFileSync } from "node:fs";
import type { Plugin } from "vite";
import { inRoot } from "./paths.ts";

/** Tau only reads Markdown with marked. Its second half writes HTML, and has effects that keep a bundler from dropping it. */
export const lexerOnly: Plugin = {
  name: "lexer-only",
  apply: "build",
  transform: {
    filter: { id: /marked\.esm\.js$/ },
    handler(code) {
      const localName = (name: string): string | undefined => new RegExp(`([\\w$]+) as ${name}\\b`).exec(code)?.[1];
      const end = code.indexOf(`var ${localName("Renderer")}=class`);
      if (end < 0) this.error("marked's renderer is no longer where it was.");
      return `${code.slice(0, end)};export { ${localName("Lexer")} as Lexer, ${localName("Tokenizer")} as Tokenizer };`;
    },
  },
};

/** The CJK rules for marked compile large patterns as they load, which takes 3 ms. This puts that off until they are used. */
export const cjkOnFirstUse: Plugin = {
  name: "cjk-on-first-use",
  apply: "build",
  transform: {
    filter: { id: /marked-cjk-friendly\/dist\/index\.js$/ },
    handler: (code) =>
      `export default function () { ${code.replace(/export \{ (\w+) as default \};/, "return $1();")} }`,
  },
};

const ICONS = inRoot("node_modules/lucide-react/dist/esm");
const iconFiles = new Map(
  readFileSync(`${ICONS}/lucide-react.mjs`, "utf8")
    .matchAll(/^export \{ (default as .+) \} from '\.\/(icons\/.+)';$/gm)
    .flatMap(([, names = "", file]) => names.split(", ").map((name) => [name.replace("default as ", ""), file])),
);

/** Through the package's index, the kits' first views would seem to need every icon that any part uses. */
export const iconByIcon: Plugin = {
  name: "icon-by-icon",
  apply: "build",
  enforce: "post",
  transform: {
    filter: { id: /\.tsx?$/, code: "lucide-react" },
    handler: (code) =>
      code.replaceAll(/^import \{([^}]+)\} from "lucide-react";/gm, (_, names: string) =>
        [...names.matchAll(/(\w+)(?: as (\w+))?/g)]
          .map(([, name = "", local = name]) => `import ${local} from "lucide-react/dist/esm/${iconFiles.get(name)}";`)
          .join(" "),
      ),
  },
};
