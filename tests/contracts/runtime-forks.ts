// The part of the runtime contract about forks, edits and side questions.
import { expect } from "vitest";
import type { agentJourney, ThreadDriver } from "../support/agent-journey.ts";
import type { Agent } from "../support/agents.ts";

const lastRequest = ({ model }: ThreadDriver["box"]) => model.requests.findLast(({ hasTools }) => hasTools)!;

/** The sweets that the model was last told of, each once. */
const sweets = (box: ThreadDriver["box"]): string[] => [
  ...new Set(JSON.stringify(lastRequest(box).messages).match(/marzipan|nougat|praline|toffee/g)),
];

export function forkContract(
  agent: Agent,
  test: ReturnType<typeof agentJourney>,
  documents: (row: string, seen: boolean | string) => void,
): void {
  test("forks at a message and edits from one, and the model sees only what came before", async ({ tau, box }) => {
    const entryOf = (text: string): string => tau.view.items.find((item) => item.text === text)!.entry!;
    await tau.start(agent.run("echo marzipan"), { access: "full" });
    await tau.ended();
    for (const text of ["Now nougat", "Now praline"]) await box.tau("run", "--thread", tau.id, text);
    await expect
      .poll(() => tau.view.items.at(-1))
      .toMatchObject({ text: "You said: Now praline", entry: expect.any(String) });

    const fork = await box.tau("fork", tau.id, entryOf("You said: Now nougat"));
    const copy = await box.tau("fork", tau.id);
    await box.tau("run", "--thread", fork, "Now toffee");
    expect(sweets(box)).toEqual(["marzipan", "nougat", "toffee"]);
    const isOwn = lastRequest(box).messages.some(({ role, text }) => role === "tool" && text.includes("marzipan"));
    documents("Fork and edit", isOwn || "transcript");
    if (isOwn) expect(JSON.stringify(lastRequest(box).messages)).not.toContain("<record>");
    expect((await box.transcript(fork)).filter((line) => line.startsWith("user: Now"))).toEqual([
      "user: Now nougat",
      "user: Now toffee",
    ]);

    const position = await tau.ask("position", { entry: entryOf("Now nougat") });
    expect(await box.tau("goto", tau.id, entryOf("Now nougat"))).toBe("Now nougat");
    await tau.ask("go-forward", { position });
    await box.tau("run", "--thread", tau.id, "Cancelled the edit");
    expect(sweets(box)).toEqual(["marzipan", "nougat", "praline"]);
    await box.tau("goto", tau.id, entryOf("Now nougat"));
    await box.tau("run", "--thread", tau.id, "Now toffee");
    expect(sweets(box)).toEqual(["marzipan", "toffee"]);

    // The copy starts from where it was made, whatever its source has done since.
    await box.tau("quit");
    await box.tau("run", "--thread", copy, "And you?");
    expect(sweets(box)).toEqual(["marzipan", "nougat", "praline"]);
    expect(JSON.stringify(lastRequest(box).messages)).not.toContain("Cancelled");
    await box.tau("run", "--thread", fork, "And you?");
    expect(sweets(box)).toEqual(["marzipan", "nougat", "toffee"]);
    if (agent.id !== "pi") expect((await tau.usageOf(copy))?.tokens).toBe(1200);
  });

  test("answers a side question during a turn and after a restart, and keeps it out of the history", async ({
    tau,
    box,
  }) => {
    box.model.on(/Which sweet\?$/, ({ messages }, reply) =>
      reply.say(`It was ${/marzipan/.exec(JSON.stringify(messages))?.[0]}.`),
    );
    await tau.start("Remember marzipan");
    await tau.ended();
    const release = box.model.hold("Work on");
    await tau.send("Work on");
    await expect.poll(() => tau.view.items.at(-1)?.text).toBe("Under way. ");
    const { code, stdout, stderr } = await box.attempt("btw", tau.id, "Which sweet?");
    documents("Side questions", code === 0);
    expect(tau.view.info.capabilities.sideQuestions).toBe(code === 0);
    if (code !== 0) return expect(stderr).toContain("does not support side questions");
    expect([stdout.trim(), tau.view.info.status]).toEqual(["It was marzipan.", "running"]);
    release();
    expect(await tau.ended()).toEqual({ kind: "completed" });

    // Two turns and two side questions, the second to a program that is idle.
    await box.tau("btw", tau.id, "Which sweet?");
    await expect.poll(() => tau.view.info.usage?.tokens).toBe(4 * 1200);
    box.model.on(/Is it odd\?$/, (_, reply) => reply.fail(400, "The request is odd."));
    const failure = await box.attempt("btw", tau.id, "Is it odd?");
    expect(failure).toMatchObject({ code: 1, stderr: expect.stringMatching(/^[^{]*The request is odd\.[^}]*$/) });

    const fork = await box.tau("fork", tau.id);
    await box.tau("quit");
    for (const thread of [tau.id, fork]) expect(await box.tau("btw", thread, "Which sweet?")).toBe("It was marzipan.");
    expect((await tau.usageOf(tau.id))?.tokens).toBe(5 * 1200);
    await box.tau("run", "--thread", tau.id, "Go on");
    expect(JSON.stringify([lastRequest(box).messages, await box.transcript(tau.id)])).not.toMatch(/Which sweet|It was/);
    expect((await tau.usageOf(tau.id))?.tokens).toBe(6 * 1200);
    if (agent.id !== "pi") expect((await box.attempt("import", agent.id)).stdout).toBe("");
  });
}
