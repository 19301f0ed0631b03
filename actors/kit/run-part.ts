import { inspect } from "node:util";
import * as z from "zod/mini";
import { Registry } from "../../machines/kit/registry.ts";
import { areContributions } from "../../machines/kit/slot.ts";
import { caller } from "../../machines/protocol/actor.ts";
import { runStep } from "../../machines/protocol/job.ts";
import { type Offers, part, partOwner } from "../../machines/protocol/kit-part.ts";
import { services } from "../../machines/protocol/kit-services.ts";
import { messageOf, Refusal } from "../../machines/protocol/refusal.ts";
import { strictestOf, type ThreadCall, type ToolResult, toolResult } from "../../machines/protocol/tools.ts";
import type { Channel } from "../../transports/channel.ts";
import { pair } from "../../transports/pair.ts";
import { nobodyAt, serve, type Served } from "../../transports/served.ts";
import { realClock } from "../system/clock.ts";
import { type HostPart, type KitHost, KitStore } from "./kit-host.ts";
import { JobRunner } from "./kit-jobs.ts";
import {
  actors,
  type Call,
  gates,
  jobKinds,
  media,
  observers,
  piStamp,
  policies,
  sandboxes,
  type Tool,
  tools,
  turnHooks,
  variables,
} from "./slots.ts";

export interface RunPartOptions {
  readonly load: () => Promise<unknown>;
  /** Called with the kit's errors that have no caller to go to. */
  readonly threw: (error: unknown) => void;
  readonly closed: () => void;
  readonly inspectActor?: KitHost["inspect"];
}

function schemaOf({ name, parameters }: Tool): string {
  const schema = z.toJSONSchema(parameters, { io: "input" });
  if (schema.type !== "object") throw new Refusal("invalid", `The parameters of ${name} must be an object's schema.`);
  return JSON.stringify({ ...schema, $schema: undefined });
}

function offersIn(registry: Registry): Offers {
  return {
    tools: registry.read(tools).map((tool) => {
      const { name, description, readOnly = false, runsCommand, waits, mode, access } = tool;
      return { name, description, readOnly, runsCommand, waits, mode, access, parameters: schemaOf(tool) };
    }),
    gates: registry.read(gates).length > 0,
    enforcesAccess: registry.read(gates).some(({ enforcesAccess }) => enforcesAccess),
    policy: registry.read(policies).length > 0,
    variables: registry.read(variables).length > 0,
    sandbox: registry.read(sandboxes) !== undefined,
    media: registry.read(media) !== undefined,
    observes: registry.read(observers).length > 0,
    turnHooks: registry.read(turnHooks).length > 0,
    piStamp: registry.read(piStamp) !== undefined,
  };
}

const relayedEvent = z.object({ payload: z.unknown(), caller: z.optional(caller) });

/** An actor as the host's relay addresses it: each payload comes with the client that sent it. */
function relayed({ protocol, handlers, feed }: Served): Served {
  const messages = Object.entries(protocol.messages);
  const unwrapping = messages.map(([type, message]): [string, Served["handlers"][string]] => [
    type,
    (given, { id }) => {
      const event = given as z.infer<typeof relayedEvent>;
      return handlers[type]?.(Refusal.unlessValid(message.payload, event.payload, type), { id, caller: event.caller });
    },
  ]);
  const wrapped = Object.fromEntries(messages.map(([type, message]) => [type, { ...message, payload: relayedEvent }]));
  return { protocol: { ...protocol, messages: wrapped }, handlers: Object.fromEntries(unwrapping), feed };
}

/** Runs a host or worker part for the host at the other end, the same in the host's process as in one of its own. */
export function runPart(
  channel: Channel,
  { load, threw, closed, inspectActor = () => {} }: RunPartOptions,
): { actorAt: (path: string) => Served } {
  const registry = new Registry();
  const life = new AbortController();
  const calls = new Map<string, AbortController>();
  const relays = new Map<string, () => void>();
  const actorAt = (path: string): Served =>
    registry
      .read(actors)
      .values()
      .map((find) => find(path))
      .find(Boolean) ?? nobodyAt(path);

  const within = async <Result>(given: ThreadCall, work: (call: Call) => Promise<Result>): Promise<Result> => {
    const stop = new AbortController();
    calls.set(given.id, stop);
    const ask: Call["ask"] = (question) => peer.ask(partOwner, "ask", { call: given.id, question });
    const call = {
      ...given,
      input: JSON.parse(given.input) as unknown,
      signal: AbortSignal.any([stop.signal, life.signal]),
      ask,
    };
    return work(call).finally(() => calls.delete(given.id));
  };
  const runTool = async (call: Call): Promise<ToolResult> => {
    try {
      const tool = registry.read(tools).find(({ name }) => name === call.name) ?? nobodyAt(call.name);
      const output = await tool.run({ ...call, input: Refusal.unlessValid(tool.parameters, call.input, "arguments") });
      const result = typeof output === "string" ? { text: output } : toolResult.safeParse(output).data;
      if (!result) throw new Error(`The tool ${call.name} must return text.`);
      return result;
    } catch (error) {
      return { text: messageOf(error), isError: true };
    }
  };
  const runGates = async (call: Call): Promise<string | undefined> => {
    for (const gate of registry.read(gates)) {
      const reason: unknown = await gate.check(call);
      if (typeof reason === "string") return reason;
      if (reason !== undefined) throw new Error("A gate must return its reason as text, or undefined.");
    }
    return undefined;
  };

  const logged: KitHost["logged"] = (message) => (error) => {
    peer.send(services, "log-error", { message, error: typeof error === "string" ? error : inspect(error) });
  };

  const control = serve(part.protocol, {
    async start({ id }) {
      const made = await load();
      if (typeof made !== "function") throw new Refusal("invalid", "Its default export must be a function.");
      const contributions = await (made as HostPart)({
        peer,
        store: new KitStore(peer),
        jobs: runner,
        clock: realClock,
        logged,
        inspect: inspectActor,
        signal: life.signal,
      });
      if (!areContributions(contributions))
        throw new Refusal("invalid", "Its function must return a list of contributions.");
      registry.add(id, contributions);
      return offersIn(registry);
    },
    ping: () => {},
    "call-tool": (call) => within(call, runTool),
    gate: (call) => within(call, runGates),
    cancel: ({ call }) => calls.get(call)?.abort(),
    policy: async ({ cwd }) =>
      strictestOf(await Promise.all(registry.read(policies).map(async (ruleFor) => ruleFor(cwd)))),
    async variables({ cwd, sandboxedThread }) {
      const added = await Promise.all(
        registry.read(variables).map(async (variablesFor) => variablesFor(cwd, sandboxedThread)),
      );
      return Object.fromEntries(added.flatMap((some) => Object.entries(some)));
    },
    "open-sandbox": (request) => registry.read(sandboxes)?.(request),
    "pi-stamp": () => registry.read(piStamp)?.(),
    "list-media": ({ thread }) => registry.read(media)?.list(thread) ?? [],
    "read-media": ({ thread, id }) => registry.read(media)?.read(thread, id) ?? nobodyAt(id),
    async "begin-turn"(start) {
      await Promise.all(registry.read(turnHooks).map((hook) => Promise.try(() => hook.begin(start)).catch(threw)));
    },
    async "before-tool"({ thread }) {
      const hooks = registry.read(turnHooks);
      await Promise.all(hooks.map((hook) => Promise.try(() => hook.beforeTool?.(thread)).catch(threw)));
    },
    async "end-turn"({ thread, outcome }) {
      await Promise.all(
        registry.read(turnHooks).map((hook) => Promise.try(() => hook.end(thread, outcome)).catch(threw)),
      );
    },
    "plan-job": ({ id }) => runner.plan(id),
    "run-step": async (call) =>
      runStep((await Promise.all(registry.read(jobKinds).map(async (load) => load()))).flat(), call),
    async "notify-observers"({ observed }) {
      const observing = registry.read(observers).map((observe) => Promise.try(observe, observed));
      // The host waits for a deletion, and asks again if it fails. Stopping the kit would stop it at each start.
      if (observed.type === "thread-deleted" || observed.type === "host-stopping") await Promise.all(observing);
      else for (const result of observing) result.catch(threw);
    },
    open({ path }) {
      const { protocol, feed } = actorAt(path);
      relays.get(path)?.();
      const published = (_: number, event: unknown): void =>
        peer.send(partOwner, "published", { path, event, state: feed?.snapshot() });
      if (feed) relays.set(path, feed.listen({ published, ended: () => {} }));
      return {
        messages: Object.fromEntries(
          Object.entries(protocol.messages).map(([type, { access, once }]) => [type, { access, once }]),
        ),
        feed: protocol.feed && feed && { access: protocol.feed.access, state: feed.snapshot() },
      };
    },
    close({ path }) {
      relays.get(path)?.();
      relays.delete(path);
    },
  });
  const peer = pair(channel, {
    directory: (path) => {
      if (path === part.path) return control;
      const served = actorAt(path.replace(/^(actor|relayed)\//, ""));
      return path.startsWith("relayed/") ? relayed(served) : served;
    },
    // Whoever asked gets the message, and decides what it means. A bug also needs its stack, which only the log keeps.
    failed(error, to) {
      if (error instanceof TypeError || error instanceof ReferenceError || error instanceof RangeError)
        logged(`A request to ${to} failed`)(error.stack);
    },
    closed() {
      life.abort();
      closed();
    },
  });
  const runner = new JobRunner(peer);
  return { actorAt };
}
