import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { MANIFEST_FILE } from "../../machines/kit/manifest.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import { isFolder } from "../system/folders.ts";

const SOURCES = import.meta.glob<string>("./new-kit/*.txt", { query: "?raw", import: "default", eager: true });

/** Where this Tau has the kit API's types, and the packages that those and a kit may name. */
function tsconfigFor(types: string): object {
  const at = (path: string): string[] => [join(types, path)];
  // The packages are beside Tau rather than inside it when npm has hoisted them.
  const packages = join(createRequire(types).resolve("zod/package.json"), "..", "..");
  return {
    compilerOptions: {
      target: "esnext",
      module: "preserve",
      jsx: "react-jsx",
      strict: true,
      noEmit: true,
      skipLibCheck: true,
      allowImportingTsExtensions: true,
      types: ["node"],
      typeRoots: [join(packages, "@types")],
      paths: {
        "tau/kit": at("machines/kit/api.d.ts"),
        "tau/kit/host": at("actors/kit/host-api.d.ts"),
        "tau/kit/git": at("actors/kit/git-api.d.ts"),
        "tau/kit/agent": at("actors/kit/agent-api.d.ts"),
        "tau/kit/cli": at("actors/kit/cli-api.d.ts"),
        "tau/kit/pi": at("actors/kit/pi-api.d.ts"),
        "tau/kit/view": at("ui/kit-api.d.ts"),
        "tau/kit/widgets": at("ui/kit-widgets.d.ts"),
        "*": [join(packages, "@types", "*"), join(packages, "*")],
      },
    },
  };
}

/** Returns the new kit's id. */
export function createKit(folder: string, types: string): string {
  if (existsSync(folder) && (!isFolder(folder) || readdirSync(folder).length > 0))
    throw new Refusal("invalid", `${folder} already exists and is not an empty folder.`);
  const words =
    basename(folder)
      .toLowerCase()
      .normalize("NFKD")
      .replaceAll(/\p{M}/gu, "")
      .match(/[a-z\d]+/g)
      ?.join("-")
      .slice(0, 60) ?? "kit";
  const id = `local.${words}`;
  const name = words.replaceAll("-", " ").replace(/^./, (first) => first.toUpperCase());
  const json = {
    [MANIFEST_FILE]: {
      id,
      name,
      description: "Gives agents a tool that counts words, and shows the total in a panel.",
      version: "0.1.0",
      permissions: ["tools"],
      host: "host.ts",
      view: "view.tsx",
      styles: "styles.css",
    },
    "package.json": { name: words, version: "0.1.0", type: "module", scripts: { test: "node --test" } },
    "tsconfig.json": tsconfigFor(types),
  };
  mkdirSync(folder, { recursive: true });
  for (const [file, content] of Object.entries(json))
    writeFileSync(join(folder, file), `${JSON.stringify(content, null, 2)}\n`);
  for (const [path, text] of Object.entries(SOURCES))
    writeFileSync(join(folder, basename(path, ".txt")), text.replaceAll("KIT_ID", id).replaceAll("KIT_NAME", name));
  return id;
}
