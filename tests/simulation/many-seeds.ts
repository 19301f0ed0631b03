// npm run simulate -- [how many seeds] [the first seed] [threads|trees|clients|triggers]
import { resolveKitApi } from "../support/kit-api.ts";
import { simulateClients } from "./clients/simulate.ts";
import { type Counts, simulate } from "./simulate.ts";

resolveKitApi();
const { simulateTrees } = await import("./trees.ts");
const { simulateTriggers } = await import("./triggers/simulate.ts");

const simulations = { threads: simulate, trees: simulateTrees, clients: simulateClients, triggers: simulateTriggers };
const [count = 100_000, first = 1] = process.argv.slice(2, 4).map(Number);
const chosen = Object.entries(simulations).filter(([name]) => name === (process.argv[4] ?? name));
if (!Number.isInteger(count) || !Number.isInteger(first) || chosen.length === 0)
  throw new Error("Usage: npm run simulate -- [how many seeds] [the first seed] [threads|trees|clients|triggers]");

const counts: Counts = new Map();
let failures = 0;
for (let done = 1; done <= count; done++) {
  for (const [, run] of chosen) {
    await run(first + done - 1, counts).catch((error: Error) => {
      failures++;
      console.error(count === 1 ? error : error.message);
    });
  }
  if (done % 1000 === 0) console.log(`${done} seeds, ${failures} failed`);
}
console.table(Object.fromEntries(counts));
process.exitCode = failures > 0 ? 1 : 0;
