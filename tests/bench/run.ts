// npm run bench -- [threads] [page] [workbench] [review] [watchers] [rewind] [recovery] [idle] [agents] [store] [sandbox]
import { buildIfStale } from "../../.scripts/building.ts";

const BENCHMARKS: Record<string, () => Promise<Record<string, string>>> = {
  threads: async () => (await import("./threads.ts")).threadFigures(),
  page: async () => (await import("./page.ts")).pageFigures(),
  workbench: async () => (await import("./workbench.ts")).workbenchFigures(),
  review: async () => (await import("./review.ts")).reviewFigures(),
  watchers: async () => (await import("./watchers.ts")).watcherFigures(),
  rewind: async () => (await import("./rewind.ts")).rewindFigures(),
  recovery: async () => (await import("./recovery.ts")).recoveryFigures(),
  idle: async () => (await import("./idle.ts")).idleFigures(),
  agents: async () => (await import("./agents.ts")).agentFigures(),
  store: async () => (await import("./store.ts")).storeFigures(),
  sandbox: async () => (await import("./sandbox.ts")).sandboxFigures(),
};

await buildIfStale();
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS)) {
  const run = BENCHMARKS[name];
  if (!run) throw new Error(`There is no benchmark ${name}. There are: ${Object.keys(BENCHMARKS).join(", ")}.`);
  for (const [figure, value] of Object.entries(await run())) console.log(`| ${figure} | ${value} |`);
}
