// Kills the built host at random moments in every kind of job, and sometimes again as it recovers.
import assert from "node:assert/strict";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "../../actors/client/connection.ts";
import { realClock as clock } from "../../actors/system/clock.ts";
import { readHostFile } from "../../actors/system/state-folder.ts";
import { dialFromNode } from "../../transports/node-socket.ts";
import { Random } from "../support/random.ts";
import { Sandbox } from "../support/sandbox.ts";
import { operationsIn } from "./job-operations.ts";

function storedJobs(box: Sandbox): number {
  const store = new DatabaseSync(join(box.state, "store.sqlite"), { readOnly: true, timeout: 10_000 });
  try {
    return store.prepare("SELECT id FROM jobs").all().length;
  } finally {
    store.close();
  }
}

async function until(what: string, holds: () => boolean): Promise<void> {
  for (const deadline = Date.now() + 60_000; !holds(); await sleep(10)) assert(Date.now() < deadline, what);
}

async function startHost(box: Sandbox) {
  const { child, ended } = await box.host();
  const { port, token } = readHostFile({ hostFile: join(box.state, "host.json") } as never)!;
  const { peer, actor } = connect({
    dial: () => dialFromNode(`ws://127.0.0.1:${port}/link`),
    credential: () => ({ token }),
    clock,
  });
  /** Alone, the host leaves its Git processes running for a moment. With the others, it is as in a power cut. */
  const kill = async (alone: boolean): Promise<void> => {
    if (alone) child.kill("SIGKILL");
    else process.kill(child.pid!, "SIGSTOP");
    if (!alone) await box.killAll();
    await ended;
    actor.stop();
    await until("A process outlived the host.", () => box.processes().length === 0);
  };
  return { peer, kill };
}

export async function jobKills(count = 1000, seed = 1): Promise<Record<string, string | number>> {
  const random = new Random(seed);
  const box = await Sandbox.create();
  try {
    const operations = await operationsIn(box);
    await box.tau("quit");
    let host = await startHost(box);
    const known = [];
    for (const [name, { prepare, state }] of Object.entries(operations)) {
      const act = await prepare(host.peer);
      const before = JSON.stringify(await state(host.peer));
      const start = performance.now();
      await act();
      const ms = performance.now() - start;
      const after = JSON.stringify(await state(host.peer));
      assert.notEqual(after, before, `${name} changes nothing.`);
      known.push({ name, prepare, state, before, after, ms, tally: { kills: 0, stored: 0, before: 0, after: 0 } });
    }

    for (let kills = 0, round = 0; kills < count; round++) {
      const operation = known[round % known.length]!;
      const { name, prepare, state, before, after, tally } = operation;
      const act = await prepare(host.peer);
      const start = performance.now();
      let isAnswered = false;
      const answered = act().then(() => {
        isAnswered = true;
        operation.ms = performance.now() - start;
      });
      // Most of a job's time is its planning, in which a kill can do no harm, so most kills wait for its plan.
      const isPlanned = async (): Promise<void> => {
        // oxlint-disable-next-line no-unmodified-loop-condition
        while (!isAnswered && storedJobs(box) === 0) await sleep(1);
      };
      if (random.chance(0.8)) await Promise.race([isPlanned(), answered]);
      await Promise.race([
        sleep((Math.max(5, operation.ms - (performance.now() - start)) * random.below(100)) / 100),
        answered,
      ]);
      // Only a kill before the answer counts.
      if (isAnswered) {
        assert.equal(JSON.stringify(await state(host.peer)), after, `${name} did not have its usual result.`);
        continue;
      }
      answered.catch(() => "The link closes under it.");
      await host.kill(random.chance(0.5));
      [kills, tally.kills] = [kills + 1, tally.kills + 1];
      if (storedJobs(box) > 0) tally.stored++;
      host = await startHost(box);
      if (random.chance(0.2)) {
        await sleep(random.below(300));
        await host.kill(random.chance(0.5));
        host = await startHost(box);
      }
      await until(`${name} was never finished or undone (round ${round}).`, () => storedJobs(box) === 0);
      const found = JSON.stringify(await state(host.peer));
      const problem = `${name} is half done after round ${round}.\nBefore: ${before}\nAfter: ${after}\nFound: ${found}`;
      assert(found === before || found === after, problem);
      assert(!isAnswered || found === after, `${name} was answered, but is not done (round ${round}).`);
      tally[found === before ? "before" : "after"]++;
    }
    await host.kill(true);
    return Object.fromEntries([
      ["Operation", "kills; with its job stored; left as before; as after"],
      ...known.map(({ name, tally }) => [name, Object.values(tally).join("; ")]),
    ]);
  } finally {
    await box.close();
  }
}
