// An agent's session and its own sub-agents, with a stand-in for the kit's worker.
import { expect, test, vi } from "vitest";
import { AgentSession } from "../../../actors/host/agents/session.ts";
import { openStore } from "../../../actors/host/store/open.ts";
import { ThreadTable } from "../../../actors/host/store/thread-table.ts";
import { Transcript } from "../../../actors/host/store/transcripts.ts";
import { ManualClock } from "../../support/manual-clock.ts";

const worker = vi.hoisted(() => ({ owner: undefined }));

vi.mock("../../../actors/host/agents/worker.ts", () => ({
  IGNORING_OWNER: {},
  AgentWorker: class {
    peer = { ask: async () => "conversation", send() {} };
    constructor(start, owner) {
      Object.assign(this, { start });
      worker.owner = owner;
    }
    greet = async () => ({});
    explained = (asked) => asked;
    /** The program is slow to exit. */
    close = () => new Promise(() => {});
    kill() {}
  },
}));

async function opened(facts = {}) {
  const database = openStore(":memory:");
  new ThreadTable(database).add({ id: "t", runtime: "agent", journal: "t", cwd: "/", title: "t", updatedAt: 1 });
  new Transcript(database, "t").note(facts);
  const session = new AgentSession(
    {
      database,
      clock: new ManualClock(),
      inspect() {},
      changed() {},
      logError: (_, error) => expect.unreachable(String(error)),
      label: () => "Agent",
      isTrusted: async () => true,
      startFor: async (_, thread) => ({ launch: { thread } }),
    },
    { report() {}, priority: "normal" },
  );
  await session.prepare({ thread: "t", cwd: "/", addedFolders: [], access: "default", kitAdditions: {} });
  return { database, session };
}

async function turnWithSubAgent() {
  const { database, session } = await opened();
  session.run({ id: "p", text: "Go", images: [], access: "default" });
  const report = (...events) => worker.owner.report({ events });
  report({ type: "taken", prompt: "p" }, { type: "sub-agent", id: "a", task: "Look", status: "working" });
  const subAgent = () => new Transcript(database, "t").facts.subAgents[0];
  return { session, report, subAgent, items: () => new Transcript(database, subAgent().thread).after(0) };
}

test("a sub-agent ends when the stop's deadline passes while its program is exiting", async () => {
  const { session, report, subAgent } = await turnWithSubAgent();
  session.stop();
  report({ type: "ended", outcome: { kind: "stopped" }, saved: true });
  await session.kill();
  expect(subAgent().status).toBe("stopped");
});

test("a provider's error in a sub-agent is a sentence, with the raw reply on request", async () => {
  const { report, subAgent, items } = await turnWithSubAgent();
  const raw = 'unexpected status 400 {"error":{"message":"The input is too long"}}';
  report({ type: "sub-agent", id: "a", status: "failed", reason: raw });
  const text = "The provider refused the request (400): The input is too long.";
  expect(subAgent()).toMatchObject({ status: "failed", reason: text });
  expect(items().at(-1)).toMatchObject({ level: "error", text, raw });
});

test("a fork's copy belongs to its thread before any prompt, so an import cannot bring it back", async () => {
  const { database } = await opened({ fork: { conversation: "original", point: "1" } });
  expect(Transcript.threadOf(database, "conversation")).toBe("t");
  expect(new Transcript(database, "t").facts.conversation).toBeUndefined();
});
