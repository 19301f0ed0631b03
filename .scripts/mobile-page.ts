// The mobile app's web build. It is apart from `dist`, so neither `npm run build` nor the npm package has it.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build, type Plugin } from "vite";
import { inRoot } from "../.config/paths.ts";
import { MOBILE_PAGE } from "../.config/vite.mobile.ts";
import { sourcesStamp } from "./building.ts";
import { licencesOf, notingPackages } from "./licences.ts";

const STAMP = inRoot(".cache/mobile/built-from");

export async function buildMobilePage(): Promise<void> {
  const stamp = sourcesStamp();
  if (existsSync(STAMP) && readFileSync(STAMP, "utf8") === stamp) return;
  process.env.NODE_ENV = "production";
  const bundled = new Set<string>();
  const plugins = (): Plugin[] => [notingPackages(bundled)];
  await build({ configFile: inRoot(".config/vite.mobile.ts"), plugins: plugins(), worker: { plugins } });
  writeFileSync(join(MOBILE_PAGE, "third-party-licenses.json"), JSON.stringify(licencesOf(bundled)));
  writeFileSync(STAMP, stamp);
}
