// The real host core behind a real link, with a runtime and kits that do only what a test tells them to.
import { onTestFinished } from "vitest";
import { HostCore } from "../../actors/host/core.ts";
import type { ToolSource } from "../../actors/host/mcp.ts";
import type { KitHooks } from "../../actors/host/platform/hooks.ts";
import type { SessionListener } from "../../actors/host/runtime.ts";
import type { NewThread } from "../../actors/host/store/thread-table.ts";
import { defaultSettings, type Settings } from "../../machines/host/settings.ts";
import type { Caller } from "../../machines/protocol/actor.ts";
import type { Outcome } from "../../machines/protocol/prompt.ts";
import { messageOf, Refusal } from "../../machines/protocol/refusal.ts";
import type { RuntimeEvent } from "../../machines/protocol/runtime.ts";
import { threadAt, type ThreadView } from "../../machines/protocol/thread.ts";
import type { Item } from "../../machines/protocol/transcript.ts";
import { memoryChannels } from "../../transports/memory.ts";
import { pair } from "../../transports/pair.ts";
import { outcomeOf } from "./frames.ts";
import { flush } from "./manual-clock.ts";
import { memoryStore } from "./memory-store.ts";

/** Each part replaces members of the usual one. */
export interface HostParts {
  runtime?: object;
  journal?: object;
  session?: object;
  kits?: Partial<KitHooks>;
  world?: object;
  settings?: Partial<Settings>;
  thread?: Partial<NewThread>;
}

export const notice = (text: string): Item => ({ kind: "notice", id: text, at: 0, level: "info", text });

/** A host with the thread `t`, which is at rest and watched. Helpers that name no thread act on that one. */
export async function threadHost(parts: HostParts = {}) {
  const store = memoryStore();
  const { clock } = store;
  const journals = new Map<string, Item[]>();
  const sessions: { listener: SessionListener; target?: any; prompts: any[] }[] = [];
  const mcp: ToolSource[] = [];
  const [done, observed, logged] = [[], [], []] as [string[], any[], string[]];
  const did = (...words: (string | number | boolean | null | undefined)[]): void =>
    void done.push(words.filter((word) => word !== undefined).join(" "));

  const launch = (listener: SessionListener) => {
    const session: (typeof sessions)[0] = { listener, prompts: [] };
    sessions.push(session);
    return {
      prepare: async (target: unknown) => void (session.target = target),
      run: (prompt: any) => (session.prompts.push(prompt), did("run", prompt.text)),
      steer: (turn: string, prompt: any) => did("steer", turn, prompt.text),
      stop: () => did("stop"),
      answer: (question: string, answer: string) => did("answer", question, answer),
      rename: async (title: string) => did("session rename", title),
      close: async () => did("close"),
      kill: async () => did("kill"),
      ...parts.session,
    };
  };
  const journal = {
    create: ({ id }: { id: string }) => (journals.set(`new ${id}`, []), `new ${id}`),
    mark: (locator: string) => journals.get(locator)?.length,
    latest: (locator: string, mark = journals.get(locator)!.length) => {
      return { items: journals.get(locator)!.slice(0, mark), older: null, mark };
    },
    promptsSince: (locator: string, mark: number) =>
      new Set(
        journals
          .get(locator)!
          .slice(mark)
          .map(({ id }) => id),
      ),
    tally: async () => ({ mark: 0, byModel: new Map(), turns: 0 }),
    mend: (locator: string, given?: { text: string; mark: number }) => {
      did("mend", given?.mark);
      if (given) journals.get(locator)!.push(notice(given.text));
    },
    addNotice: (locator: string, text: string) => journals.get(locator)!.push(notice(text)),
    rename: (_: string, title: string) => did("journal rename", title),
    trash: async () => did("trash"),
    ...parts.journal,
  };
  const models = { fingerprint: async () => "", list: async () => ({ models: [{ key: "a" }, { key: "b" }] }) };
  const runtime = { id: "pi", label: "Agent", steers: true, journal, launch, models, ...parts.runtime };
  const settings = { ...defaultSettings(0), ...parts.settings };
  const world = {
    ...store,
    runtimes: { get: () => runtime, values: () => [runtime], default: "pi" },
    settings: () => settings,
    attachments: {
      check(files: { name: string }[] = []) {
        if (files.some(({ name }) => name === "missing")) throw new Refusal("not-found", "An attachment is missing.");
      },
      named: (text: string, files: { name: string }[]) => `${text} with ${files.map(({ name }) => name).join()}`,
      resolve: (prompt: object) => ({ ...prompt, images: [] }),
      prune() {},
    },
    isFolder: () => true,
    kits: {
      additionsFor: async () => ({ tools: [] }),
      gate: async () => undefined,
      callTool: async ({ name }: { name: string }) => ({ text: `${name} ran` }),
      notifyObservers: (event: object) => observed.push(event),
      ...parts.kits,
    },
    connectMcp: (source: ToolSource) => ({ entry: { token: mcp.push(source) }, revoke: () => did("revoke") }),
    otherHosts: { publish() {}, read: () => [] },
    inspect() {},
    logError: (message: string, error: unknown) => logged.push(`${message}: ${messageOf(error)}`),
    ...parts.world,
  };
  const addThread = (id: string, fields?: Partial<NewThread>) => (journals.set(id, []), store.addThread(id, fields));
  addThread("t", parts.thread);

  const start = () => {
    const made = new HostCore({
      world: world as never,
      index: { catchUp: async () => {}, search: async () => [] },
      bin: { retentionMs: Infinity, pathOf: String, empty: async () => {} },
      resolveFolder: String,
      escalate: (error) => logged.push(`Escalated: ${messageOf(error)}`),
    });
    made.start();
    const [near, far] = memoryChannels();
    pair(far, { directory: made.directory, closed() {} });
    const peer = pair(near, { directory: made.directory, closed() {} });
    return { core: made, peer, watch: peer.watch(threadAt("t")), hangUp: () => near.close() };
  };
  let running = start();
  const crash = async () => {
    running.hangUp();
    await flush();
    running.core.jobs.dispose();
    running.core.loaded.dispose();
  };
  onTestFinished(crash);
  await flush();

  const sessionOf = (thread: string) => sessions.findLast(({ target }) => (target?.thread ?? "t") === thread)!;
  /** Gives the function that tells how the command stands. */
  const begin = (type: string, payload: object = {}, { thread = "t", id = undefined as string | undefined } = {}) =>
    outcomeOf(running.peer.ask(threadAt(thread), type as never, payload as never, id));
  const report = (...events: RuntimeEvent[]) => (
    events.forEach((event) => sessionOf("t").listener.report(event)),
    flush()
  );
  const host = {
    ...store,
    journals,
    sessions,
    mcp,
    observed,
    logged,
    settings,
    addThread,
    begin,
    report,
    crash,
    get core() {
      return running.core;
    },
    get peer() {
      return running.peer;
    },
    get watch() {
      return running.watch;
    },
    get view(): ThreadView {
      return (running.watch.current as { state: ThreadView }).state;
    },
    get listener(): SessionListener {
      return sessionOf("t").listener;
    },
    /** What the host has done to the runtime and the journal since the last call. */
    done: () => done.splice(0),
    texts: () => host.view.items.map(({ text }) => text),
    queue: () => host.view.queue.map(({ id, state }) => `${id} ${state}`),
    told: (type: string) => observed.filter((event) => event.type === type),
    ask: (type: string, payload?: object, thread?: string) => begin(type, payload, { thread })(),
    /** As a client with that device and access asks. */
    async askAs(caller: Caller, type: string, payload: object = {}, id = type) {
      const served = await running.core.directory("thread/t");
      return outcomeOf(Promise.try(() => served.handlers[type]!(payload, { id, caller })))();
    },
    prompt: (id: string, content: object = {}, thread?: string) =>
      begin("prompt", { text: id, ...content }, { thread, id })(),
    /** The runtime writes an item to the journal, and reports that. */
    write(item: Item) {
      const mark = journals.get("t")!.push(item);
      return report({ type: "item-added", item }, { type: "journal-reached", mark });
    },
    take: (id: string) => host.write({ kind: "user", id, at: 0, text: id, prompt: id }),
    /** Sends a prompt, which the runtime then takes. */
    async run(id: string, content?: object) {
      await host.prompt(id, content);
      await host.take(id);
      host.done();
    },
    end(turn: string, outcome: Outcome = { kind: "completed" }, thread = "t") {
      if (thread !== "t") journals.get(thread)!.push(notice(turn));
      sessionOf(thread).listener.report({ type: "turn-ended", turn, outcome });
      return flush();
    },
    pass: (ms: number) => (clock.advance(ms), flush()),
    async restart(meanwhile?: () => unknown) {
      await crash();
      meanwhile?.();
      host.done();
      running = start();
      await flush();
    },
  };
  return host;
}
