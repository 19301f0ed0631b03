import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { definitionsIn, parseDefinition } from "../../../kits/agents/definitions.ts";
import { modelNamed } from "../../../kits/agents/model-names.ts";
import { ceilingUnder, refusalOf } from "../../../kits/agents/tool-limits.ts";

const parse = (head: string) =>
  parseDefinition("/scout.md", Buffer.from(`\uFEFF---\n${head}\n---\nLook.`.replaceAll("\n", "\r\n")));

test.each([
  ["model: inherit\ncolor: blue", {}],
  ["tools: '*'", {}],
  ["tools: Read, Grep", { limit: { allowed: ["Read", "Grep"], denied: [] } }],
  ["tools:\n  - Read\n  - Bash(git log, -p)", { limit: { allowed: ["Read", "Bash(git log, -p)"], denied: [] } }],
  ["tools: []", { limit: { allowed: [], denied: [] } }],
  ["disallowedTools: Write Edit", { limit: { denied: ["Write", "Edit"] } }],
  ["permissionMode: plan\naccess: full", { access: "read-only" }],
  ["permissionMode: bypassPermissions", {}],
  ["isolation: worktree\nmaxTurns: 5", { worktree: true, ignored: ["maxTurns"] }],
  ["hooks:\n  PreToolUse: []", { access: "ask", ignored: ["hooks"] }],
  [
    'description: Use it when: asked\n<example>\nuser: "Look"\n</example>\ntools: Read',
    {
      description: 'Use it when: asked\n<example>\nuser: "Look"\n</example>',
      limit: { allowed: ["Read"], denied: [] },
    },
  ],
])("Claude Code's front matter is understood: %j", async (head, expected) => {
  expect(await parse(head)).toEqual({ name: "scout", path: "/scout.md", instructions: "Look.", ...expected });
});

test.each([
  ["tools: Read, Glob", "read", "read", true],
  ["tools: Read, Glob", "find", "search", true],
  ["tools: Read, Grep", "WebSearch", "search", false],
  ["tools: Read, Edit", "bash", "run", false],
  ["tools: Read, Edit", "apply_patch", "edit", true],
  ["tools: Read", "agent_spawn", "read", false],
  ["tools: Task", "agent_spawn", "read", true],
  ["tools: mcp__my-docs", "mcp__my_docs__search", "other", true],
  ["tools: mcp__docs__*", "mcp__docs2__search", "other", false],
  ["tools: mcp__docs", "codemode", "other", true],
  ["tools: Read", "codemode", "other", false],
  ["disallowedTools: Bash(rm *)", "shell", "run", false],
  ["tools: Bash, Write\ndisallowedTools: Write", "write", "write", false],
  ["tools: Read(docs/**), Grep", "read", "read", false],
  ["tools: agent_wait", "agent_wait", "read", true],
  ["tools: agent_wait", "agent_start", "other", false],
  ["tools: Task", "agent_start", "other", true],
] as const)("under %j, whether %s may run", async (head, name, action, runs) => {
  expect(refusalOf([(await parse(head)).limit!], { name, action }) === undefined).toBe(runs);
});

test.each([
  ["tools: Read, Grep, Glob", true, "read-only"],
  ["tools: Read, Edit", true, "full"],
  ["tools: Read, Edit", false, "ask"],
  ["tools: Bash(git diff:*)", true, "ask"],
  ["tools: Read, Bash (git diff:*)", true, "ask"],
  ["tools: Read, Bash(git diff:*", true, "ask"],
])("%j limits the access where the gate cannot enforce it (sees every call: %s)", async (head, sees, ceiling) => {
  expect(ceilingUnder([(await parse(head)).limit!], sees)).toBe(ceiling);
});

test("an alias means the newest model of its family, from the parent's provider if that has one", () => {
  const keys = [
    "router/anthropic/claude-sonnet-4.6",
    "anthropic/claude-3-7-sonnet-20250219",
    "anthropic/claude-sonnet-4-20250514",
    "anthropic/claude-sonnet-4-5-20250929",
    "anthropic/claude-sonnet-4-5",
    "local/opus-mt",
  ];
  expect(modelNamed("sonnet", keys, "anthropic/claude-haiku-4-5")).toBe("anthropic/claude-sonnet-4-5");
  expect(modelNamed("Sonnet[1m]", keys, "local/opus-mt")).toBe("router/anthropic/claude-sonnet-4.6");
  expect(modelNamed("claude-sonnet-4-20250514", keys)).toBe("anthropic/claude-sonnet-4-20250514");
  expect(modelNamed("opus", keys)).toBeUndefined();
});

test("a link that loops in an untrusted project's folder of definitions is not followed", async () => {
  const project = mkdtempSync(join(tmpdir(), "definitions-"));
  onTestFinished(() => rmSync(project, { recursive: true }));
  const team = join(project, ".claude/agents/team");
  mkdirSync(team, { recursive: true });
  writeFileSync(join(team, "scout.md"), "Look.");
  symlinkSync(".", join(team, "again"));
  const answers = { folders: { home: join(project, "home") }, environment: {}, "is-trusted": false };
  const { byName, problems } = await definitionsIn({ ask: async (_, type) => answers[type] }, project);
  expect([byName.size, problems]).toEqual([0, [`${team}/scout.md was ignored: the project is not trusted.`]]);
});

test("a project's broken definition hides the user's of the name that it gives itself", async () => {
  const project = mkdtempSync(join(tmpdir(), "tau-definitions-"));
  onTestFinished(() => rmSync(project, { recursive: true }));
  const files = {
    "home/.tau/agents/scout.md": "Look.",
    ".tau/agents/strict.md": "---\nname: scout\ntools: Read\nLook.",
  };
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(join(project, path, ".."), { recursive: true });
    writeFileSync(join(project, path), text);
  }
  const answers = { folders: { home: join(project, "home") }, environment: {}, "is-trusted": true };
  const { byName, unusable } = await definitionsIn({ ask: async (_, type) => answers[type] }, project);
  expect([byName.size, unusable.get("scout")]).toEqual([0, expect.stringContaining("strict.md was ignored")]);
});
