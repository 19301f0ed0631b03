import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { agentJourney } from "../../support/agent-journey.ts";
import { claudeCode, codex, gemini, openCode, pi } from "../../support/agents.ts";
import { use } from "../../support/kits.ts";
import { answerOf, listed, listening, SERVER } from "./listing.ts";

/** Gemini CLI closes the command's terminal at once, and the hang-up could arrive before the server has left it. */
const DETACHED = "trap '' HUP; setsid node server.cjs $TAU_PORT >/dev/null 2>&1 &";

/** How each agent leaves a command running. Those that `hold` it are its parent, and have its output. */
const WAYS = [
  { agent: pi, prompt: pi.run(DETACHED), holds: false },
  {
    agent: claudeCode,
    prompt: use("Bash", { command: "node server.cjs $TAU_PORT", run_in_background: true }),
    holds: true,
  },
  {
    agent: codex,
    prompt: use("exec_command", { cmd: "node server.cjs $TAU_PORT", login: false, yield_time_ms: 250 }),
    holds: true,
  },
  { agent: gemini, prompt: gemini.run(DETACHED), holds: false },
  { agent: openCode, prompt: openCode.run(DETACHED), holds: false },
];

describe.each(WAYS)("$agent.label", ({ agent, prompt, holds }) => {
  agentJourney(agent)(
    "a server that it left running is listed, outlives idleness and a stop, and never ends silently",
    async ({ tau, box }) => {
      box.config({ threads: { maxIdleRuntimes: 0 } });
      box.write(join(box.project, "server.cjs"), SERVER);
      await tau.start(prompt, { access: "full" });
      await tau.ended();
      const { id, url, ports } = await listening(box, "server.cjs");
      expect(await listed(box)).toMatchObject([
        { kind: "background", thread: tau.id, name: `node server.cjs ${ports[0]}` },
      ]);
      const pid = await answerOf(url);
      await expect.poll(() => box.processes(agent.process).length > 0 && agent !== pi).toBe(holds);

      await tau.send(agent.run("sleep 655"));
      await expect.poll(() => box.processes("sleep 655").map(({ command }) => command)).toContain("sleep 655");
      await box.tau("stop", tau.id);
      expect(await tau.ended()).toEqual({ kind: "stopped" });
      await expect.poll(() => box.processes("sleep 655")).toEqual([]);
      expect(await answerOf(url)).toBe(pid);

      await box.tau("rewind", tau.id, "--yes");
      await tau.send("Again");
      await tau.ended();
      // Codex has the system end its commands with it, and a rewind restarts it.
      if (agent === codex) {
        const ending = "Ended when the agent's program was closed";
        return expect.poll(() => listed(box)).toMatchObject([{ id, state: "failed", ending }]);
      }
      expect(await answerOf(url)).toBe(pid);
      await box.tau("script", "stop", id);
      expect([await answerOf(url), await listed(box)]).toEqual(["no answer", []]);
    },
  );
});

describe("the tools", () => {
  const start = { command: "node server.cjs $TAU_PORT" };

  agentJourney(pi)(
    "start one copy, only as the access level allows, and it ends with its thread",
    async ({ tau, box }) => {
      box.write(join(box.project, "server.cjs"), SERVER);
      const result = async (tool: string, input: object, answer?: boolean): Promise<string> => {
        await tau.send(use(tool, input));
        await tau.ended({ answer });
        return box.model.requests.findLast(({ hasTools }) => hasTools)!.results.at(-1)!;
      };
      await tau.start("Hello", { access: "read-only" });
      await tau.ended();
      expect(await result("server_start", start)).toContain("read-only");
      await tau.ask("set-access", { access: "ask" });
      await tau.send(use("server_start", start));
      expect(await tau.question()).toMatchObject({ approval: true, detail: { text: start.command } });
      await tau.ended({ answer: false });
      expect(await result("server_status", {})).toBe("Nothing is running.");

      await tau.ask("set-access", { access: "default" });
      const [, id = "", url = ""] = /^id (\w+).*Running at (\S+)/.exec(await result("server_start", start)) ?? [];
      const pid = await answerOf(url);
      expect(await result("server_start", start)).toContain(url);
      expect(await answerOf(url)).toBe(pid);
      expect(await result("server_restart", start)).toContain(url);
      expect([pid, "no answer"]).not.toContain(await answerOf(url));
      expect((await result("server_status", { id })).match(/listening/g)).toHaveLength(2);
      await result("server_stop", { id });
      expect(await answerOf(url)).toBe("no answer");
      expect(await result("server_start", { command: "[[ bash ]] && echo bro$'k'en; exit 3" })).toMatch(
        /code 3.*broken/s,
      );

      await result("server_start", start);
      await result("bash", { command: "sleep 656 >/dev/null 2>&1 &" });
      await box.tau("delete", tau.id);
      await expect.poll(() => listed(box)).toEqual([]);
      await expect.poll(() => [...box.processes("sleep 656"), ...box.processes("server.cjs")]).toEqual([]);
    },
  );

  agentJourney(pi)(
    "run a sandboxed thread's server inside its sandbox, and the host can reach it",
    async ({ tau, box }) => {
      const outside = join(box.home, "outside.txt");
      box.write(join(box.project, "server.cjs"), SERVER);
      await tau.start(use("server_start", { command: `touch ${outside} inside.txt || true; ${start.command}` }), {
        access: "sandbox",
      });
      await tau.ended();
      const { id, url } = await listening(box, "server.cjs");
      await expect.poll(() => answerOf(url)).toMatch(/^\d+$/);
      expect([existsSync(join(box.project, "inside.txt")), existsSync(outside)]).toEqual([true, false]);
      await box.tau("script", "stop", id);
      await expect.poll(() => answerOf(url)).toBe("no answer");

      await tau.send(pi.run(DETACHED));
      await tau.ended();
      expect(await listening(box, "server.cjs")).toMatchObject({ kind: "background", url });
    },
  );

  agentJourney(codex)("ask first where a server would get around the agent's own sandbox", async ({ tau, box }) => {
    box.write(join(box.project, "server.cjs"), SERVER);
    await tau.start(codex.tauTool("server_start", start));
    expect(await tau.question()).toMatchObject({ approval: true, detail: { text: start.command } });
    expect(await listed(box)).toEqual([]);
    await tau.ended({ answer: true });
    expect(await listed(box)).toMatchObject([{ kind: "server", state: "running", thread: tau.id }]);
  });
});
