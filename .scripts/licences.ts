import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "vite";
import { inRoot } from "../.config/paths.ts";

interface Licence {
  name: string;
  version: string;
  identifier?: string;
  text?: string;
}

/** They reach the page through a stylesheet, so no module names them. */
const IN_STYLESHEETS = ["node_modules/@fontsource-variable/figtree", "node_modules/@fontsource/stix-two-math"];

/** Notes the folder of each package that a build takes code or files from. */
export function notingPackages(folders: Set<string>): Plugin {
  return {
    name: "note-packages",
    generateBundle(_, bundle) {
      const modules = Object.values(bundle).flatMap((file) => (file.type === "chunk" ? file.moduleIds : []));
      for (const id of modules) {
        const folder = /^[^\0]*node_modules\/(@[^/]+\/)?[^/]+/.exec(id)?.[0];
        if (folder) folders.add(folder);
      }
    },
  };
}

function licenceIn(folder: string): Licence {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8")) as Licence & {
    license?: unknown;
  };
  const file = readdirSync(folder).find((entry) => /^(licen[cs]e|copying)/i.test(entry));
  const text = file && readFileSync(join(folder, file), "utf8").trim();
  return { name, version, identifier: typeof license === "string" ? license : undefined, text };
}

/** Every package that Tau ships: those bundled, and those installed beside it. */
export function licencesOf(bundled: ReadonlySet<string>): Licence[] {
  const { packages } = JSON.parse(readFileSync(inRoot("package-lock.json"), "utf8")) as {
    packages: Record<string, { dev?: boolean }>;
  };
  const installed = Object.entries(packages).flatMap(([folder, { dev }]) => (folder && !dev ? [folder] : []));
  const folders = [...bundled, ...[...installed, ...IN_STYLESHEETS].map(inRoot)].filter((folder) =>
    existsSync(join(folder, "package.json")),
  );
  const byName = new Map(folders.map(licenceIn).map((licence) => [`${licence.name}@${licence.version}`, licence]));
  return [...byName.values()].toSorted((a, b) => a.name.localeCompare(b.name));
}
