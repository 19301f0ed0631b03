// Many threads: a later start, a search against `grep -r`, and the host's memory.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { waitFor } from "xstate";
import { connect } from "../../actors/client/connection.ts";
import { realClock } from "../../actors/system/clock.ts";
import { readOnce } from "../../machines/client/link/watching.ts";
import { threadAt } from "../../machines/protocol/thread.ts";
import { threads } from "../../machines/protocol/threads.ts";
import { dialFromNode } from "../../transports/node-socket.ts";
import { launchBrowser, TauPage } from "../support/browser.ts";
import { Random } from "../support/random.ts";
import { Sandbox } from "../support/sandbox.ts";
import type { SessionBuilder } from "../support/sessions.ts";
import { percentile } from "./sampling.ts";
import { counted, scaled } from "./scale.ts";

const RUNS = 5;
const FEW = scaled(2000);
const MANY = `${counted(10 * FEW)} threads`;
const random = new Random(1);
const WORDS = Array.from({ length: 5000 }, () =>
  Array.from({ length: 2 + random.below(8) }, () => random.pick(Array.from("eeeettaaooiinnsshrdlucmfwypvbgk"))).join(
    "",
  ),
);
/** Few words are common and most are rare, as in a language. */
const prose = (words: number): string =>
  Array.from({ length: words }, () => WORDS[Math.floor(WORDS.length * random.next() ** 4)]).join(" ");

function fill(session: SessionBuilder, turns: number): SessionBuilder {
  for (let turn = 0; turn < turns; turn++)
    session
      .user(prose(25))
      .tool("bash", { command: `make ${prose(2)}` }, prose(250))
      .reply(prose(130));
  return session;
}

async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function median(measure: () => Promise<number>): Promise<number> {
  const times: number[] = [];
  for (let run = 0; run < RUNS; run++) times.push(await measure());
  return times.toSorted((a, b) => a - b)[RUNS >> 1]!;
}

async function reach(box: Sandbox) {
  const { pid, port, token } = JSON.parse(readFileSync(join(box.state, "host.json"), "utf8"));
  const { peer, actor } = connect({
    dial: () => dialFromNode(`ws://127.0.0.1:${port}/link`),
    credential: () => ({ token }),
    clock: realClock,
  });
  await waitFor(actor, (snapshot) => snapshot.matches({ linked: "online" }));
  return {
    peer,
    leave: () => actor.stop(),
    peakMb: () => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))![1]) / 1024,
  };
}

/** Scrolls the rail, by recency, a screen a frame to its oldest thread. Gives each frame's time. */
async function railFrames(tau: TauPage, oldest: string): Promise<number[]> {
  await tau.button(/^List:/).click();
  await tau.choose("By last activity");
  return tau.list.evaluate(async (rail, id) => {
    const frames: number[] = [];
    for (let last = await new Promise(requestAnimationFrame); !rail.querySelector(`[href*="${id}"]`);) {
      rail.scrollTop += rail.clientHeight;
      const now = await new Promise(requestAnimationFrame);
      frames.push(now - last);
      last = now;
    }
    return frames;
  }, oldest);
}

async function measure(count: number) {
  const box = await Sandbox.create();
  const browser = await launchBrowser();
  try {
    let oldest = "";
    for (let age = 1; age < count; age++)
      oldest = box.session((session) => fill(session, 5).reply(`Ticket K${age}X 問題${age}`), {
        ageMs: age * 60_000,
        cwd: `${box.project}/${age % 20}`,
      }).id;
    const { id } = box.session((session) => session.turns(3));
    await box.host();
    const first = await reach(box);
    const listMs = await timed(() => first.peer.ask(threads, "list", { limit: 1, complete: true }));
    const indexMs =
      listMs + (await timed(() => first.peer.ask(threads, "search", { text: "K77X", limit: 1, complete: true })));
    const indexingMb = first.peakMb();
    first.leave();

    const startMs = await median(async () => {
      await box.tau("quit");
      let tau: TauPage | undefined;
      const ms = await timed(async () => {
        tau = await TauPage.open(browser, (await box.host()).link.replace("#", `?thread=${id}#`));
        await Promise.all([tau.shows("Answer 3."), tau.list.getByText("Question 1").waitFor(), tau.composer.waitFor()]);
      });
      await tau?.page.context().close();
      return ms;
    });

    await sleep(8000);
    const { peer, leave, peakMb } = await reach(box);
    const searches = [];
    for (const text of ["K77X", WORDS[0]!.length > 2 ? WORDS[0]! : WORDS[1]!, `${WORDS[2]} ${WORDS[3]}`, "問題"]) {
      const ms = await median(() => timed(() => peer.ask(threads, "search", { text, limit: 100, complete: true })));
      const grepMs = await median(() =>
        timed(() => spawnSync("grep", ["-rlF", text, join(box.agentDir, "sessions")], { maxBuffer: 1 << 28 })),
      );
      searches.push({ ms, grepMs });
    }
    const laterMb = peakMb();
    leave();
    const frames = await railFrames(await TauPage.open(browser, await box.link(id)), oldest);
    return { frames, listMs, indexMs, indexingMb, startMs, searches, laterMb };
  } finally {
    await browser.close();
    await box.close();
  }
}

async function openingMs(turns: number): Promise<number> {
  const box = await Sandbox.create();
  try {
    const ids = Array.from({ length: RUNS }, () => box.session((session) => fill(session, turns)).id);
    await box.attempt("search", "anything");
    const { peer, leave } = await reach(box);
    return await median(() => timed(() => readOnce(peer, threadAt(ids.pop()!)))).finally(leave);
  } finally {
    await box.close();
  }
}

export async function threadFigures(): Promise<Record<string, string>> {
  const [few, many] = [await measure(FEW), await measure(10 * FEW)];
  const kinds = ["a rare word", "a common word", "a phrase", "a two-character CJK word"];
  const searches = many.searches.map(({ ms, grepMs }, index) => [
    `search for ${kinds[index]}, ${MANY}`,
    `${ms.toFixed(1)} ms, ${((100 * ms) / grepMs).toFixed(1)}% of grep's ${grepMs.toFixed(0)} ms`,
  ]);
  return {
    [`later start, ${counted(FEW)} threads`]: `${few.startMs.toFixed(0)} ms`,
    [`later start, ${MANY}`]: `${many.startMs.toFixed(0)} ms, ${(many.startMs / few.startMs).toFixed(2)} times as long`,
    [`first start, ${MANY}: all listed, all searchable`]: `${(many.listMs / 1000).toFixed(1)} s, ${(many.indexMs / 1000).toFixed(0)} s`,
    ...Object.fromEntries(searches),
    [`a frame while the rail scrolls through ${MANY}: median, 99th percentile`]: `${percentile(many.frames, 0.5)}, ${percentile(many.frames, 0.99)}`,
    [`host's peak resident memory, ${MANY}: first start, later start`]: `${many.indexingMb.toFixed(0)} MB, ${many.laterMb.toFixed(0)} MB`,
    "first page of a thread of 10 turns, of 10,000": `${(await openingMs(10)).toFixed(1)} ms, ${(await openingMs(10_000)).toFixed(1)} ms`,
  };
}
