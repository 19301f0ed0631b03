// The part of the runtime contract about the sub-agents that a program starts by itself.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { agentJourney } from "../support/agent-journey.ts";
import type { Agent } from "../support/agents.ts";
import { filesHolding } from "../support/scratch.ts";

export function subAgentContract(
  agent: Agent,
  test: ReturnType<typeof agentJourney>,
  documents: (row: string, seen: boolean) => void,
): void {
  const spawn = (task: string): string => agent.subAgent!(task);
  if (!agent.subAgent)
    return test("is not documented to show sub-agents of its own", () => documents("Own sub-agents shown", false));

  test("shows a sub-agent of its own with its approval, edit and tokens, and works until it ends", async ({
    tau,
    box,
  }) => {
    const path = join(box.project, "late.txt");
    const go = Promise.withResolvers<void>();
    box.model.on("Write the nougat file", async ({ results }, reply) => {
      await go.promise;
      const [, tool, input] = /^use (\S+) (.*)$/s.exec(agent.write(path, "Late\n"))!;
      if (results.length === 0) reply.call(tool!, JSON.parse(input!));
      else reply.say("The zeppelin is written.");
    });
    box.model.on(/^(use .*nougat|<task-notification)/s, ({ prompt, results }, reply) => {
      const [, tool, input] = /^use (\S+) (.*)$/s.exec(prompt) ?? [];
      if (tool && results.length === 0) reply.call(tool, JSON.parse(input!));
      else reply.say("Noted.");
    });
    await tau.start(spawn("Write the nougat file"), { access: "ask" });
    if (agent.id === "claude-code") await tau.ask("answer", { question: (await tau.question()).id, answer: true });
    await expect.poll(() => tau.view.info.activity).toBe("Waiting for its sub-agents");
    expect(tau.view.info).toMatchObject({ status: "running", subAgents: [{ status: "working" }] });

    expect(await box.status(tau.view.info.subAgents![0]!.thread)).toBe("running");

    await tau.send("Meanwhile", { steer: true });
    await expect.poll(() => tau.view.items.at(-1)?.text).toBe("You said: Meanwhile");
    go.resolve();
    const card = await tau.question();
    const { thread, name } = tau.view.info.subAgents![0]!;
    expect(card).toMatchObject({ asker: name, detail: { text: "+Late" } });
    expect([tau.view.info.subAgents![0]!.status, existsSync(path)]).toEqual(["asking", false]);
    expect(await tau.ended({ answer: true })).toEqual({ kind: "completed" });
    expect(readFileSync(path, "utf8")).toBe("Late\n");

    const [shown] = tau.view.info.subAgents!;
    documents("Own sub-agents shown", shown!.status === "done");
    expect(shown).toMatchObject({ task: "Write the nougat file", files: 1, model: expect.any(String) });
    expect(shown!.tokens).toBeGreaterThanOrEqual(1200);
    const requests = () => box.model.requests.filter(({ hasTools }) => hasTools).length;
    await expect.poll(() => (tau.view.info.usage?.tokens ?? 0) - requests() * 1200).toBe(0);
    expect(tau.view.items.filter((item) => item.kind === "notice" && item.unknown)).toEqual([]);

    await box.tau("quit");
    expect(await box.transcript(thread)).toEqual([
      "user: Write the nougat file",
      expect.stringMatching(/^tool: /),
      "assistant: The zeppelin is written.",
    ]);
    expect(await box.json("threads")).toMatchObject([{ id: tau.id }, { id: thread, parent: tau.id }]);
    expect((await box.attempt("run", "--thread", thread, "Hello")).stderr).toContain(`the thread ${tau.id}`);

    await box.tau("delete", tau.id);
    expect([await box.json("threads"), await box.json("trash")]).toMatchObject([[], [{ id: tau.id }]]);
    await box.tau("trash", "restore", tau.id);
    expect(await box.transcript(thread)).toHaveLength(3);
    await box.tau("delete", tau.id);
    await box.tau("trash", "purge", tau.id);
    expect(await box.json("threads")).toEqual([]);
    await box.tau("quit");
    expect(filesHolding(box.state, "zeppelin").filter((file) => !file.startsWith("runtimes"))).toEqual([]);
  });

  test("withdraws the card of its last sub-agent when that one is stopped, and ends the turn", async ({ tau, box }) => {
    const path = join(box.project, "never.txt");
    await tau.start(spawn(agent.write(path, "Never\n")), { access: "ask" });
    if (agent.id === "claude-code") await tau.ask("answer", { question: (await tau.question()).id, answer: true });
    await expect.poll(() => tau.view.info.subAgents?.[0]?.status).toBe("asking");
    await box.tau("stop", tau.view.info.subAgents![0]!.thread);
    await expect.poll(() => tau.view.questions).toEqual([]);
    expect(await tau.ended()).toEqual({ kind: "completed" });
    expect([tau.view.info.subAgents![0]!.status, existsSync(path)]).toEqual(["stopped", false]);
  });

  test("stops one of its own sub-agents alone, and all of them with the thread or the host", async ({ tau, box }) => {
    const running = (command: string) => box.processes(command).filter((found) => found.command === command);
    const statuses = () => tau.view.info.subAgents?.map(({ status }) => status);
    const start = async (command: string): Promise<void> => {
      await tau.send(spawn(agent.run(command)), { access: "full", steer: true });
      await expect.poll(() => running(command)).toHaveLength(1);
      await expect.poll(() => tau.view.info.activity).toBe("Waiting for its sub-agents");
    };
    // Codex would give the command's first output to the model after ten seconds, and the sub-agent would end.
    box.model.on(/^use \w+ \{"\w+":"sleep/, ({ prompt, results }, reply) => {
      const [, tool, input] = /^use (\S+) (.*)$/s.exec(prompt)!;
      return results.length === 0 ? reply.call(tool!, JSON.parse(input!)) : new Promise(() => {});
    });
    await tau.start("Hello", { access: "full" });
    await tau.ended();
    await start("sleep 651");
    await start("sleep 652");
    await box.tau("stop", tau.view.info.subAgents![0]!.thread);
    await expect.poll(statuses).toEqual(["stopped", "working"]);
    await expect.poll(() => running("sleep 651")).toEqual([]);
    expect([tau.view.info.status, running("sleep 652").length]).toEqual(["running", 1]);

    await box.tau("stop", tau.id);
    expect(await tau.ended()).toEqual({ kind: "stopped" });
    expect(statuses()).toEqual(["stopped", "stopped"]);
    await expect.poll(() => running("sleep 652")).toEqual([]);

    await start("sleep 653");
    process.kill((await box.json<{ pid: number }>("status")).pid, "SIGKILL");
    await expect.poll(() => box.processes()).toEqual([]);
    await tau.reconnect();
    await expect.poll(statuses).toEqual(["stopped", "stopped", "stopped"]);
  });
}
