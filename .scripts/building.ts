import { execFile } from "node:child_process";
import { hash } from "node:crypto";
import { chmodSync, cpSync, existsSync, globSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { promisify } from "node:util";
import type { Plugin } from "vite";
import { inRoot } from "../.config/paths.ts";
import { configSchema } from "../machines/host/settings.ts";
import { licencesOf, notingPackages } from "./licences.ts";

const SOURCES = [
  "{actors,kits,machines,transports,ui}/**/*.*",
  ".config/*",
  "package.json",
  "package-lock.json",
  "CHANGELOG.md",
];
const STAMP = inRoot("dist/.built-from");

export function sourcesStamp(): string {
  const files = globSync(SOURCES, { cwd: inRoot(".") }).toSorted();
  return hash("sha1", files.map((file) => `${file} ${statSync(inRoot(file)).mtimeMs}`).join("\n"));
}

/** `keepOld` leaves the files of earlier builds, which a running host or page may still load. */
export async function build({ keepOld = false } = {}): Promise<void> {
  const stamp = sourcesStamp();
  const vite = await import("vite");
  // Vite takes its mode from here, and sets it for good.
  const { NODE_ENV } = process.env;
  process.env.NODE_ENV = "production";
  if (!keepOld) rmSync(inRoot("dist"), { recursive: true, force: true });
  const types = promisify(execFile)(process.execPath, [
    inRoot("node_modules/typescript/bin/tsc"),
    "-p",
    inRoot(".config/tsconfig.types.json"),
  ]);
  // A failed build says what is wrong in its own words.
  types.catch(() => {});
  const bundled = new Set<string>();
  const plugins = (): Plugin[] => [notingPackages(bundled)];
  for (const part of ["node", "workers", "programs", "page"])
    await vite.build({
      configFile: inRoot(`.config/vite.${part}.ts`),
      plugins: plugins(),
      worker: { plugins },
      build: { emptyOutDir: false },
    });
  // A sandboxed page's preload script is one CommonJS file.
  await (
    await import("esbuild")
  ).build({
    entryPoints: [inRoot("actors/main/preload.ts")],
    outfile: inRoot("dist/preload.cjs"),
    format: "cjs",
    bundle: true,
    platform: "node",
    external: ["electron"],
  });
  // The sandbox library looks for its helper programs beside the file that it is bundled into.
  for (const folder of ["seccomp", "java-proxy-agent"])
    cpSync(
      inRoot(`node_modules/@anthropic-ai/sandbox-runtime/vendor/${folder}`),
      inRoot(`dist/kits/sandbox/vendor/${folder}`),
      {
        recursive: true,
        filter: (path) => !path.endsWith(".ts"),
      },
    );
  await types;
  writeFileSync(inRoot("dist/page/third-party-licenses.json"), JSON.stringify(licencesOf(bundled)));
  writeFileSync(inRoot("dist/page/config.schema.json"), JSON.stringify(configSchema()));
  if (NODE_ENV === undefined) delete process.env.NODE_ENV;
  else process.env.NODE_ENV = NODE_ENV;
  chmodSync(inRoot("dist/tau.js"), 0o755);
  writeFileSync(STAMP, stamp);
}

/** Returns whether there was anything to build. */
export async function buildIfStale(options?: Parameters<typeof build>[0]): Promise<boolean> {
  if (existsSync(STAMP) && readFileSync(STAMP, "utf8") === sourcesStamp()) return false;
  console.error("Building Tau…");
  await build(options);
  return true;
}
