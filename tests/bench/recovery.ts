// The jobs that change a checkout's files, each timed as a whole `tau` command, for a small and a large change.
import { execFileSync } from "node:child_process";
import { Sandbox } from "../support/sandbox.ts";
import { counted, scaled } from "./scale.ts";

const EDIT = "find . -name '*.txt' -exec sed -i s/old/new/ {} +";
const PROMPT = `use bash ${JSON.stringify({ command: EDIT })}`;

async function timesFor(files: number): Promise<Record<string, number>> {
  const box = await Sandbox.create();
  const times: Record<string, number> = {};
  const time = async (name: string, work: () => unknown, changedAfter: number) => {
    const start = performance.now();
    await work();
    times[name] = performance.now() - start;
    const changed = box.git("status", "--porcelain").split("\n").filter(Boolean).length;
    if (changed !== changedAfter) throw new Error(`${name} left ${changed} files changed, not ${changedAfter}.`);
  };
  try {
    for (let file = 0; file < files; file++)
      box.write(`${box.project}/folder-${file % 100}/${file}.txt`, `old ${file}\n`.repeat(50));
    box.git("init", "-q");
    box.git("add", "-A");
    box.git("-c", "gc.auto=0", "commit", "-qm", "Start");
    execFileSync("sh", ["-c", EDIT], { cwd: box.project });
    await time("`git checkout .`, for comparison", () => box.git("checkout", "-q", "."), 0);

    await box.tau("run", PROMPT);
    const [thread] = await box.json<{ id: string }[]>("threads");
    await time("`tau rewind --yes`", () => box.tau("rewind", thread!.id, "--yes"), 0);
    await box.tau("race", "--model", "scripted/first", "--model", "scripted/second", PROMPT);
    const [race] = await box.json<{ id: string }[]>("race", "list");
    await time("`tau race keep`", () => box.tau("race", "keep", race!.id, "1"), files);
    const [copy] = await box.json<{ id: string }[]>("restore");
    await time("`tau restore --yes`", () => box.tau("restore", copy!.id, "--yes"), 0);
    return times;
  } finally {
    await box.close();
  }
}

export async function recoveryFigures(): Promise<Record<string, string>> {
  const sizes = [10, scaled(10_000)];
  const results: Record<string, number>[] = [];
  for (const files of sizes) results.push(await timesFor(files));
  const rows = Object.keys(results[0]!).map((name) => [
    name,
    results.map((times) => `${times[name]!.toFixed(0)} ms`).join(" | "),
  ]);
  return { "Changed files": sizes.map(counted).join(" | "), ...Object.fromEntries(rows) };
}
