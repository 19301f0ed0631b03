import { hash } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join, relative, sep } from "node:path";
import type { BuildOptions, Message, Plugin } from "esbuild";
import { type Package, PARTS } from "./package.ts";

/** Tau gives a part its own copy of these. */
const SHARED = {
  host: ["tau/kit", "tau/kit/host", "tau/kit/git"],
  worker: ["tau/kit", "tau/kit/host", "tau/kit/agent"],
  window: ["tau/kit", "tau/kit/host", "electron"],
  view: ["tau/kit", "tau/kit/view", "tau/kit/widgets", "react", "react/jsx-runtime", "react-dom"],
  pi: ["tau/kit", "@earendil-works/pi-coding-agent"],
  cli: ["tau/kit", "tau/kit/cli"],
  styles: [],
};
/** A kit may import these packages without installing them. */
const PROVIDED_PACKAGES = /^(zod|xstate|lucide-react)(\/|$)/;
const AS_ADDRESS = [".woff2", ".png", ".jpg", ".webp", ".svg"];

export const builtName = (part: (typeof PARTS)[number]): string => (part === "styles" ? "styles.css" : `${part}.mjs`);

/** Only files that the grant covers get into a build. A file elsewhere on the disk, or one that has changed since, is refused. */
function onlyGranted({ files, origin }: Package, root: string): Plugin {
  const isProvided = (path: string): boolean =>
    PROVIDED_PACKAGES.test(path.replaceAll(sep, "/").split("/node_modules/").at(-1) ?? "") &&
    !path.startsWith(root + sep);
  return {
    name: "only-granted",
    setup(build) {
      build.onResolve({ filter: PROVIDED_PACKAGES }, ({ path, kind, pluginData }) =>
        pluginData ? undefined : build.resolve(path, { kind, resolveDir: import.meta.dirname, pluginData: true }),
      );
      build.onLoad({ filter: /./, namespace: "file" }, async ({ path }) => {
        if (isProvided(path) || (origin === "linked" && path.startsWith(root + sep))) return undefined;
        if (!files.has(path)) throw new Error(`${path} is not one of the kit's own files`);
        const contents = await readFile(path);
        if (hash("sha256", contents) !== files.get(path))
          throw new Error(`${path} has changed since you allowed the kit`);
        return { contents, loader: "default" };
      });
    },
  };
}

function describe({ text, location }: Message): string {
  return location && !location.file.includes("node_modules/esbuild")
    ? `${location.file}:${location.line}: ${text}`
    : text;
}

/** Bundles each part into `into`, unless that is there already. Bundling runs none of the kit's code. */
export async function buildPackage(given: Package, into: string): Promise<void> {
  if (existsSync(into)) return;
  const esbuild = await import("esbuild");
  const root = realpathSync(given.folder ?? "");
  const staging = `${into}.${crypto.randomUUID()}`;
  await mkdir(staging, { recursive: true });
  try {
    for (const part of PARTS) {
      const entry = given.manifest[part];
      if (entry === undefined) continue;
      const options = {
        absWorkingDir: root,
        entryPoints: [join(root, entry)],
        outfile: join(staging, builtName(part)),
        bundle: true,
        write: false,
        logLevel: "silent",
        format: "cjs",
        jsx: "automatic",
        tsconfigRaw: {},
        platform: part === "view" || part === "styles" ? "browser" : "node",
        external: SHARED[part],
        loader: Object.fromEntries(AS_ADDRESS.map((extension) => [extension, part === "styles" ? "file" : "empty"])),
        plugins: [onlyGranted(given, root)],
      } satisfies BuildOptions;
      const { outputFiles } = await esbuild
        .build(options)
        .catch(({ errors: [first], message }: Error & { errors: Message[] }) => {
          throw new Error(first ? describe(first) : message);
        });
      for (const { path, text, contents } of outputFiles) {
        const wrapped = `export default function (require, module) {\nconst exports = module.exports;\n${text}}\n`;
        await writeFile(join(staging, relative(staging, path)), path.endsWith(".mjs") ? wrapped : contents);
      }
    }
    await rename(staging, into).catch((error: unknown) => existsSync(into) || Promise.reject(error as Error));
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}

/** Deletes a kit's other builds. A running turn has loaded its code already. */
export async function dropOtherBuilds(kept: string): Promise<void> {
  for (const name of await readdir(dirname(kept))) {
    const path = join(dirname(kept), name);
    if (path !== kept && !name.includes(".")) await rm(path, { recursive: true, force: true });
  }
}
