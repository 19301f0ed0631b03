// npm run stress -- [kills|jobs|soak|fuzz] [size] [seed]. Each one throws at the first promise that it finds broken.
import { buildIfStale } from "../../.scripts/building.ts";
import { resolveKitApi } from "../support/kit-api.ts";

type Stress = (size: number | undefined, seed: number) => Promise<Record<string, string | number>>;

const STRESSES: Record<string, Stress> = {
  kills: async (size, seed) => (await import("./kills.ts")).kills(size, seed),
  jobs: async (size, seed) => (await import("./jobs.ts")).jobKills(size, seed),
  soak: async (size) => (await import("./soak.ts")).soak(size),
  fuzz: async (size, seed) => (await import("./fuzz.ts")).fuzz(size, seed),
};

const [named, size, seed = "1"] = process.argv.slice(2);
await buildIfStale();
resolveKitApi();
for (const name of named ? [named] : Object.keys(STRESSES)) {
  const run = STRESSES[name];
  if (!run) throw new Error(`There is no stress ${name}. There are: ${Object.keys(STRESSES).join(", ")}.`);
  for (const [figure, value] of Object.entries(await run(size ? Number(size) : undefined, Number(seed))))
    console.log(`| ${figure} | ${value} |`);
}
