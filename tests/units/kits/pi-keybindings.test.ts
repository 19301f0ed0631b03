import { lstatSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readKeys, writeKeys } from "../../../kits/keybindings/host.ts";
import { fromPi, toPi } from "../../../kits/keybindings/spelling.ts";
import { canonical } from "../../../machines/keys/chords.ts";
import { scratchFolder } from "../../support/scratch.ts";

function fileWith(text?: string) {
  const path = join(scratchFolder(), "keybindings.json");
  if (text !== undefined) writeFileSync(path, text);
  return path;
}

test.each([
  ["mod+shift+o", false, "ctrl+shift+o"],
  ["mod+shift+o", true, "super+shift+o"],
  ["ctrl+pageup", true, "ctrl+pageUp"],
  ["meta+plus", false, "super++"],
])("%s (Mac: %s) converts to Pi's %s and back", (chord, mac, key) => {
  expect([toPi(chord, mac), canonical(fromPi(key), mac)]).toEqual([key, chord]);
});

test("a write keeps the BOM, line endings, indentation, other entries and a symbolic link", async () => {
  const text = '\uFEFF{\r\n\t"$schema": "x",\r\n\t"odd": 1,\r\n\t"app.exit": []\r\n}\r\n';
  const [target, link] = [fileWith(text), fileWith()];
  symlinkSync(target, link);
  await writeKeys(link, "app.interrupt", ["f2", "f3"]);
  expect(readKeys(target).keys).toEqual({ $schema: ["x"], "app.exit": [], "app.interrupt": ["f2", "f3"] });
  await writeKeys(link, "app.interrupt", undefined);
  expect([readFileSync(target, "utf8"), lstatSync(link).isSymbolicLink()]).toEqual([text, true]);
});

test.each([undefined, " \n"])("a missing or blank file is created: %j", async (text) => {
  const path = fileWith(text);
  await writeKeys(path, "app.interrupt", []);
  expect(JSON.parse(readFileSync(path, "utf8"))).toEqual({ "app.interrupt": [] });
});

test.each(["[]", "null", '{ "a": "b", }'])("%s is reported and not overwritten", async (text) => {
  const path = fileWith(text);
  await expect(writeKeys(path, "app.interrupt", ["f2"])).rejects.toThrow(path);
  expect([readKeys(path).problem, readFileSync(path, "utf8")]).toEqual([expect.stringContaining(path), text]);
});
