// Nothing that Tau deletes or overwrites is lost, and no job acts where it should not: in the built product.
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import * as z from "zod/mini";
import { inRoot } from "../../../.config/paths.ts";
import type { Race } from "../../../kits/race/protocol.ts";
import type { CopyRow } from "../../../kits/recovery/protocol.ts";
import { command } from "../../../machines/protocol/actor.ts";
import { audit, STILL } from "../../support/audit.ts";
import { bash, journey } from "../../support/journey.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { peerWith } from "../access/devices.ts";
import { BASHRC, enter, openTerminal, prints } from "../terminal/shell.ts";

const read = (...path: string[]) => (existsSync(join(...path)) ? readFileSync(join(...path), "utf8") : undefined);
const waitFor = (file: string) => `while [ ! -e ${file} ]; do sleep 0.05; done`;

function repository(box: Sandbox, files: Record<string, string> = {}) {
  box.write(join(box.home, ".gitconfig"), "[user]\nname=Test\nemail=test@example.invalid\n");
  box.git("init", "-qb", "main");
  const all = { notes: "1\n2\n3\n4\n5\n6\n7\n8\n9\n", ".gitignore": ".env\nnode_modules/\n", ...files };
  for (const [name, text] of Object.entries(all)) box.write(join(box.project, name), text);
  box.git("add", "-A");
  box.git("commit", "-qm", "First");
}

async function finished(box: Sandbox, ...args: string[]) {
  await box.tau("run", ...args);
  return (await box.json<{ id: string; cwd: string }[]>("threads"))[0]!;
}

journey(
  "a removed worktree's .env and a rewound file can be restored from the page and the CLI",
  async ({ box, visit }) => {
    repository(box);
    const { id, cwd } = await finished(box, "--worktree", bash("mkdir node_modules; touch node_modules/x"));
    box.write(join(cwd, ".env"), "KEY=typed by hand\n");
    const tau = await visit(id, STILL);
    await tau.palette("Restore deleted");
    await tau.says("Nothing to restore");
    await audit(tau, "Recovery with no copy");
    await tau.press("Escape");
    await tau.button(/^Branch: /).click();
    await tau.page.getByText("Remove this worktree…").click();
    await tau.page.getByRole("list", { name: "Ignored files" }).getByText(".env").waitFor();
    await tau.page.getByRole("list", { name: "Build output" }).getByText("node_modules/").waitFor();
    await audit(tau, "remove a worktree");
    await tau.button("Remove").click();
    await tau.says("was removed");
    expect(existsSync(cwd)).toBe(false);

    await box.tau("run", "--thread", id, bash("echo agent | tee made notes"));
    await box.tau("rewind", id, "--yes");
    box.write(join(box.project, "notes"), "mine since\n");
    const [rewound, removed] = (await box.json<CopyRow[]>("restore")) as [CopyRow, CopyRow];
    expect([rewound.title, removed.files]).toEqual(["Rewound 1 turn", 1]);
    expect(await box.tau("restore", rewound.id)).toMatch(/Restore: made\n {2}Leave: notes \(It has been edited since/);
    expect(read(box.project, "made")).toBeUndefined();
    for (const wrong of [["nothing"], [rewound.id, "typo", "--yes"]])
      expect((await box.attempt("restore", ...wrong)).code).toBe(2);
    await box.tau("restore", removed.id, "--to", "../rescued", "--yes");
    expect(read(box.home, "rescued/.env")).toBe("KEY=typed by hand\n");

    await tau.palette("Restore deleted");
    const restore = (title: RegExp) => tau.page.getByRole("group", { name: title }).getByRole("button").click();
    await tau.says("Rewound 1 turn");
    await audit(tau, "Recovery");
    await restore(/^Rewound/);
    await tau.says("It has been edited since");
    await audit(tau, "the files of a saved copy");
    await tau.button("Restore 1 file").click();
    await tau.says("Restored 1 file in project.");
    expect([read(box.project, "made"), read(box.project, "notes")]).toEqual(["agent\n", "mine since\n"]);
    await tau.page.getByPlaceholder("Search by file name").fill(".ENV");
    await expect.poll(() => tau.page.getByRole("group", { name: /^Rewound/ }).count()).toBe(0);
    await restore(/^Removed the worktree/);
    await tau.button("Restore 1 file").click();
    await tau.says("Restored 1 file in the worktree");
    expect(read(cwd, ".env")).toBe("KEY=typed by hand\n");
  },
);

journey("a removed kit's files can be restored", async ({ box }) => {
  await box.tau("kit", "new", join(box.root, "counter"));
  await box.tau("kit", "install", "--yes", join(box.root, "counter"));
  const edited = join(box.home, ".tau/kits/local.counter/notes.md");
  box.write(edited, "Mine");
  await box.tau("kit", "remove", "local.counter");
  expect(read(edited)).toBeUndefined();
  await box.tau("restore", (await box.json<CopyRow[]>("restore"))[0]!.id, "--yes");
  expect(read(edited)).toBe("Mine");
});

journey(
  "a rewind marks changes as certain or inferred and spares a file saved in the terminal, and its undo can keep a file",
  async ({ box, visit }) => {
    repository(box);
    box.env.SHELL = "/bin/bash";
    box.write(join(box.home, ".bashrc"), BASHRC);
    box.write(join(box.home, ".profile"), `${read(box.home, ".profile")}. ~/.bashrc\n`);
    const go = join(box.home, "go");
    const calls = [
      ["write", { path: "written", content: "agent\n" }],
      ["bash", { command: `sed -i s/1/agent/ notes; (sleep 1; echo late > background) >/dev/null 2>&1 &` }],
      ["bash", { command: `${waitFor("background")}; touch ../ready; ${waitFor(go)}` }],
    ] as const;
    box.model.on("Work", ({ results: { length } }, reply) =>
      length < calls.length ? reply.call(calls[length]![0], calls[length]![1]) : reply.say("Done."),
    );
    const id = await box.send("Work");
    await expect.poll(() => existsSync(join(box.home, "ready"))).toBe(true);
    const tau = await visit(id, STILL);
    await openTerminal(tau);
    await enter(tau, "sleep 2; echo mine > thesis; echo saved $((1 + 1))");
    await prints(tau, "saved 2");
    box.write(go, "");
    await tau.shows("Done.");
    await tau.settled();

    await tau.threadMenu("Rewind the last turn");
    const rows = tau.page.getByRole("list", { name: "Files to revert" }).getByRole("listitem");
    await rows.first().waitFor();
    expect((await rows.allInnerTexts()).map((text) => text.replace("\n", ": "))).toEqual([
      "thesis: Keep as it is. It changed while you were using Tau's terminal.",
      "background: Delete. The agent probably changed it, with a command.",
      "notes: Revert. The agent probably changed it, with a command.",
      "written: Delete. The agent edited it.",
    ]);
    await audit(tau, "a rewind with files of each kind");
    await tau.button("Rewind").click();
    await tau.says("Rewound 1 turn and 3 files.");
    expect(box.git("status", "--porcelain")).toBe("?? thesis\n");

    box.write(join(box.project, "written"), "mine\n");
    await tau.button("Undo").click();
    await tau.says("1 file cannot be restored");
    await audit(tau, "an undo in conflict");
    await tau.page.getByRole("switch", { name: "Restore written" }).click();
    await tau.button("Undo the rewind").click();
    await tau.says("The rewind was undone.");
    expect(["written", "background"].map((name) => read(box.project, name))).toEqual(["mine\n", "late\n"]);
  },
);

journey("a file that a background process writes between commands is attributed to the turn", async ({ box }) => {
  repository(box);
  box.model.on("Work", async ({ results }, reply) => {
    if (results.length === 0)
      return reply.call("bash", { command: "(sleep 2; echo late > background) >/dev/null 2>&1 &" });
    await expect.poll(() => read(box.project, "background")).toBe("late\n");
    return reply.say("Done.");
  });
  const { id } = await finished(box, "Work");
  expect((await box.json<{ files: object[] }>("rewind", id)).files).toEqual([
    { path: "background", effect: "remove", basis: "inferred" },
  ]);
});

journey("a hook's refusal is reported with its colours and its first lines", async ({ box, visit }) => {
  repository(box);
  const hook = join(box.project, ".git/hooks/pre-commit");
  box.write(
    hook,
    `#!/bin/sh\nprintf '\\033[31mnotes:1: no debugger\\033[0m\\n'; seq -f 'checked file %g' 5000; exit 1\n`,
  );
  chmodSync(hook, 0o755);
  const tau = await visit((await finished(box, bash("echo debugger > notes"))).id, STILL);
  await tau
    .button(/^Commit/)
    .first()
    .click();
  await tau.says("The repository's pre-commit hook failed.");
  await tau.page.locator(".ansi-red", { hasText: "notes:1: no debugger" }).waitFor();
  await audit(tau, "a hook's failure");
  expect(box.git("status", "--porcelain")).toBe(" M notes\n");
});

journey("Keep leaves out files that only a race's check wrote, even after a further prompt", async ({ box }) => {
  repository(box);
  const models = ["--model", "scripted/first", "--model", "scripted/second"];
  await box.tau("race", ...models, "--check", "date +%N > report; echo checked >> notes", bash("echo 1 > work"));
  const race = async () => (await box.json<Race[]>("race", "list"))[0]!;
  const { id, entrants } = await race();
  await box.tau("run", "--thread", entrants[0]!.thread, bash("echo 2 > more"));
  await expect.poll(async () => (await race()).entrants[0]).toMatchObject({ stage: "judged", changes: { files: 2 } });
  await box.tau("race", "keep", id, "1");
  expect(box.git("status", "--porcelain")).toBe("?? more\n?? work\n");
  await box.tau("race", "keep", id, "2");
  expect(box.git("status", "--porcelain")).toBe("?? work\n");
  expect((await race()).entrants.map(({ kept }) => kept)).toEqual([undefined, true]);

  for (const { thread } of entrants) {
    await box.tau("delete", thread);
    await box.tau("trash", "purge", thread);
  }
  expect([await box.json("race", "list"), box.git("for-each-ref", "refs/tau")]).toEqual([[], ""]);
});

journey("`tau quit` waits for a Keep that has begun", async ({ box }) => {
  repository(box, { ".gitattributes": "notes filter=slow\n" });
  await box.tau(
    "race",
    "--model",
    "scripted/first",
    "--model",
    "scripted/second",
    bash("sed -i s/1/agent/ notes; touch made"),
  );
  const [{ id }] = (await box.json<Race[]>("race", "list")) as [Race];
  const [reached, go] = [join(box.home, "reached"), join(box.home, "go")];
  box.git("config", "--global", "filter.slow.smudge", `sh -c 'touch ${reached}; ${waitFor(go)}; cat'`);
  const keep = box.attempt("race", "keep", id, "1");
  await expect.poll(() => existsSync(reached)).toBe(true);
  const quit = box.start(["quit"]);
  await expect.poll(() => quit.output.stderr).toContain("Waiting for Tau to finish changing files");
  box.write(go, "");
  await Promise.all([quit.ended, keep]);
  expect(box.git("status", "--porcelain")).toBe(" M notes\n?? made\n");
  expect(await box.json("status").catch(() => ({ running: false }))).toMatchObject({ running: false });
});

journey("a host on another state folder does not trash a thread that the first is running", async ({ box }) => {
  const go = join(box.home, "go");
  const id = await box.send(bash(`touch begun; ${waitFor(go)}`));
  await expect.poll(() => existsSync(join(box.project, "begun"))).toBe(true);
  const other = (...args: string[]) => box.start(args, { env: { TAU_USER_DATA: join(box.root, "other") } }).ended;
  expect(await other("delete", id)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`state folder is ${box.state}`),
  });
  box.write(go, "");
  await expect.poll(() => box.status(id)).toBe("idle");
  expect((await other("delete", id)).code).toBe(0);
});

journey(
  "the manual's example job runs in an installed kit, acts once, and its files can be restored",
  async ({ box }) => {
    const example = /## Changing files.*?```ts\n(.*?)```/s.exec(read(inRoot("docs/kits.md"))!)![1];
    const folder = join(box.root, "stamp");
    const manifest = { id: "local.stamp", name: "Stamp", description: "Writes a version.", host: "host.ts" };
    box.write(join(folder, "tau-extension.json"), { ...manifest, permissions: ["files"] });
    box.write(
      join(folder, "host.ts"),
      `import { writeFile } from "node:fs/promises";
    import { join } from "node:path";
    import { command } from "tau/kit";
    import { GitContext } from "tau/kit/git";
    import { actors, type HostPart, jobKinds, serve } from "tau/kit/host";
    import * as z from "zod/mini";
    const stamp = { protocol: { messages: { write: command("write", { root: z.string(), text: z.string() }) } } };
    ${example}`,
    );
    await box.tau("kit", "install", "--yes", folder);
    box.write(join(box.project, "VERSION"), "1");
    const messages = { write: command("write", { root: z.string(), text: z.string() }) };
    const stamp = { path: "kit/local.stamp", protocol: { messages } };
    for (const text of ["2", "3"]) await peerWith(box).ask(stamp, "write", { root: box.project, text }, "the same id");
    expect(read(box.project, "VERSION")).toBe("2");
    await box.tau("restore", (await box.json<CopyRow[]>("restore"))[0]!.id, "--yes");
    expect(read(box.project, "VERSION")).toBe("1");
  },
);
