import { machines, modelsOf, readOnce, Refusal, threadAt } from "tau/kit";
import { services } from "tau/kit/host";
import type { Call } from "../common/host-api.ts";
import { definitionsIn } from "./definitions.ts";
import type { Delegation } from "./delegation.ts";
import { checkRoom, limitsOver, nameFrom, spawn } from "./spawn.ts";
import type { InputOf, ToolName } from "./tools.ts";
import { costNote, type AgentTrees } from "./trees.ts";
import { lineOf, messageFor } from "./words.ts";

const MAX_LINES = 50;

function named(trees: AgentTrees, thread: string, name: string): Delegation {
  const own = trees.agentsOf(thread);
  const found =
    own.find(({ record }) => record.name === name) ?? own.find(({ record }) => record.name === nameFrom(name));
  if (found) return found;
  const names = own.slice(-MAX_LINES).map(({ record }) => record.name);
  throw new Refusal("not-found", `You have no sub-agent "${name}". You have: ${names.join(", ") || "none"}.`);
}

async function message(trees: AgentTrees, call: Call<InputOf<"message">>): Promise<string> {
  const agent = named(trees, call.thread, call.input.name);
  const limits = await limitsOver(trees, call);
  await trees.limitAccess(agent, (await readOnce(trees.peer, threadAt(call.thread))).info);
  const check = (): void => {
    call.signal.throwIfAborted();
    if (agent.resting) checkRoom(trees, call.thread, limits);
    else if (trees.costUnder(trees.rootOf(call.thread)) >= limits.maxCost)
      throw new Refusal("forbidden", costNote(limits.maxCost));
  };
  await agent.order({ text: messageFor(call.input.text) }, check);
  trees.resumeBelow(agent.record.id);
  return `"${agent.record.name}" has the message, and reports when it is done.`;
}

async function until(trees: AgentTrees, holds: () => boolean, signal: AbortSignal, seconds?: number): Promise<void> {
  signal.throwIfAborted();
  const { promise, resolve } = Promise.withResolvers<void>();
  const end = (): void => resolve();
  const timer = seconds === undefined ? undefined : trees.clock.setTimeout(end, seconds * 1000);
  const unsubscribe = trees.subscribe(() => holds() && end());
  signal.addEventListener("abort", end);
  if (!holds()) await promise;
  unsubscribe();
  signal.removeEventListener("abort", end);
  if (timer !== undefined) trees.clock.clearTimeout(timer);
  signal.throwIfAborted();
}

async function wait(trees: AgentTrees, { thread, input, signal: stopped }: Call<InputOf<"wait">>): Promise<string> {
  const { names = [], any, seconds } = input;
  // Another call of the same step may still be starting one.
  await trees.ordersOf(thread);
  const awaited = names.length > 0 ? names.map((name) => named(trees, thread, name)) : trees.agentsOf(thread);
  if (awaited.length === 0) return "You have no sub-agents.";
  const mailbox = trees.mailboxOf(thread);
  const signal = AbortSignal.any([stopped, mailbox.beginWait(JSON.stringify(names))]);
  const ids = awaited.map(({ record }) => record.id);
  const hasReport = (): boolean => mailbox.unread.some(({ agent }) => ids.includes(agent));
  await mailbox.check();
  for (const { actor, record } of awaited) {
    actor.send({ type: "resume" });
    trees.resumeBelow(record.id);
  }
  await until(trees, () => awaited.every(({ resting }) => resting) || (any === true && hasReport()), signal, seconds);

  const receipt = `[Receipt ${crypto.randomUUID().slice(-12)}]`;
  const reports = await mailbox.hand(ids, receipt);
  const working = awaited.filter(({ resting }) => !resting);
  const isQuiet = reports.length === 0 && working.length === 0;
  return [
    ...reports.map(({ text }) => text),
    isQuiet && "Nothing is new. You have had every report, or it is queued for after this turn.",
    (isQuiet ? awaited : working)
      .slice(-MAX_LINES)
      .map((agent) => `${agent.record.name}: ${agent.status}`)
      .join("\n"),
    hasReport() && "More reports are ready. Call agent_wait again.",
    reports.length > 0 && receipt,
  ]
    .filter(Boolean)
    .join("\n\n");
}

async function list(trees: AgentTrees, { thread, cwd, input }: Call<InputOf<"list">>): Promise<string> {
  const { peer } = trees;
  if (input.runtime) {
    const { models, problem } = await peer.ask(modelsOf(input.runtime), "refresh", {});
    return models.map(({ key }) => key).join("\n") || (problem ?? "It lists no models.");
  }
  const { byName, problems } = await definitionsIn(peer, cwd);
  const installed = (await peer.ask(services, "programs", {})).filter(({ executable }) => executable !== undefined);
  const others = (await readOnce(peer, machines)).map(({ name }) => name);
  const section = (title: string, lines: string[]): string =>
    `${title}:${lines.map((line) => `\n${line}`).join("") || " none"}`;
  return [
    section(
      "Your sub-agents",
      trees.rowsOf(thread).map((row) => "  ".repeat(row.level) + lineOf(row)),
    ),
    section("Definitions", [
      ...byName.values().map(({ name, description }) => [name, description].filter(Boolean).join(": ")),
      ...problems,
    ]),
    `Runtimes: ${["pi", ...installed.map(({ id }) => id)].join(", ")}`,
    ...(others.length > 0 ? [section("Other machines", others)] : []),
  ].join("\n\n");
}

async function stop(trees: AgentTrees, { thread, input }: Call<InputOf<"stop">>): Promise<string> {
  const agent = named(trees, thread, input.name);
  await agent.stop({ kind: "dismissed" });
  return lineOf(agent.row(0));
}

export const CALLS: { [Name in ToolName]: (trees: AgentTrees, call: Call<InputOf<Name>>) => Promise<string> } = {
  spawn: (trees, call) => trees.ordering(call.thread, spawn(trees, call)),
  message: (trees, call) => trees.ordering(call.thread, message(trees, call)),
  wait,
  list,
  stop,
};
