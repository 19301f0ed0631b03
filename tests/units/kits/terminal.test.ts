import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync, mkdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import headless from "@xterm/headless";
import { expect, onTestFinished, test } from "vitest";
import { withPiBridge } from "../../../actors/pi/bridge/terminal-environment.ts";
import { listProtocol, screenProtocol, type TerminalInfo } from "../../../kits/terminal/protocol.ts";
import { Screen } from "../../../kits/terminal/screen.ts";
import { Shell } from "../../../kits/terminal/shell.ts";
import { placed } from "../../../kits/terminal/thread-terminals.ts";
import { permits } from "../../../machines/protocol/actor.ts";

const CSI = "\u001B[";

function watchedScreen() {
  const printed: string[] = [];
  const told: string[] = [];
  const screen = new Screen({
    changed: (event) => event.type === "printed" && printed.push(event.text),
    answer: (text) => told.push(text),
    titled: () => {},
  });
  return { screen, printed, told, print: (text: string) => screen.print(text) };
}

async function linesAfter(text: string) {
  const terminal = new headless.Terminal({ cols: 80, rows: 24, allowProposedApi: true });
  await new Promise<void>((resolve) => terminal.write(text, resolve));
  const { active } = terminal.buffer;
  return Array.from({ length: active.length }, (_, row) => active.getLine(row)!.translateToString(true));
}

test("a read-only device can neither watch nor address a terminal", () => {
  const needs = [listProtocol, screenProtocol].flatMap(({ feed, messages }) => [feed, ...Object.values(messages)]);
  expect(needs.filter(({ access }) => permits("read", access))).toEqual([]);
});

test("a client that joins at any point of the output ends with the same screen", async () => {
  const output = `one\r\n${CSI}?1049h${CSI}2;4r${CSI}31ma\r\nb\r\nc\u001B]0;t\u001B\\\r\nd\r\ne`;
  const { screen, printed, print } = watchedScreen();
  const joined = [];
  for (const character of output) {
    await print(character);
    joined.push({ snapshot: screen.picture().text, missed: screen.picture().at });
  }
  const expected = await linesAfter(output);
  expect(expected.slice(1, 4)).toEqual(["c", "d", "e"]);
  for (const { snapshot, missed } of joined)
    expect(await linesAfter(snapshot + printed.slice(missed).join(""))).toEqual(expected);
});

test("a snapshot keeps a hidden cursor and the mouse's encoding, until a reset", async () => {
  const { screen, print } = watchedScreen();
  await print(`${CSI}?25l${CSI}?1000;1006h`);
  for (const mode of ["25l", "1000h", "1006h"]) expect(screen.picture().text).toContain(`${CSI}?${mode}`);
  await print("\u001Bc");
  expect(screen.picture().text).toBe("");
});

test("a program's terminal queries are answered even when no client is attached", async () => {
  const { screen, told, print } = watchedScreen();
  screen.colors = { foreground: "#ffffff", background: "#0e1014" };
  await print(`${"y\r\n".repeat(30)}${CSI}6n\u001B]11;?\u0007`);
  expect(told).toEqual([`${CSI}24;1R\u001B]11;rgb:0e0e/1010/1414\u001B\\`]);
});

test("a program that floods the terminal is paused until its output is read, and none is lost", async () => {
  const env = { HOME: tmpdir(), PATH: "/usr/bin:/bin" };
  const shell = new Shell({ cwd: tmpdir(), env, run: "seq 50000" }, { cols: 80, rows: 24 });
  onTestFinished(() => shell.hangUp());
  let output = "";
  while (!output.includes("\n50000\r\n")) {
    await sleep(20);
    const batch = (await shell.read())!;
    expect(batch.length).toBeLessThan(80_000);
    output += batch;
  }
  expect(output.split("\r\n").slice(1, -1).join()).toBe(Array.from({ length: 50_000 }, (_, line) => line + 1).join());
});

test("an escape sequence with a count too large for any screen is ignored", async () => {
  const { screen, print } = watchedScreen();
  await print(`a${CSI}2b${["b", "S", "T", "L", "M", "I", "Z"].map((final) => `${CSI}2000000000${final}`).join("")}z`);
  expect(screen.picture().text).toBe("aaaz");
});

test("a character keeps at most thirty combining marks, however they arrive", async () => {
  const { printed, print } = watchedScreen();
  for (const text of ["a", "\u0301".repeat(20), "\u0301".repeat(5000), "\u0301", "e\u0301"]) await print(text);
  expect(printed.join("")).toBe(`a${"\u0301".repeat(30)}e\u0301`);
});

test("a new pane opens beside the column, or below the pane, that was split", () => {
  let list: TerminalInfo[] = [];
  const add = (id: string, of?: string, side: "right" | "below" = "right") =>
    (list = placed(list, { id, cwd: "/", title: id }, of ? { of, side } : undefined));
  add("a");
  add("z");
  add("b", "a", "below");
  add("c", "a");
  add("d", "closed meanwhile");
  expect(list.map(({ tab, column, id }) => tab + column + id)).toEqual(["aaa", "aab", "acc", "zzz", "ddd"]);
});

test("`pi` gets the bridge exactly once however it is started, and subcommands and other programs do not get it", async () => {
  const root = mkdtempSync(join(tmpdir(), `tau "it's" `));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const bin = join(root, "pi-coding-agent/dist");
  mkdirSync(bin, { recursive: true });
  for (const name of ["cli.js", "other.js"])
    writeFileSync(join(bin, name), "console.log(process.argv.slice(2).join())");
  writeFileSync(join(bin, "pi"), `#!/bin/sh\nexec "$NODE" "$BIN/cli.js" "$@"`, { mode: 0o700 });
  const env = await withPiBridge({ HOME: root, PATH: bin, BIN: bin, NODE: process.execPath }, join(root, "lent"), root);
  const run = (command: string) => execFileSync("/bin/sh", ["-c", command], { env, encoding: "utf8" }).trim();

  const bridged = `--extension,${join(root, "lent/tau-session-bridge.ts")},a b`;
  for (const start of ["", "NODE_OPTIONS=", 'PATH="$BIN:$PATH";']) expect(run(`${start} pi "a b"`)).toBe(bridged);
  expect(run("pi install x")).toBe("install,x");
  expect(run('"$NODE" "$BIN/other.js" x')).toBe("x");
});
