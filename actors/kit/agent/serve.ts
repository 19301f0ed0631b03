import { outcomeOfError } from "../../../machines/host/provider-limit.ts";
import type { Peer } from "../../../machines/protocol/actor.ts";
import {
  agent,
  type AgentEvent,
  agentOwner,
  type Launch,
  type PastEvent,
  TOO_OLD,
} from "../../../machines/protocol/agent.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { clip } from "../../../machines/protocol/transcript.ts";
import { isOlder } from "../../../machines/versions.ts";
import { serve } from "../../../transports/served.ts";
import { TAG_VARIABLE } from "../../system/process-tags.ts";
import type { HostPart } from "../kit-host.ts";
import { actors } from "../slots.ts";
import type { AgentHost, Driver } from "./driver.ts";
import { Program } from "./program.ts";

/** These keep each frame far below the link's limit. */
const MAX_OUTPUT_LENGTH = 4_000_000;
const BATCH_LENGTH = 1_000_000;

function bounded(event: AgentEvent): AgentEvent {
  if (event.type !== "tool") return event;
  const { output, diff, input } = event;
  const start = (text?: string): string | undefined => text?.slice(0, MAX_OUTPUT_LENGTH).toWellFormed();
  return { ...event, output: output?.slice(-MAX_OUTPUT_LENGTH).toWellFormed(), diff: start(diff), input: start(input) };
}

function boundedPast(event: PastEvent["event"]): PastEvent["event"] {
  if (event.type === "titled") return event;
  return event.type === "prompted" ? { ...event, text: clip(event.text, MAX_OUTPUT_LENGTH) } : bounded(event);
}

function hostFor(launch: Launch, program: Program, peer: Peer): AgentHost {
  const events: AgentEvent[] = [];
  /** The sub-agent that the pending events belong to. */
  let author: string | undefined;
  const flush = (): unknown =>
    events.length > 0 && peer.send(agentOwner, "report", { events: events.splice(0), subAgent: author });
  // Pending events are sent first, so that they show before the question that they led to.
  const gate: AgentHost["gate"] = (request) => (flush(), peer.ask(agentOwner, "gate", request));
  const hostOf = (subAgent?: string): AgentHost => {
    const ask: AgentHost["ask"] = (question) => {
      flush();
      // A file of the project goes by its short path.
      const title = question.approval ? question.title.replace(` ${launch.cwd}/`, " ") : question.title;
      return peer.ask(agentOwner, "ask", { question: { ...question, title }, subAgent });
    };
    return {
      launch,
      peer,
      gate,
      ask,
      subAgent: hostOf,
      outcomeOf: (error) => outcomeOfError(error, Date.now()),
      spawn: (args, env) => program.spawn(args, env),
      approve: async (request, card) => (await gate(request)) === undefined && (await ask(card)) === true,
      note: (note) => peer.send(agentOwner, "noted", note),
      report(event) {
        if (author !== subAgent) flush();
        author = subAgent;
        const last = events.at(-1);
        if (event.type === "said" && last?.type === "said" && last.id === event.id && last.kind === event.kind)
          events[events.length - 1] = { ...last, text: last.text + event.text };
        else if (events.push(bounded(event)) === 1) setImmediate(flush);
      },
    };
  };
  return hostOf();
}

/** A program that is too old may fail in any way, so its version is asked for then too. */
async function greet(driver: Driver, program: Program, launch: Launch): Promise<string | undefined> {
  const { label, oldest, thread, readsHistory } = launch;
  const [greeted] = await Promise.allSettled([program.during(driver.greet())]);
  const isNeeded = readsHistory ? greeted.status === "rejected" : oldest !== undefined || !thread;
  const said = greeted.status === "fulfilled" ? greeted.value.version : undefined;
  const version = said ?? (isNeeded ? await program.version() : undefined);
  if (version && oldest && isOlder(version, oldest))
    throw new Refusal(
      TOO_OLD,
      `${label} ${version} is too old: Tau needs ${oldest} or later. Update it under Settings → Providers.`,
    );
  if (greeted.status === "rejected") throw greeted.reason;
  return version;
}

/** The default export of a worker part that drives the manifest's `runtimes`. Each process makes one {@link Driver} from an {@link AgentHost}. */
export function defineAgent(create: (host: AgentHost) => Driver): HostPart {
  return ({ peer }) => {
    let running: { driver: Driver; program: Program; label: string } | undefined;
    const using = <Result>(
      ask: (driver: Driver) => Promise<Result> | undefined,
      lacks = "do that",
    ): Promise<Result> => {
      const work = running && ask(running.driver);
      if (!running || !work) throw new Refusal("failed", `${running?.label} cannot ${lacks}.`);
      return running.program.during(work);
    };
    const served = serve(agent.protocol, {
      async greet(launch) {
        // A vendor's SDK reads this process's own environment.
        Object.assign(
          process.env,
          Object.fromEntries(
            Object.entries(launch.env).filter(([name, value]) => value !== undefined && name !== TAG_VARIABLE),
          ),
        );
        const program = new Program(launch);
        const host = hostFor(launch, program, peer);
        running = { driver: create(host), program, label: launch.label };
        void program.exited.then((reason) => host.report({ type: "exited", reason }));
        return { version: await greet(running.driver, program, launch) };
      },
      open: () => using((driver) => driver.open()),
      run: (prompt) => using((driver) => driver.run(prompt)),
      steer: (prompt) => using((driver) => driver.steer?.(prompt)),
      interrupt: () => using((driver) => driver.interrupt()),
      "stop-sub-agent": ({ id }) => using((driver) => driver.stopSubAgent?.(id), "stop one of its sub-agents alone"),
      "side-question": (question) => using((driver) => driver.answerSideQuestion?.(question), "answer a side question"),
      close: () => running?.program.close(),
      describe: () => using((driver) => driver.describe()),
      commands: () => using((driver) => driver.commands()),
      conversations: ({ only }) => using((driver) => driver.conversations?.(only), "list its conversations"),
      async recall({ conversation }) {
        const past = await using((driver) => driver.recall?.(conversation));
        for (let at = 0, from = 0, length = 0; at < past.length; at++) {
          length += JSON.stringify(past[at]).length;
          if (length < BATCH_LENGTH && at - from < 500 && at < past.length - 1) continue;
          const batch = past.slice(from, at + 1);
          await peer.ask(agentOwner, "recalled", {
            past: batch.map((entry) => ({ ...entry, event: boundedPast(entry.event) })),
          });
          [from, length] = [at + 1, 0];
        }
      },
      "sign-in": () => using((driver) => driver.signIn?.(), "sign in through Tau"),
      "sign-out": () => using((driver) => driver.signOut?.(), "sign out through Tau"),
    });
    return [actors.of((path) => (`actor/${path}` === agent.path ? served : undefined))];
  };
}
