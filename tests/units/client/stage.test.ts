import { expect, test, vi } from "vitest";
import { StoredStages } from "../../../actors/client/stages.ts";
import { restoredFrom, stagesToForget } from "../../../machines/client/stage/stored.ts";
import { stageFilePath, tabIdOf, type TabTarget } from "../../../machines/client/stage/tabs.ts";
import type { ThreadRow } from "../../../machines/protocol/thread.ts";

const DAY = 86_400_000;
const file = (path: string): TabTarget => ({ kind: "file", path });
const row = (id: string, status = "idle") => ({ id, status, queued: 0 }) as ThreadRow;

function stagesOver(items: Map<string, string>, existing: string[] = []) {
  const storage = {
    keys: () => [...items.keys()],
    get: (key: string) => items.get(key) ?? null,
    set: (key: string, value: string | null) => (value === null ? items.delete(key) : items.set(key, value)),
    onChange: () => {},
  };
  const rowsOf = async (ids: string[]) => ids.filter((id) => existing.includes(id)).map((id) => row(id));
  return new StoredStages({ storage, rowsOf, inspect: () => {}, isOnScreen: () => false });
}

test.each([
  "src/a.ts",
  "./src//a.ts",
  "src/../src/a.ts",
  "/home/me/app/src/a.ts",
  "~/app/src/a.ts",
  "../app/src/./a.ts",
])("the path %s resolves to src/a.ts", (given) => {
  expect(stageFilePath(given, { cwd: "/home/me/app", project: "/home/me/app", home: "/home/me" })).toBe("src/a.ts");
});

test("a file outside the project keeps its full path, even in a folder whose name starts like the project's", () => {
  const from = { cwd: "/home/me/app2", project: "/home/me/app", home: "/home/me" };
  expect(["a.ts", "../../../../../etc/hosts"].map((given) => stageFilePath(given, from))).toEqual([
    "/home/me/app2/a.ts",
    "/etc/hosts",
  ]);
  expect(stageFilePath("C:\\app\\src\\a.ts", { cwd: "C:\\app", project: "C:\\app", home: "C:\\me" })).toBe("src/a.ts");
});

test("a kit's tab is the same whatever the order of its parameters", () => {
  const idOf = (params: object) => tabIdOf({ kind: "extension", tabKind: "x", params, title: "" });
  expect(idOf({ a: 1, b: { c: 2, d: 3 } })).toBe(idOf({ b: { d: 3, c: 2 }, a: 1 }));
});

test("an unreadable tab, or one for another project's file, is dropped without affecting the others", () => {
  const tabs = [file("a"), { kind: "hologram" }, file("/other/b"), file("c")].map((target) => ({
    target,
    preview: false,
  }));
  const restored = restoredFrom({
    tabs: [...tabs, null, 7],
    active: "file:/other/b",
    layout: "maximized",
    openedAt: 0,
  });
  expect([restored.tabs.map(({ id }) => id), restored.active, restored.layout]).toEqual([
    ["file:a", "file:c"],
    "file:c",
    "maximized",
  ]);
});

test("a stage is restored as it was left, without the threads that the host no longer has", async () => {
  const items = new Map<string, string>();
  const { actor } = stagesOver(items).of("t");
  const kit: TabTarget = { kind: "extension", tabKind: "x", params: { list: [1, null] }, title: "X" };
  for (const target of [kit, { kind: "thread", thread: "gone" }, { kind: "thread", thread: "there" }] as const)
    actor.send({ type: "open", target });
  actor.send({ type: "open", target: { kind: "file", path: "a", line: 3 }, preview: true });
  actor.send({ type: "activate", id: tabIdOf(kit) });
  actor.send({ type: "drawer", panel: "files" });
  actor.send({ type: "hide" });

  const restored = stagesOver(items, ["there"]).of("t").actor;
  await expect
    .poll(() => restored.getSnapshot().context.tabs)
    .toEqual(actor.getSnapshot().context.tabs.toSpliced(1, 1));
  expect(restored.getSnapshot()).toMatchObject({
    value: { layout: "hidden" },
    context: { active: tabIdOf(kit), drawer: "files" },
  });
});

test("a tab's listener is called when the tab closes, but not when the stage is hidden or left", async () => {
  const stages = stagesOver(new Map());
  const stage = stages.of("t");
  const closed = vi.fn<() => void>();
  stage.actor.send({ type: "open", target: file("a") });
  stage.handleOf("file:a").onClose(closed);
  stage.actor.send({ type: "hide" });
  for (let other = 0; other < 50; other++) stages.of(String(other));
  await Promise.resolve();
  expect(closed).not.toHaveBeenCalled();
  stages.of("t").handleOf("file:a").close();
  await Promise.resolve();
  expect(closed).toHaveBeenCalledOnce();
});

test("the stages of deleted threads, discarded drafts and threads idle for 30 days are removed", () => {
  const ages = { deleted: 0, draft: 90, goneDraft: 0, rested: 31, recent: 29, running: 90 };
  const stages = new Map(
    Object.entries(ages).map(([id, days]) => [id, { tabs: [], layout: "beside" as const, openedAt: -days * DAY }]),
  );
  const threads = [row("rested"), row("recent"), row("running", "running")];
  expect(stagesToForget(stages, { threads, isUnsent: (id) => id === "draft", now: 0 })).toEqual([
    "deleted",
    "goneDraft",
    "rested",
  ]);
});

test("beyond 200 stages, the least recently opened are removed from storage", async () => {
  const ids = Array.from({ length: 203 }, (_, age) => `t${age}`);
  const items = new Map(
    ids.map((id, age) => [
      `tau.stage.${id}`,
      JSON.stringify({ tabs: [], layout: "hidden", openedAt: Date.now() - age * 1000 }),
    ]),
  );
  await stagesOver(items, ids).prune(() => false);
  expect([...items.keys()]).toEqual(ids.slice(0, 200).map((id) => `tau.stage.${id}`));
});
