import { copyFileSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { writeBackup } from "../../../actors/host/store/backup.ts";
import { ThreadDriver, PIXEL } from "../../support/agent-journey.ts";
import { journey } from "../../support/journey.ts";
import { hostPart, installKit, use } from "../../support/kits.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { filesHolding } from "../../support/scratch.ts";

const SECRET = "zqsecret";

async function finished(box: Sandbox, prompt: string) {
  const id = await box.send(prompt);
  await box.tau("run", "--thread", id, "Thanks");
  return id;
}

/** A lazy kit that has stored the secret, and whose observer runs `first` before it erases that. */
async function installKeeper(box: Sandbox, first = "") {
  const observer = `api.observers.of(async ({ type }) => {
    if (type !== "thread-deleted") return;
    ${first};
    await host.store.write("note", undefined);
  })`;
  const once = `...(await host.store.read("done", z.boolean()) ? [] :
    await host.store.write("note", ["zq", "secret"].join("")).then(() => host.store.write("done", true)).then(() => []))`;
  const files = { "host.ts": hostPart(`${once}, ${observer}`, 'import * as fs from "node:fs";') };
  await installKit(box, "keeper", files, { lazy: true, permissions: ["threads:read", "files"] });
}

journey(
  "no file contains the text of a permanently deleted thread, and another thread keeps its text",
  async ({ box }) => {
    box.extension("echo", 'export default (pi) => pi.on("input", ({ text }) => void console.error(text));');
    const other = await finished(box, use("bash", { command: "seq 5000 | sed s/$/innocent/" }));
    const thread = new ThreadDriver(box, "pi");
    await thread.start(use("bash", { command: `seq 5000 | sed s/$/${SECRET}/; exit 1` }));
    await thread.ended();
    const attachments = [
      await thread.upload("a.txt", "text/plain", Buffer.from(SECRET)),
      await thread.upload("a.png", "image/png", PIXEL),
    ];
    await thread.send(`Read this, ${SECRET}`, { attachments });
    await thread.ended();
    await box.tau("search", SECRET);
    await box.tau("quit");
    await expect.poll(() => box.processes()).toEqual([]);
    const store = join(box.state, "store.sqlite");
    writeBackup(store, Date.now());
    box.write(store, readFileSync(store).fill(0, 0, 100));
    await box.tau("delete", thread.id);
    const holders = filesHolding(box.root, SECRET).join("\n");
    for (const place of ["pi-bash", "attachments", "backups", "damaged", "search.sqlite", "host.log", "trash"])
      expect(holders).toContain(place);
    const session = join(box.state, "trash", `${thread.id}.jsonl`);
    const copy = readFileSync(session);

    await box.tau("trash", "purge", thread.id);
    // The host is given no chance to tidy up.
    await box.killAll();
    expect(filesHolding(box.root, SECRET)).toEqual([]);
    expect(readdirSync(join(box.state, "attachments"))).toEqual([]);
    const kept = filesHolding(box.root, "innocent").join("\n");
    for (const place of ["pi-bash", "backups", "damaged", "search.sqlite"]) expect(kept).toContain(place);

    box.write(join(box.agentDir, "sessions/copies/copy.jsonl"), copy);
    expect((await box.json<{ id: string }[]>("threads")).map(({ id }) => id)).toEqual([other]);
    expect(await box.json("search", "innocent")).not.toEqual([]);
  },
);

journey("a purge that a crash interrupts is finished at the next start, and a quit waits for it", async ({ box }) => {
  const [reached, go] = [join(box.root, "reached"), join(box.root, "go")];
  const wait = `fs.writeFileSync(${JSON.stringify(reached)}, "");
    while (!fs.existsSync(${JSON.stringify(go)})) await new Promise((resolve) => setTimeout(resolve, 20))`;
  await installKeeper(box, wait);
  const id = await finished(box, `Keep ${SECRET}`);
  await box.tau("delete", id);
  box.start(["trash", "purge", id]);
  await expect.poll(() => existsSync(reached)).toBe(true);
  await box.killAll();
  rmSync(reached);

  await box.tau("link");
  await expect.poll(() => existsSync(reached)).toBe(true);
  const quitting = box.start(["quit"]);
  await expect.poll(() => quitting.output.stderr).toContain("Waiting");
  box.write(go, "");
  await quitting.ended;
  expect(filesHolding(box.root, SECRET)).toEqual([]);
});

journey("a kit that is off is named in the dialog, and erases its copy once it is on again", async ({ box, visit }) => {
  await installKeeper(box);
  const id = await finished(box, "Hello");
  await box.tau("kit", "off", "test.keeper");
  await box.tau("delete", id);
  const tau = await visit();
  await tau.button("Trash").click();
  await tau.button("Delete permanently").click();
  await tau.says("when they are turned on: keeper.");
  await tau.button("Delete").click();
  await tau.says("was permanently deleted");
  await box.tau("quit");
  expect(filesHolding(box.state, SECRET)).toEqual(["store.sqlite"]);
  await box.tau("kit", "on", "test.keeper");
  await expect.poll(() => filesHolding(box.state, SECRET)).toEqual([]);
});

journey("deleting a sub-agent also erases its task, although its parent stays", async ({ box }) => {
  box.model.on(/^Delegate/, ({ results }, reply) =>
    results.length === 0 ? reply.call("agent_spawn", { name: "helper", task: SECRET }) : reply.say("Done"),
  );
  const parent = await box.send("Delegate");
  const rows = () => box.json<{ id: string; parent?: string; status: string }[]>("threads");
  await expect.poll(async () => (await box.transcript(parent)).join()).toContain("<report");
  await expect.poll(async () => (await rows()).map(({ status }) => status)).toEqual(["idle", "idle"]);
  const child = (await rows()).find((row) => row.parent)!.id;
  await box.tau("delete", child);
  await box.tau("trash", "purge", child);
  await box.tau("quit");
  expect(filesHolding(box.state, SECRET).filter((path) => path.startsWith("store"))).toEqual([]);
});

journey("a trash entry that cannot be deleted is logged, and stops no other housekeeping", async ({ box }) => {
  const [stuck, other] = [1, 2].map(() => box.session((session) => session.turns(1)).id) as [string, string];
  for (const id of [other, stuck]) await box.tau("delete", id);
  await box.tau("quit");
  const file = join(box.state, "trash", `${stuck}.jsonl`);
  copyFileSync(file, `${file}.part`);
  rmSync(file);
  box.write(join(file, "inside"), "");
  box.env.TAU_THREAD_TRASH_RETENTION_MS = "1";
  await expect.poll(() => box.json("trash", "list")).toMatchObject([{ id: stuck }]);
  await expect.poll(() => readdirSync(join(box.state, "trash"))).toEqual([`${stuck}.jsonl`]);
  expect(readFileSync(join(box.state, "host.log"), "utf8")).toContain(`Thread ${stuck} could not be purged`);
});
