// Thirty Pi sub-agents streaming at once: the host's event-loop delay, and its memory once they are released.
import { setTimeout as sleep } from "node:timers/promises";
import { inRoot } from "../../.config/paths.ts";
import { Sandbox } from "../support/sandbox.ts";
import { scaled } from "./scale.ts";

const AGENTS = scaled(30);
/** Four characters every 20 ms is about 50 tokens a second, for ten seconds. */
const ANSWER = "word".repeat(500);
/** One object for both rounds, so that the second script replaces the first. */
const TASK = /The task:\nStream$/;
/** Node gives memory back once it has been idle for a while. */
const REST_MS = Number(process.env.TAU_BENCH_REST_MS ?? 45_000);

async function until(holds: () => unknown): Promise<void> {
  for (const end = Date.now() + 300_000; !holds(); await sleep(50))
    if (Date.now() > end) throw new Error(`Never: ${String(holds)}`);
}

export async function agentFigures(): Promise<Record<string, string>> {
  const box = await Sandbox.create();
  try {
    box.config({
      "threads.maxRunning": AGENTS + 1,
      "threads.maxIdleRuntimes": 0,
      kitSettings: { "tau.agents/maxAgents": AGENTS, "tau.agents/maxCost": AGENTS },
    });
    const host = box.spawn(process.execPath, [
      "--import",
      inRoot("tests/bench/host-probe.ts"),
      inRoot("dist/tau.js"),
      "host",
    ]);
    await until(() => host.output.stdout.includes("http"));
    const probe = async (): Promise<{ p99: number; worst: number; rss: number }> => {
      host.output.stdout = "";
      host.child.kill("SIGUSR2");
      await until(() => host.output.stdout.endsWith("\n"));
      return JSON.parse(host.output.stdout.replace("probe ", ""));
    };
    const released = async () => {
      // One is the warm spare.
      await until(() => box.processes("pi-worker").length <= 1);
      await sleep(REST_MS);
      return (await probe()).rss;
    };

    const delegate = async (count: number) => {
      const allThere = Promise.withResolvers<void>();
      let arrived = 0;
      box.model.on(TASK, async (_, reply) => {
        if (++arrived === count) allThere.resolve();
        await allThere.promise;
        await reply.stream(count > 1 ? ANSWER : "word", 20, 4);
      });
      let done = 0;
      box.model.on("Delegate", ({ results, hasTools }, reply) => {
        done = Math.max(done, results.join().split('status="done"').length - 1);
        if (!hasTools || results.at(-1)?.match(/^(?!.*More reports).*(Receipt|Nothing is new)/s)) reply.say("Over.");
        else if (results.length > 0) reply.call("agent_wait", {});
        else
          for (let agent = 0; agent < count; agent++) reply.call("agent_spawn", { name: `a${agent}`, task: "Stream" });
      });
      await probe();
      const began = performance.now();
      const run = box.tau("run", "Delegate");
      await Promise.race([allThere.promise, run]);
      if (arrived < count) throw new Error(`Only ${arrived} of ${count} sub-agents reached the model.`);
      const starting = await probe();
      await run;
      return { done, starting, streaming: await probe(), seconds: (performance.now() - began) / 1000 };
    };

    // So that the code which any delegation loads is in the first figure too.
    await delegate(1);
    const before = await released();
    const { done, starting, streaming, seconds } = await delegate(AGENTS);
    const after = await released();
    const delay = ({ p99, worst }: typeof starting) => `${p99.toFixed(1)} ms (worst ${worst.toFixed(0)} ms)`;
    return {
      [`Of ${AGENTS} sub-agents streaming at once, those that finish`]: `${done}, in ${seconds.toFixed(0)} s`,
      "The host's event-loop delay at p99, as they start": delay(starting),
      "The same while they stream and end": delay(streaming),
      "The host's memory before, at their end and after their release": `${before.toFixed(0)}, ${streaming.rss.toFixed(0)} and ${after.toFixed(0)} MB (${((after / before - 1) * 100).toFixed(0)}% more)`,
    };
  } finally {
    await box.close();
  }
}
