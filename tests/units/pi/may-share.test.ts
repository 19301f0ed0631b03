import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { mayShare, type PiWork } from "../../../actors/pi/may-share.ts";
import { scratchFolder } from "../../support/scratch.ts";

function sharesWith(files: Record<string, string>, work: PiWork = {}) {
  const root = scratchFolder();
  for (const [path, text] of Object.entries({ journal: "", ...files })) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return mayShare(join(root, "agent"), { cwd: join(root, "project"), journal: join(root, "journal"), ...work });
}

test.runIf(process.platform === "linux")(
  "a thread with skills, bundled kits and Tau's own variables shares a worker",
  () => {
    const files = {
      "agent/settings.json": '\uFEFF{ "packages": [] }\r\n',
      "agent/auth.json": '{ "key": "secret!" }',
      "project/.pi/skills/tidy/SKILL.md": "",
    };
    expect(sharesWith(files, { piParts: [{ id: "plan" }], variables: { TAU_PORT: "4000" } })).toBe(true);
  },
);

test.each<[string, Record<string, string>, PiWork?]>([
  ["the user's extension", { "agent/extensions/one.ts": "" }],
  ["an extension named in the settings", { "agent/settings.json": '{ "extensions": ["one.ts"] }' }],
  ["a package", { "agent/settings.json": '{ "packages": ["npm:one"] }' }],
  ["settings that cannot be read", { "agent/settings.json": "{" }],
  ["the project's extension", { "project/.pi/extensions/one.ts": "" }],
  ["the project's settings", { "project/.pi/settings.json": "{}" }],
  ["a key from a command", { "agent/auth.json": '{ "key": "!pass show key" }' }],
  ["a very long session", { journal: " ".repeat(2 ** 24 + 1) }],
  ["an installed kit's Pi part", {}, { piParts: [{ id: "own", script: "pi.js" }] }],
  ["a folder's variable", {}, { variables: { AWS_PROFILE: "work" } }],
])("a thread with %s gets a whole process", (_, files, work) => {
  expect(sharesWith(files, work)).toBe(false);
});
