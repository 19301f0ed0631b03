import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ClaudeSetup } from "../../../kits/mcp/claude-setup.ts";
import { summaryOf, withoutSecrets } from "../../../kits/mcp/secrets.ts";
import { serverFrom } from "../../../kits/mcp/server-form.ts";

const ENV = { DOCS: "s3cret-word", PATH: "/bin" };

test.each([
  [{ command: "npx", args: ["-y", "@acme/server", "--key", "s3cret-word"] }, "npx @acme/server"],
  [{ command: "/opt/db", args: ["postgres://me:s3cret-word@db.invalid/x"] }, "db"],
  [{ command: "npx", args: ["s3cret-word"] }, "npx"],
  [{ command: "serve --token=s3cret-word" }, "serve"],
  [{ command: "serve --token ab/s3cret-word" }, "serve"],
  [{ command: "https://docs.invalid/s/s3cret-word/mcp" }, "https://docs.invalid"],
  [{ command: "postgres://me:s3cret-word@db.invalid" }, ""],
  [{ command: "bun", args: ["https://me:s3cret-word@docs.invalid/tides.ts"] }, "bun"],
  [{ command: "node", args: ["/srv/tides.js"], env: { ANY: "${DOCS}" } }, "node tides.js"],
  [{ url: "https://me:pw@docs.invalid/s/s3cret-word/mcp?x=1" }, "https://docs.invalid"],
  [{ url: "https://docs.invalid", headers: { Authorization: "Bearer s3cret-word" } }, "https://docs.invalid"],
  [{ url: "https://docs.invalid", bearer_token_env_var: "DOCS" }, "https://docs.invalid"],
])("neither the summary of %j nor its error has the secret", (config, summary) => {
  expect(summaryOf(config)).toBe(summary);
  expect(withoutSecrets("It refused s3cret-word.", [config], ENV)).toBe("It refused •••.");
});

test("an error still names the program that is missing", () => {
  expect(withoutSecrets("spawn /opt/tides ENOENT", [{ command: "/opt/tides" }], ENV)).toBe("spawn /opt/tides ENOENT");
});

test("a command line is split as it was pasted, and an address takes headers", () => {
  expect(serverFrom(String.raw`A=1 "C:\My Tools\x.exe" --dir='a b' \ last`, '\r\nexport B="two"\r\n')).toEqual({
    command: String.raw`C:\My Tools\x.exe`,
    args: ["--dir=a b", "last"],
    env: { A: "1", B: "two" },
  });
  expect(serverFrom("https://docs.invalid/mcp", "Authorization: Bearer a=b")).toEqual({
    url: "https://docs.invalid/mcp",
    headers: { Authorization: "Bearer a=b" },
  });
  expect(() => serverFrom("serve 'open", "")).toThrow("not closed");
  expect(() => serverFrom("serve", "A=1\nsecret")).toThrow("Line 2 is not");
});

test("Claude Code is not started while its state file is broken, since it would replace the file", async () => {
  const home = mkdtempSync(join(tmpdir(), "mcp-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  writeFileSync(join(home, ".claude.json"), '{ "mcpServers": oops');
  writeFileSync(join(home, ".mcp.json"), '{ "mcpServers": { "docs": { "command": "docs" } } }');
  const program = { label: "Claude Code", executable: join(home, "missing"), args: [], env: {} };
  const signal = new AbortController().signal;
  const setup = new ClaudeSetup({ ...program, home, project: home, cwd: home, trusted: true, signal });
  const [entry] = (await setup.list()).entries;
  await expect(setup.switch(entry, false)).rejects.toThrow(".claude.json cannot be read");
  await expect(setup.signIn(entry, () => {})).rejects.toThrow(".claude.json cannot be read");
});
