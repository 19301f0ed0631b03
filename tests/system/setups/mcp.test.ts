import { appendFileSync, chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { type Agent, claudeCode, codex, gemini, GEMINI_SETTINGS, openCode, pi } from "../../support/agents.ts";
import { audit, STILL } from "../../support/audit.ts";
import { journey } from "../../support/journey.ts";
import { BROKEN_SERVER, oauthServer, WORKING_SERVER } from "../../support/mcp-servers.ts";
import type { Sandbox } from "../../support/sandbox.ts";

const SECRETS = ["in-a-variable", "in-an-argument"];

type Servers = Record<string, object>;
interface Files {
  agent: Agent;
  user: string;
  project: string;
  skills: string;
  /** Something of the user's that Tau does not know. */
  kept: string;
  write: (box: Sandbox, file: string, servers: Servers) => void;
}

const asJson: Files["write"] = (box, file, mcpServers) => box.write(file, { harbour: 1, mcpServers });
const tomlOf = (value: object): string => JSON.stringify(value).replaceAll('":', '"=');
const FILES: Files[] = [
  {
    agent: pi,
    user: ".pi/agent/mcp.json",
    project: ".pi/mcp.json",
    skills: ".agents/skills",
    kept: '"harbour"',
    write: asJson,
  },
  {
    agent: claudeCode,
    user: ".claude.json",
    project: ".mcp.json",
    skills: ".claude/skills",
    kept: '"harbour"',
    write: asJson,
  },
  {
    agent: gemini,
    user: ".gemini/settings.json",
    project: ".gemini/settings.json",
    skills: ".agents/skills",
    kept: "// My servers",
    write: (box, file, mcpServers) =>
      box.write(file, `// My servers\n${JSON.stringify({ ...GEMINI_SETTINGS, mcpServers })}`),
  },
  {
    agent: openCode,
    user: ".config/opencode/opencode.jsonc",
    project: "opencode.json",
    skills: ".agents/skills",
    kept: "// My servers",
    write(box, file, servers) {
      const entryOf = ({ url, command, args, env }: any) =>
        url ? { type: "remote", url } : { type: "local", command: [command, ...args], environment: env };
      const mcp = Object.fromEntries(Object.entries(servers).map(([name, entry]) => [name, entryOf(entry)]));
      box.write(file, `{ // My servers\n"mcp": ${JSON.stringify(mcp)} }`);
    },
  },
  {
    agent: codex,
    user: ".codex/config.toml",
    project: ".codex/config.toml",
    skills: ".agents/skills",
    kept: "# My servers",
    write(box, file, servers) {
      if (!existsSync(file)) box.write(file, "");
      else appendFileSync(file, `# My servers\n[projects."${box.project}"]\ntrust_level = "trusted"\n`);
      for (const [name, entry] of Object.entries(servers)) {
        const fields = Object.entries(entry).map(([key, value]) => `${key} = ${tomlOf(value)}\n`);
        appendFileSync(file, `[mcp_servers.${name}]\n${fields.join("")}`);
      }
    },
  },
];

for (const { agent, user, project, skills, kept, write } of FILES) {
  journey(
    `${agent.label}'s servers and skills are checked and changed from the page`,
    { timeout: 300_000 },
    async ({ box, visit }) => {
      agent.setUp(box);
      box.config({ "threads.defaultRuntime": agent.id });
      // Pi and OpenCode would open the sign-in page in this machine's browser.
      for (const opener of ["xdg-open", "open"]) {
        box.write(join(box.root, "bin", opener), "#!/bin/sh\n");
        chmodSync(join(box.root, "bin", opener), 0o755);
      }
      appendFileSync(join(box.home, ".profile"), `PATH="${box.root}/bin:$PATH"\nexport BROWSER=true\n`);
      const web = await oauthServer();
      onTestFinished(web.close);
      const [working, broken, started] = ["working.cjs", "broken.cjs", "started"].map((name) => join(box.root, name));
      box.write(working!, WORKING_SERVER);
      box.write(broken!, BROKEN_SERVER);
      write(box, join(box.home, user), {
        tides: { command: "node", args: [working] },
        harbour: { command: "node", args: [broken, `--key=${SECRETS[1]}`], env: { HARBOUR_TOKEN: SECRETS[0] } },
        web: { url: web.url, ...(agent === claudeCode && { type: "http" }) },
      });
      write(box, join(box.project, project), { cloned: { command: "node", args: [working, started] } });
      box.write(join(box.home, skills, "knots/SKILL.md"), "---\nname: knots\ndescription: Ties knots\n---\nTie.");

      const doctor = (await box.attempt("doctor")).stdout;
      expect(doctor).toMatch(new RegExp(`fault +${agent.label}'s MCP servers: harbour does not start`));
      expect(doctor).toContain(agent === gemini ? "/mcp auth web" : "web needs a sign-in");

      const tau = await visit(undefined, STILL);
      const { page } = tau;
      page.setDefaultTimeout(60_000);
      const row = (name: string) => page.getByRole("group", { name, exact: true });
      const shows = (name: string, text: string) => row(name).getByText(text).first().waitFor();
      await tau.composer.fill("/mcp ");
      await tau.composer.press("Enter");
      await shows("tides", [gemini, openCode].includes(agent) ? "Connected" : "Connected, with 2 tools");
      await shows("harbour", "Failed");
      await shows("cloned", "the project is not trusted");
      await shows("knots", "Ties knots");
      await audit(tau, "the page");
      expect(existsSync(started!)).toBe(false);
      const seen = doctor + (await page.content());

      await tau.button("Project trust: Not decided").click();
      await tau.choose(/^Trusted/);
      await shows("cloned", "Connected");
      await row("tides").getByRole("switch").click();
      await shows("tides", "Off");
      await row("tides").getByRole("switch").click();
      await shows("tides", "Connected");

      if (agent !== gemini) {
        await row("web").getByRole("button", { name: "Sign in…" }).click();
        const link = await page.getByRole("link", { name: /^Open 127/ }).getAttribute("href");
        await audit(tau, "the sign-in");
        await page.getByLabel("On another device").fill(web.url);
        await tau.button("Continue").click();
        await tau.says(/not the address that this sign-in/);
        await page
          .getByLabel("On another device")
          .fill((await fetch(link!, { redirect: "manual" })).headers.get("location")!);
        await tau.button("Continue").click();
        await shows("web", "Connected");
      }

      const [telling, told] = ["telling.cjs", "told.json"].map((name) => join(box.root, name));
      const typed = { BANG: "!echo ran", SIGNS: "pa$$wo$rd$1", NAMED: "in ${HOME}/a", LAST: "Bearer $HOME" };
      const tell = `require("fs").writeFileSync(${JSON.stringify(told)}, JSON.stringify(process.env));`;
      box.write(telling!, tell + WORKING_SERVER);
      await tau.button("Add a server…").click();
      await page.getByLabel("Name", { exact: true }).fill("added");
      await page.getByLabel("Command or address").fill(`node "${telling}"`);
      const lines = Object.entries({ TOKEN: SECRETS[0], ...typed }).map((pair) => pair.join("="));
      await page.getByLabel("Environment variables").fill(lines.join("\n"));
      if (agent !== codex)
        await tau
          .button("Available in: All projects")
          .click()
          .then(() => tau.choose("This project"));
      await audit(tau, "the new server");
      await tau.button("Add").click();
      await shows("added", "Connected");
      const expanded = agent !== codex && { NAMED: `in ${box.home}/a`, LAST: `Bearer ${box.home}` };
      // A later check may be writing the file again.
      await expect.poll(() => JSON.parse(readFileSync(told!, "utf8"))).toMatchObject({ ...typed, ...expanded });
      await shows("added", agent === codex ? "All projects" : "This project");
      await tau.button("Remove harbour…").click();
      await tau.button("Remove").click();
      await row("harbour").waitFor({ state: "detached" });

      await tau.button("Add a skill…").click();
      await page.getByLabel("Name", { exact: true }).fill("sails");
      await page.getByLabel("When to use it").fill("When: it blows");
      await tau.button("Add").click();
      await shows("sails", "When: it blows");
      await row("knots").getByRole("switch").click();
      // The agent itself shows that both changes count.
      const offered = async () => {
        await box.tau("run", "Which skills?");
        const request = JSON.stringify(box.model.requests.findLast(({ hasTools }) => hasTools));
        return ["knots", "sails"].filter((text) => request.includes(text));
      };
      const settings = () => readFileSync(join(box.home, user), "utf8");
      // The scripted model does not record Gemini CLI's system prompt.
      if (agent === gemini) await expect.poll(settings, { timeout: 90_000 }).toMatch(/"disabled": \[\s*"knots"/);
      else await expect.poll(offered, { timeout: 90_000 }).toEqual(["sails"]);
      expect(settings()).toContain(kept);

      const patterns = SECRETS.flatMap((secret) => ["-e", secret]);
      expect(SECRETS.filter((secret) => seen.includes(secret))).toEqual([]);
      expect((await box.spawn("grep", ["-rlF", ...patterns, box.state]).ended).stdout).toBe("");
    },
  );
}

journey("neither a thread nor the doctor quotes an mcp.json that is broken next to a secret", async ({ box }) => {
  box.write(join(box.agentDir, "mcp.json"), '{ "mcpServers": { "a": { "env": {\n"K": hunter2 } } } }');
  const { stdout, stderr } = await box.attempt("run", "Hello");
  const doctor = (await box.attempt("doctor")).stdout;
  expect(stderr).toContain("mcp.json has an error");
  expect(doctor).toContain("mcp.json cannot be read: line 2");
  expect(stdout + stderr + doctor).not.toContain("hunter2");
});

journey("/mcp is offered once, and with text after it reaches Pi", async ({ visit }) => {
  const tau = await visit();
  await tau.composer.fill("/");
  await tau.page.getByRole("option", { name: /^\/compact/ }).waitFor();
  await tau.composer.fill("/mcp");
  await expect.poll(() => tau.page.getByRole("option", { name: /^\/mcp/ }).count()).toBe(1);
  await tau.say("/mcp reconnect nowhere");
  await tau.shows(/No MCP server named "nowhere"/);
});
