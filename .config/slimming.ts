// Keeps out of the page's first load what some libraries would bring along unused.
import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Plugin } from "vite";
import { alias, inRoot } from "./paths.ts";

/**
 * Tau only reads Markdown with marked, and never in its pedantic mode. Its second half writes HTML, and has effects that
 * keep a bundler from dropping it.
 */
export const lexerOnly: Plugin = {
  name: "lexer-only",
  apply: "build",
  transform: {
    filter: { id: /marked\.esm\.js$/ },
    handler(code) {
      const localName = (name: string): string | undefined => new RegExp(`([\\w$]+) as ${name}\\b`).exec(code)?.[1];
      const end = code.indexOf(`var ${localName("Renderer")}=class`);
      if (end < 0) this.error("marked's renderer is no longer where it was.");
      const lexer = code.slice(0, end).replaceAll("this.options.pedantic", "false");
      return `${lexer};export { ${localName("Lexer")} as Lexer, ${localName("Tokenizer")} as Tokenizer };`;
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

/** An icon's keys and other names serve nothing in a production build, and its props hardly ever change. */
export const plainIcons: Plugin = {
  name: "plain-icons",
  apply: "build",
  transform: {
    filter: { id: /lucide-react\/dist\/esm\/(icons\/.+|createLucideIcon)\.mjs$/ },
    handler(code, id) {
      if (id.includes("/icons/")) return code.replaceAll(/,\s+(key: "\w+"|size: 24\b|aliases: \[[^\]]*\])/g, "");
      if (!code.includes("return Component;")) this.error("Lucide no longer makes its icons as it did.");
      return `import { memo } from "react"; ${code.replace("return Component;", "return memo(Component);")}`;
    },
  },
};

/** For each name that an entry of the kit API exports, the statement that imports it from its own module as `local`. */
function importsOf(entry: string): Map<string, (local: string) => string> {
  const imports = new Map<string, (local: string) => string>();
  const exported = /^export (?:\* as (\w+)|\{([^}]+)\}) from "([^"]+)";/gm;
  for (const [, namespace, names = "", path = ""] of readFileSync(entry, "utf8").matchAll(exported)) {
    const from = JSON.stringify(path.startsWith(".") ? resolve(dirname(entry), path) : path);
    if (namespace) imports.set(namespace, (local) => `import * as ${local} from ${from};`);
    for (const [, own, name = own] of names.matchAll(/(?:type )?(\w+)(?: as (\w+))?/g))
      if (name) imports.set(name, (local) => `import { ${own} as ${local} } from ${from};`);
  }
  return imports;
}

/** Through the kit API's entries, the kits' first views would seem to need all that any kit's view uses later. */
export const apiByModule: Plugin = {
  name: "api-by-module",
  apply: "build",
  enforce: "post",
  transform: {
    filter: { id: /\/kits\/.+\.tsx?$/, code: "tau/kit" },
    handler(code) {
      const statements = /^import \{([^}]+)\} from "(tau\/kit(?:\/view)?)";/gm;
      return code.replaceAll(statements, (_, names: string, entry: string) => {
        const imports = importsOf(alias.find(({ find }) => find.test(entry))?.replacement ?? entry);
        return [...names.matchAll(/(\w+)(?: as (\w+))?/g)]
          .map(
            ([, name = "", local = name]) =>
              imports.get(name)?.(local) ?? `import { ${name} as ${local} } from "${entry}";`,
          )
          .join(" ");
      });
    },
  },
};
