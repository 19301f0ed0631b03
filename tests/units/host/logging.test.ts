import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { inRoot } from "../../../.config/paths.ts";
import { openLog } from "../../../actors/system/log.ts";
import { logUnlessGone } from "../../../kits/preview/failures.ts";
import { logInPage } from "../../../machines/client/device/page-log.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { scratchFolder } from "../../support/scratch.ts";

const EMPTY_HANDLER = /(?:\.catch\(|\bfailed: )\s*(?:async )?\([\w: ]*\) => \{\s*\}|\bcatch (?:\(\w+\) )?\{\s*\}/;

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

test.each([
  "work().catch(() => {});",
  "work().catch(\n  (_error: unknown) => {},\n);",
  "pair(channel, { failed: () => {} });",
  "try { work(); } catch {}",
])("%j counts as an empty handler", (source) => expect(source).toMatch(EMPTY_HANDLER));

test("no source file drops an error in an empty handler", () => {
  const files = globSync("{actors,kits,machines,transports,ui}/**/*.{ts,tsx}", { cwd: inRoot(".") });
  expect(files).toContain("actors/system/log.ts");
  const dropping = files.filter((file) => EMPTY_HANDLER.test(readFileSync(inRoot(file), "utf8")));
  expect(dropping).toEqual([]);
});

test("ignoreRefusal ignores only the given error codes", () => {
  const ignore = Refusal.ignore("not-found");
  expect(ignore(new Refusal("not-found", "It has gone."))).toBeUndefined();
  expect(() => ignore(new Refusal("failed", "The disk is full."))).toThrow("The disk is full.");
  expect(() => ignore(new TypeError("A bug."))).toThrow("A bug.");
});

test("the log writes a repeated error once a minute, and each different error at once", () => {
  vi.useFakeTimers();
  const path = join(scratchFolder(), "host.log");
  const log = openLog(path);
  for (const error of ["full", "full", "locked", "full"]) log.error("Saving failed", { error });
  vi.advanceTimersByTime(60_000);
  log.error("Saving failed", { error: "full" });
  const lines = readFileSync(path, "utf8").trimEnd().split("\n");
  expect(lines.map((line) => JSON.parse(line).error)).toEqual(["full", "locked", "full"]);
});

test("the page logs a failure unless the host is disconnected", () => {
  const printed = vi.spyOn(console, "error").mockReturnValue();
  const bug = new TypeError("rows is not iterable");
  const away = [
    new Refusal("disconnected", "Gone."),
    new TypeError("Failed to fetch dynamically imported module: /a.js"),
  ];
  for (const error of [...away, bug]) logInPage("Drawing failed")(error);
  expect(printed.mock.calls).toEqual([[bug, "Drawing failed"]]);
});

test("Preview logs a failure once and without its call log, unless the page has closed", () => {
  const printed = vi.spyOn(console, "error").mockReturnValue();
  const failed = logUnlessGone("Typing failed");
  failed(new Error("keyboard.type: Target page, context or browser has been closed"));
  for (const text of ["one", "two"]) failed(new Error(`keyboard.type: Invalid parameters\nCall log:\n- ${text}`));
  expect(printed.mock.calls).toEqual([["Typing failed:", "keyboard.type: Invalid parameters"]]);
});
