// Many turns with a tool call each, in a Git project, watched by a page. What the host holds must level off.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { inRoot } from "../../.config/paths.ts";
import { findHost } from "../../actors/cli/reach-host.ts";
import { deliverTo } from "../../actors/client/delivery.ts";
import type { StatePaths } from "../../actors/system/state-folder.ts";
import { readOnce } from "../../machines/client/link/watching.ts";
import { threadAt } from "../../machines/protocol/thread.ts";
import { launchBrowser, TauPage } from "../support/browser.ts";
import { Sandbox } from "../support/sandbox.ts";

const TURNS_IN_A_THREAD = 25;
const REST_MS = 5000;

export async function soak(turns = 2000): Promise<Record<string, string>> {
  const box = await Sandbox.create();
  const browser = await launchBrowser();
  try {
    box.git("init", "-q");
    box.model.on(/^Turn/, ({ results }, reply) =>
      results.length === 0 ? reply.call("bash", { command: "date +%N > stamp" }) : reply.say("Done. ".repeat(100)),
    );
    const flags = ["--expose-gc", "--import", inRoot("tests/bench/host-probe.ts")];
    const host = box.spawn(process.execPath, [...flags, inRoot("dist/tau.js"), "host"]);
    while (!host.output.stdout.includes("http")) await sleep(20);
    const { peer, hangUp } = (await findHost({ paths: { hostFile: join(box.state, "host.json") } as StatePaths }))!;
    const tau = await TauPage.open(browser, await box.link());
    const cdp = await tau.page.context().newCDPSession(tau.page);

    const measure = async () => {
      await sleep(REST_MS);
      host.output.stdout = "";
      host.child.kill("SIGUSR2");
      while (!host.output.stdout.endsWith("\n")) await sleep(20);
      const { rss, heap } = JSON.parse(host.output.stdout.replace("probe ", "")) as { rss: number; heap: number };
      await cdp.send("HeapProfiler.collectGarbage");
      return {
        "The host's resident MB": rss,
        "The host's heap in MB": heap,
        "The page's heap in MB": (await cdp.send("Runtime.getHeapUsage")).usedSize / 2 ** 20,
        "The host's open files": readdirSync(`/proc/${host.child.pid}/fd`).length,
        Processes: box.processes().length,
      };
    };

    const quarters: Awaited<ReturnType<typeof measure>>[] = [];
    let thread = "";
    for (let turn = 0; turn < turns; turn++) {
      const start = turn % TURNS_IN_A_THREAD === 0 ? { cwd: box.project } : undefined;
      if (start) thread = crypto.randomUUID();
      await deliverTo(peer, { id: crypto.randomUUID(), at: 0, thread, start, content: { text: `Turn ${turn}` } });
      if (start) await tau.list.locator(`[data-thread="${thread}"]`).click();
      for (let view; (view = await readOnce(peer, threadAt(thread))).info.status !== "idle" || view.queue.length > 0;) {
        assert(["idle", "running"].includes(view.info.status), `Turn ${turn} ended as ${view.info.status}.`);
        await sleep(25);
      }
      if ((turn + 1) % Math.floor(turns / 4) === 0) quarters.push(await measure());
    }
    hangUp();
    assert.equal(box.model.prompts.length, turns);
    assert.deepEqual(tau.faults, []);

    const [, half, , whole] = quarters;
    const names = Object.keys(whole!) as (keyof NonNullable<typeof whole>)[];
    const figures = Object.fromEntries(
      names.map((name) => [`${name}, by quarters`, quarters.map((at) => at[name].toFixed(1)).join(", ")]),
    );
    // By half-way the caches are full.
    for (const name of names) assert(whole![name] <= half![name] * 1.15, `${name} grew: ${JSON.stringify(figures)}`);
    return figures;
  } finally {
    await browser.close();
    await box.close();
  }
}
