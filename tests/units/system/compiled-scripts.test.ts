import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CompiledScripts } from "../../../actors/system/compiled-scripts.ts";
import { scratchFolder } from "../../support/scratch.ts";

function built() {
  const root = scratchFolder();
  const [entry, cache] = [join(root, "entry.cjs"), join(root, "compiled")];
  const write = (word: string) =>
    writeFileSync(entry, `exports.word = "${word}"; exports.say = () => require("./chunk.cjs").say();`);
  write("one");
  writeFileSync(
    join(root, "chunk.cjs"),
    'exports.say = () => require("node:path").basename(__filename) + " " + require("./entry.cjs").word; // The end.',
  );
  const start = (beforeSaving = () => {}) => {
    const scripts = new CompiledScripts(cache);
    const said = (scripts.load(entry) as { say(): string }).say();
    beforeSaving();
    scripts.save();
    return said;
  };
  return { cache, write, start, kept: () => readdirSync(cache) };
}

test("a later start runs from the cached code, and writes nothing", () => {
  const { cache, start, kept } = built();
  expect(start()).toBe("chunk.cjs one");
  expect(kept()).toHaveLength(2);
  expect(start(() => kept().forEach((name) => rmSync(join(cache, name))))).toBe("chunk.cjs one");
  expect(kept()).toEqual([]);
});

test("a different build of the same length does not use the old cached code, which is deleted", () => {
  const { write, start, kept } = built();
  start();
  write("two");
  expect(start()).toBe("chunk.cjs two");
  expect(kept()).toHaveLength(1);
  expect(start()).toBe("chunk.cjs two");
  expect(kept()).toHaveLength(2);
});

test("a damaged cache is replaced, and a cache folder that is not writable does not prevent a start", () => {
  const { cache, start, kept } = built();
  start();
  const file = join(cache, kept()[0]!);
  const damaged = readFileSync(file);
  damaged[damaged.length - 1]! ^= 1;
  writeFileSync(file, damaged);
  expect(start()).toBe("chunk.cjs one");
  expect(readFileSync(file).equals(damaged)).toBe(false);

  rmSync(cache, { recursive: true });
  writeFileSync(cache, "");
  expect(start()).toBe("chunk.cjs one");
});
