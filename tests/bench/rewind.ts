// Checkpoints in a repository of 50,000 files: their cost against `git status`, and the time to the first token.
import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { findHost } from "../../actors/cli/reach-host.ts";
import { Git } from "../../actors/kit/git/git.ts";
import { firstState } from "../../machines/client/link/watching.ts";
import { threadAt } from "../../machines/protocol/thread.ts";
import { resolveKitApi } from "../support/kit-api.ts";
import { NO_ATTRIBUTION } from "../support/no-attribution.ts";
import { Sandbox } from "../support/sandbox.ts";
import { median } from "./measuring.ts";
import { counted, scaled } from "./scale.ts";

const FILES = scaled(50_000);
const RUNS = 9;

const ms = (time: number): string => `${time.toFixed(0)} ms`;

function fill(box: Sandbox): void {
  for (let file = 0; file < FILES; file++) {
    const path = join(box.project, `package-${file % 50}/module-${file % 1000}/file-${file}.ts`);
    box.write(path, `export const value${file} = ${file};\n`.repeat(20));
    // Git reads a file again and again while it is as new as the index.
    utimesSync(path, 1e9, 1e9);
  }
  box.git("init", "-q");
  box.git("-c", "core.compression=0", "add", "-A");
  box.git("-c", "gc.auto=0", "commit", "-qm", "Start");
}

async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function checkpointFigures(box: Sandbox): Promise<Record<string, string>> {
  resolveKitApi();
  const [{ Checkouts }, { Recorder }, { Records }] = await Promise.all([
    import("../../kits/rewind/checkouts.ts"),
    import("../../kits/rewind/recorder.ts"),
    import("../../kits/rewind/records.ts"),
  ]);
  const checkouts = new Checkouts(new Git(async () => box.env), {
    home: box.home,
    piAgent: box.agentDir,
    state: box.state,
  });
  const records = await Records.load(join(box.root, "records"), console.error);
  const recorder = new Recorder(checkouts, records, NO_ATTRIBUTION, {
    signal: new AbortController().signal,
    logged: () => console.error as never,
  });
  const begin = () => timed(() => recorder.begin({ thread: "bench", turn: "turn", cwd: box.project, title: "" }));
  const first = await begin();
  await recorder.end("bench");
  const [status, starts, ends]: [number[], number[], number[]] = [[], [], []];
  for (let run = 0; run < RUNS; run++) {
    status.push(await timed(() => execFileSync("git", ["status"], { cwd: box.project, env: box.env })));
    starts.push(await begin());
    for (const file of [1, 2, 3])
      appendFileSync(join(box.project, `package-${file}/module-${file}/file-${file}.ts`), "\n");
    box.write(join(box.project, `new-${run}.ts`), "new\n");
    ends.push(await timed(() => recorder.end("bench")));
    if (records.of("bench").turns.at(-1)?.files !== 4) throw new Error("The turn was not recorded.");
  }
  const against = (times: number[]) => `${ms(median(times))}, ${(median(times) / median(status)).toFixed(1)}×`;
  return {
    [`\`git status\`, ${counted(FILES)} files`]: ms(median(status)),
    "A turn's baseline": against(starts),
    "A turn's end, with four files changed": against(ends),
    "A folder's very first checkpoint": ms(first),
  };
}

async function firstToken(box: Sandbox, disabled: string[]): Promise<string> {
  box.config({ extensions: { disabled } });
  const id = await box.send("Hello");
  const { peer } = (await findHost({ paths: { hostFile: join(box.state, "host.json") } } as never))!;
  const watch = peer.watch(threadAt(id));
  await firstState(watch);
  const times: number[] = [];
  for (let run = 0; run <= RUNS; run++) {
    const [prompt, start] = [crypto.randomUUID(), performance.now()];
    const stop = watch.subscribe((event) => {
      if (event?.type === "item-added" && event.item.kind === "assistant") times[run] ??= performance.now() - start;
    });
    await peer.ask(threadAt(id), "prompt", { text: "Again" }, prompt);
    await peer.ask(threadAt(id), "await-prompt", { prompt });
    stop();
    await sleep(100);
  }
  const recorded = existsSync(join(box.state, `checkpoints/threads/${id}.json`));
  if (recorded === disabled.length > 0) throw new Error("Rewind was not switched as intended.");
  await box.tau("quit");
  return ms(median(times.slice(1)));
}

export async function rewindFigures(): Promise<Record<string, string>> {
  const box = await Sandbox.create();
  try {
    fill(box);
    return {
      ...(await checkpointFigures(box)),
      "Send to first token, with Rewind": await firstToken(box, []),
      "Send to first token, without it": await firstToken(box, ["tau.rewind"]),
    };
  } finally {
    await box.close();
  }
}
