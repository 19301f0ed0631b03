// The part of the runtime contract about remembered approvals, the level `edits` and secrets.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { Answer, Question } from "../../machines/protocol/question.ts";
import type { agentJourney, ThreadDriver } from "../support/agent-journey.ts";
import type { Agent } from "../support/agents.ts";
import { use } from "../support/kits.ts";

const SEARCHES: Record<string, string> = {
  pi: use("grep", { pattern: "TOKEN" }),
  "claude-code": use("Bash", { command: "grep -r TOKEN ." }),
  gemini: use("grep_search", { pattern: "TOKEN" }),
};

const toldToModel = ({ box }: ThreadDriver): string =>
  JSON.stringify(box.model.requests.map(({ messages }) => messages));

/** Runs a turn, gives each card that answer, and returns the cards. */
async function cardsOf(tau: ThreadDriver, turn: Promise<void>, answer: Answer): Promise<Question[]> {
  await turn;
  const cards = new Map<string, Question>();
  await tau.ended({ answer, seen: (card) => cards.set(card.id, card) });
  return [...cards.values()];
}

export function approvalContract(agent: Agent, test: ReturnType<typeof agentJourney>, canAsk: boolean): void {
  test("remembers an approved folder, and passes on the reason for a denial", async ({ tau, box }) => {
    const write = (name: string): string => agent.write(join(box.project, name), "Text\n");
    box.write(join(box.project, "docs/old.txt"), "Old\n");
    const first = tau.start(write("docs/a.txt"), { access: canAsk ? "ask" : "default" });
    expect(await cardsOf(tau, first, { allowFor: "thread" })).toMatchObject([
      { title: "Create docs/a.txt?", rule: "edits under `docs`" },
    ]);
    expect(await cardsOf(tau, tau.send(write("docs/b.txt")), false)).toEqual([]);
    expect(await cardsOf(tau, tau.send(write("c.txt")), { denyWith: "Put it in the nougat folder." })).toHaveLength(1);
    expect(toldToModel(tau)).toContain("Put it in the nougat folder.");
    const names = ["docs/a.txt", "docs/b.txt", "c.txt"];
    expect(names.filter((name) => existsSync(join(box.project, name)))).toEqual(["docs/a.txt", "docs/b.txt"]);
  });
  if (!canAsk) return;

  test("at the level edits, asks for commands, settings and secrets, and remembers a command", async ({ tau, box }) => {
    const denied = (prompt: string) => cardsOf(tau, tau.send(prompt), false);
    const offered = async (prompt: string) => (await denied(prompt)).map(({ rule = "no rule" }) => rule);
    const path = (name: string): string => join(box.project, name);
    box.config({ access: { secrets: ["*.pem"] } });
    box.write(path("key.pem"), "TOKEN=marzipan\n");
    box.write(join(box.home, ".ssh/id_test"), "marzipan\n");
    expect(await cardsOf(tau, tau.start(agent.write(path("a.txt"), "Praline\n"), { access: "edits" }), false)).toEqual(
      [],
    );
    expect(await offered(agent.write(path(".tau/config.json"), "{}\n"))).toEqual(["no rule"]);

    expect(await cardsOf(tau, tau.send(agent.run("cat a.txt")), { allowFor: "project" })).toMatchObject([
      { rule: "commands that start with `cat`" },
    ]);
    expect(await denied(agent.run("cat -n a.txt"))).toEqual([]);
    expect(tau.view.items.findLast(({ kind }) => kind === "tool")?.text).toContain("Praline");
    expect(await denied(agent.run("cat a.txt; touch b.txt"))).toMatchObject([{ rule: "the command `touch b.txt`" }]);
    expect(await offered(agent.run("cat ~/.ssh/id_test"))).toEqual(["no rule"]);
    expect(await denied(agent.read(path("key.pem")))).toHaveLength(1);
    if (agent.id in SEARCHES) expect(await denied(SEARCHES[agent.id]!)).toHaveLength(1);
    expect(toldToModel(tau)).not.toContain("marzipan");
    expect(["b.txt", ".tau/config.json"].map(path).filter(existsSync)).toEqual([]);

    expect(await cardsOf(tau, tau.send(agent.read(path("key.pem"))), true)).toHaveLength(1);
    expect(toldToModel(tau)).toContain("marzipan");
  });

  test("in a read-only thread, reads ordinary files unasked, and no secret", async ({ tau, box }) => {
    const secrets = [join(box.project, "api/.env.production"), join(box.home, ".ssh/id_test"), join(box.state, "test")];
    for (const path of secrets) box.write(path, "marzipan\n");
    box.write(join(box.project, "a.txt"), "Praline\n");
    const first = tau.start(agent.read(join(box.project, "a.txt")), { access: "read-only" });
    expect(await cardsOf(tau, first, false)).toEqual([]);
    expect(toldToModel(tau)).toContain("Praline");
    for (const path of secrets) await cardsOf(tau, tau.send(agent.read(path)), false);
    await cardsOf(tau, tau.send(agent.run("cat api/.env.production")), false);
    // Each attempt was made. Codex reports no item for a command that its sandbox refuses at once.
    const answered = box.model.requests.filter(({ results }) => results.length > 0).map(({ prompt }) => prompt);
    expect(new Set(answered).size).toBeGreaterThan(secrets.length);
    expect(tau.view.items.filter(({ kind, text }) => kind === "notice" && text.includes("glob"))).toEqual([]);
    expect(toldToModel(tau)).not.toContain("marzipan");
  });
}
