import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { linkSkills, temporaryFolderIn } from "../../../kits/acp/gemini-home.ts";
import { mcpServersIn } from "../../../kits/acp/gemini-mcp.ts";
import { scratchFolder } from "../../support/scratch.ts";

function folderWith(files: Record<string, string | object>): string {
  const folder = realpathSync(scratchFolder());
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
  }
  return folder;
}

test("the user's skills are linked one by one, and follow their changes", () => {
  const users = folderWith({
    "config/skills/a/SKILL.md": "first",
    "skills/a/SKILL.md": "second",
    "skills/b/SKILL.md": "b",
    "skills/.DS_Store": "",
  });
  const own = folderWith({ "config/skills/its-own/SKILL.md": "own" });
  const skills = () =>
    readdirSync(join(own, "config/skills")).map((name) =>
      readFileSync(join(own, "config/skills", name, "SKILL.md"), "utf8"),
    );
  linkSkills(users, own);
  expect(skills()).toEqual(["first", "b", "own"]);
  for (const gone of ["config", "skills/b"]) rmSync(join(users, gone), { recursive: true });
  linkSkills(users, own);
  expect(skills()).toEqual(["second", "own"]);
});

test("the temporary folders of ended workers are removed, and those of running workers are kept", () => {
  const parent = folderWith({ [`${spawnSync("true").pid}/left`]: "", [`${process.ppid}/used`]: "" });
  temporaryFolderIn(parent);
  expect(new Set(readdirSync(parent))).toEqual(new Set([process.pid, process.ppid].map(String)));
});

test("MCP servers are read from files as people save them", () => {
  const home = folderWith({
    "config/mcp_config.json": {
      mcpServers: { docs: { serverUrl: "https://a.invalid/mcp", headers: { Key: "${KEY}" } } },
    },
    "antigravity/mcp_config.json": "",
    "settings.json": `\uFEFF// Mine\r\n{"mcpServers": {\r\n\r\n
      "docs": {"command": "shadowed"}, /* old */
      "local": {"command": "run", "args": ["$KEY", 80, "$UNSET", "\${UNSET:-else}"], "env": {"DEBUG": true},},
      "events": {"url": "https://b.invalid/sse"},
    }}`,
  });
  expect(mcpServersIn(home, { KEY: "k" })).toEqual([
    { type: "http", name: "docs", url: "https://a.invalid/mcp", headers: [{ name: "Key", value: "k" }] },
    { name: "local", command: "run", args: ["k", "80", "$UNSET", "else"], env: [{ name: "DEBUG", value: "true" }] },
    { type: "sse", name: "events", url: "https://b.invalid/sse", headers: [] },
  ]);
});

test("an MCP server that is disabled, or has disabled tools, is not passed to the agent", () => {
  const on = { command: "run" };
  const mcpServers = {
    on,
    excluded: on,
    Switched: on,
    unlisted: on,
    disabled: { ...on, disabled: true },
    narrowed: { ...on, excludeTools: ["delete"] },
  };
  const allowed = Object.keys(mcpServers).filter((name) => name !== "unlisted");
  const home = folderWith({
    "settings.json": { mcpServers, mcp: { allowed, excluded: ["excluded"] } },
    "mcp-server-enablement.json": { switched: { enabled: false } },
  });
  expect(mcpServersIn(home, {}).map(({ name }) => name)).toEqual(["on"]);
});

test("an MCP server starts in its configured folder, whatever that folder's name is", () => {
  const cwd = join(folderWith({ "it's a; b/file": "" }), "it's a; b");
  const [server] = mcpServersIn(folderWith({ "settings.json": { mcpServers: { here: { command: "pwd", cwd } } } }), {});
  const { command, args } = server as { command: string; args: string[] };
  expect(execFileSync(command, args, { encoding: "utf8" })).toBe(`${cwd}\n`);
});

test.each([
  ['{\n"mcpServers" {}}', /settings\.json cannot be read: ColonExpected on line 2/],
  ['{"mcpServers": {"a": {"args": "-y"}}}', /settings\.json cannot be read: mcpServers\.a\.args must be a list/],
  ["{}".padEnd(1024 ** 2 + 1), /settings\.json cannot be read: it must be a file of at most 1 MB/],
])("a broken file is reported with the cause: %#", (text, reason) => {
  expect(() => mcpServersIn(folderWith({ "settings.json": text }), {})).toThrow(reason);
});
