import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { bash, journey } from "../../support/journey.ts";

journey(
  "threads without extensions share a worker, and keep their own folders, variables and processes",
  async ({ box }) => {
    box.config({ threads: { maxIdleRuntimes: 0 } });
    const sleeping = (name: number) => box.processes().filter(({ command }) => command === `sleep 900${name}`);
    const start = async (name: number) => {
      const cwd = join(box.home, `folder${name}`);
      mkdirSync(cwd);
      const command = `echo $PPID $PWD $TAU_PORT > seen; (setsid sleep 900${name} &); sleep 800`;
      const id = await box.tau("run", "--detach", "--cwd", cwd, bash(command));
      await expect.poll(() => sleeping(name)).toHaveLength(1);
      const [worker, folder, port] = readFileSync(join(cwd, "seen"), "utf8").trim().split(" ");
      expect(folder).toBe(cwd);
      return { id, worker: Number(worker), port };
    };
    const [first, second, third] = [await start(1), await start(2), await start(3)];
    expect([second.worker, third.worker]).toEqual([first.worker, first.worker]);
    expect(new Set([first.port, second.port, third.port]).size).toBe(3);

    // No runtime stays idle here, so the stopped thread also leaves the worker.
    await box.tau("stop", first.id);
    await expect.poll(() => sleeping(1)).toEqual([]);
    expect(await box.tau("run", "--thread", first.id, bash("echo $PPID"))).toBe(`The tool gave: ${first.worker}`);

    box.extension("crash", `export default (pi) => pi.on("tool_call", () => process.exit(7));`);
    expect((await box.attempt("run", "--thread", first.id, bash("true"))).stderr).toContain("ended with code 7");
    expect([await box.status(second.id), sleeping(2).length, sleeping(3).length]).toEqual(["running", 1, 1]);

    process.kill(first.worker, "SIGKILL");
    for (const { id } of [second, third]) await expect.poll(() => box.status(id)).toBe("interrupted");
    await expect.poll(() => box.processes("sleep")).toEqual([]);
    expect(await box.tau("run", "--thread", second.id, "Still there?")).toBe("You said: Still there?");
  },
);

journey("a live thread opens no pipe, and leaves the shared worker when an extension is added", async ({ box }) => {
  const id = await box.send("Hello");
  const worker = () => box.tau("run", "--thread", id, bash("echo $PPID"));
  const shared = await worker();

  // A wait on a pipe would take a file thread from all the worker's sessions.
  const path = join(box.home, "pipe");
  execFileSync("mkfifo", [path]);
  const calls = { read: {}, write: { content: "a" }, edit: { edits: [{ oldText: "a", newText: "b" }] } };
  for (const [tool, input] of Object.entries(calls)) {
    const prompt = `use ${tool} ${JSON.stringify({ path, ...input })}`;
    expect(await box.tau("run", "--thread", id, prompt)).toContain("is a pipe or a device");
  }
  const lines = { path: join(box.home, "lines"), offset: 2 };
  box.write(lines.path, "one\ntwo");
  expect(await box.tau("run", "--thread", id, `use read ${JSON.stringify(lines)}`)).toBe("The tool gave: two");

  box.extension("mark", `export default () => void (process.env.MARK = "marked");`);
  expect(await worker()).not.toBe(shared);
  expect(await box.tau("run", "--thread", id, bash("echo $MARK"))).toBe("The tool gave: marked");
});
