// macOS hides the environment of its own shells, and with it Tau's tag. `env -i` does the same here.
import { chmodSync, existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { unlessGone } from "../../../actors/system/folders.ts";
import { bash, journey } from "../../support/journey.ts";

journey(
  "shells that hide their environment end after a worker's crash, a host's crash and a crash of all of Tau",
  async ({ box }) => {
    const shell = join(box.root, "hidden-sh");
    box.write(shell, '#!/bin/sh\nexec env -i /bin/sh "$@"\n');
    chmodSync(shell, 0o755);
    box.piSettings({ shellPath: shell });
    box.write(join(box.project, "Procfile"), `web: exec ${shell} -c 'sleep 702 & exit'\n`);
    /** `box.processes` goes by the environment too, and so misses these. */
    const hidden = (command = "") =>
      readdirSync("/proc")
        .filter((pid) => /^\d+$/.test(pid))
        .filter((pid) => {
          const read = (name: string) => readFileSync(`/proc/${pid}/${name}`, "utf8").replaceAll("\0", " ");
          try {
            const isHere = readlinkSync(`/proc/${pid}/cwd`) === box.project;
            return isHere && !read("environ").includes("HOME=") && read("cmdline").startsWith(command);
          } catch {
            return false;
          }
        });
    onTestFinished(() => hidden().forEach((pid) => unlessGone(() => process.kill(Number(pid), "SIGKILL"))));
    const runCommand = async () => {
      await box.send(bash("sleep 701; echo >next"));
      await expect.poll(() => hidden("sleep 701")).toHaveLength(1);
    };
    const kill = (command: string) =>
      box.processes(command).forEach(({ pid }) => unlessGone(() => process.kill(pid, "SIGKILL")));

    await runCommand();
    kill("pi-worker");
    await expect.poll(() => hidden()).toEqual([]);

    // The server's only process is an orphan that nothing but its group ties to Tau.
    const starting = box.start(["script", "start", "web"]);
    await expect.poll(() => hidden("sleep 702")).toHaveLength(1);
    starting.child.kill();
    process.kill((await box.json<{ pid: number }>("status")).pid, "SIGKILL");
    await expect.poll(() => hidden()).toEqual([]);

    await runCommand();
    await box.killAll();
    expect(hidden()).toHaveLength(2);
    await box.tau("threads");
    await expect.poll(() => hidden()).toEqual([]);
    expect(existsSync(join(box.project, "next"))).toBe(false);
  },
);
