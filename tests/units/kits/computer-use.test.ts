import { chmodSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { CuaDriver } from "../../../kits/computer-use/cua-driver.ts";
import { Frames } from "../../../kits/computer-use/frames.ts";
import { parseChord } from "../../../kits/computer-use/keys.ts";
import { whatIsMissing } from "../../../kits/computer-use/requirements.ts";
import { InputTranslator, runsForAction } from "../../../kits/computer-use/xdotool-commands.ts";
import { scratchFolder } from "../../support/scratch.ts";

test.each([
  ["Enter", "Return"],
  ["Control+S", "ctrl+U0073"],
  ["cmd + shift + ArrowUp", "super+shift+Up"],
  ["Control++", "ctrl+U002b"],
  ["A", "U0041"],
  [" ", "space"],
])("the key %j reaches xdotool as %s", (given, expected) => {
  expect(runsForAction({ type: "press", chord: parseChord(given) }, 1)).toEqual([{ args: ["key", expected] }]);
});

test.each(["", "exec", "--help", "Hyper+a", "Control+", "a b", "\0"])("%j is refused as a key", (given) => {
  expect(() => parseChord(given)).toThrow("is not a key");
});

test("a text's final line break is pressed after a pause", () => {
  expect(runsForAction({ type: "type", text: "a\nb\r\n" }, 1)).toEqual([
    { args: expect.arrayContaining(["type"]), input: "a\rb" },
    { args: ["sleep", "0.5", "key", "Return"] },
  ]);
});

test("the user's input keeps its order, shares runs, and puts no text on a command line", () => {
  const translator = new InputTranslator();
  const wheel = { type: "wheel", x: 1, y: 2, dx: 0, dy: 30 } as const;
  const runs = translator.runsFor([
    { type: "down", x: -4, y: 9.6, button: "right", clicks: 1, held: ["Shift"] },
    wheel,
    wheel,
    { type: "key", key: "p", held: [] },
    { type: "key", key: "exec", held: [] },
    { type: "text", text: "w\n茶" },
    { type: "key", key: "s", held: ["ControlOrMeta"] },
  ]);
  expect(runs.map(({ args, input }) => [args.join(" "), input])).toEqual([
    [
      "mousemove 0 10 keydown shift mousedown 3 keyup shift mousemove 1 2 mousemove 1 2 click --repeat 1 --delay 30 5",
      undefined,
    ],
    ["type --delay 12 --file -", "pw\r"],
    ["type --delay 120 --file -", "茶"],
    ["key ctrl+U0073", undefined],
  ]);
});

test("what is missing is named with its remedy", () => {
  const env = { PATH: scratchFolder() };
  for (const name of ["xdotool", "import"]) {
    writeFileSync(join(env.PATH, name), "");
    chmodSync(join(env.PATH, name), 0o755);
  }
  expect(whatIsMissing("linux", false, env)).toMatch(/needs xvfb and openbox.*sudo apt install xvfb openbox$/);
  expect(whatIsMissing("linux", true, env)).toContain("without DISPLAY");
  expect(whatIsMissing("linux", true, { ...env, DISPLAY: ":1234" })).toBeUndefined();
  expect(whatIsMissing("darwin", true, env)).toContain("needs cua-driver");
  expect(whatIsMissing("win32", false, env)).toContain("WSL 2");
});

test("the screen is captured once for the panels that ask together, and a frame is not sent twice", async () => {
  let [captures, content] = [0, "first"];
  const frames = new Frames(async () => {
    captures++;
    return { mime: "image/jpeg", bytes: Buffer.from(content), width: 1, height: 1 };
  });
  const [one, other] = await Promise.all([frames.after(undefined), frames.after(undefined)]);
  expect([other, captures]).toEqual([one, 1]);
  expect(await frames.after(one!.id)).toBeUndefined();
  content = "second";
  expect(String((await frames.after(one!.id))!.bytes)).toBe("second");
  expect(captures).toBe(3);
});

/** An MCP server that lists one window, captures a PNG's header, and refuses every other call by quoting it. */
const CUA_STAND_IN = `#!${process.execPath}
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const results = {
    initialize: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "a", version: "1" } },
    list_windows: { content: [], structuredContent: { windows: [{ window_id: 7, pid: 42, app_name: "Notes", title: "" }] } },
    get_desktop_state: { content: [{ type: "image", mimeType: "image/png", data: "iVBORw0KGgoAAAANSUhEUgAABQAAAANA" }] },
  };
  const quoted = { isError: true, content: [{ type: "text", text: JSON.stringify(params.arguments) }] };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, result: results[params.name ?? method] ?? quoted }));
});`;

test("the macOS driver speaks MCP, and passes a refusal on", async () => {
  const program = join(scratchFolder(), "cua-driver");
  writeFileSync(program, CUA_STAND_IN, { mode: 0o755 });
  const cleanUp = new AsyncDisposableStack();
  onTestFinished(() => cleanUp.disposeAsync());
  const driver = await CuaDriver.start(program, {}, cleanUp, () => {});
  const { signal } = new AbortController();
  expect(await driver.capture(signal)).toMatchObject({ mime: "image/png", width: 1280, height: 832 });
  await expect(driver.act({ type: "focus", window: 7 }, signal)).rejects.toThrow(
    'bring_to_front. {"pid":42,"window_id":7}',
  );
  await expect(driver.act({ type: "press", chord: parseChord("Meta+Backspace") }, signal)).rejects.toThrow(
    '"key":"delete","modifiers":["cmd"]',
  );
});
