// Several tabs of one device on one storage, against the real host core. What a screen says about a prompt must be what
// happens to it.
import assert from "node:assert/strict";
import { Database } from "../../../actors/host/store/database.ts";
import { migrate } from "../../../actors/host/store/migrations.ts";
import { releaseOf } from "../../../machines/client/composer/prompt-settings.ts";
import { takeBack } from "../../../machines/client/composer/take-back.ts";
import { isPrompt } from "../../../machines/client/outbox/outbox.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { threadAt } from "../../../machines/protocol/thread.ts";
import type { Channel } from "../../../transports/channel.ts";
import { flush } from "../../support/manual-clock.ts";
import { Random } from "../../support/random.ts";
import { SharedStorage } from "../../support/shared-storage.ts";
import type { Counts } from "../simulate.ts";
import { SimulatedWorld, type Wire } from "../world.ts";
import { Promises } from "./promises.ts";
import { CATALOG, Tab } from "./tab.ts";

const ACTIONS = 24;
const MAX_TABS = 3;
const OUTBOX = "tau.outbox.";

/** One store serves every seed, since making its tables would take most of a seed's time. */
const database = new Database(":memory:");
migrate(database);

type Actions = Record<string, () => unknown>;

class Simulation {
  readonly #random: Random;
  readonly #world: SimulatedWorld;
  readonly #promises: Promises;
  readonly #counts: Counts;
  readonly #storage = new SharedStorage();
  readonly #tabs: Tab[] = [];
  readonly #threads: string[] = [];
  /** New threads whose only prompt the user has discarded, so that a tab may be left on a thread that is not there. */
  readonly #abandoned = new Set<string>();
  /** Links that carry nothing and do not say so. What is on them may still arrive later. */
  readonly #stalled = new Set<Wire>();
  /** The answers that were given since the whole device's network fell silent. Absent while it works. */
  #silence: Set<string> | undefined;
  /** The device's id on the host, and the one that its token is for. They differ from a revoke until the next pairing. */
  #pairing = { admitted: 0, held: 0 };
  #made = 0;

  constructor(seed: number, counts: Counts) {
    for (const table of ["threads", "prompts", "receipts", "memos"]) database.run(`DELETE FROM ${table}`);
    const random = (this.#random = new Random(seed));
    const world = (this.#world = new SimulatedWorld(random, database));
    this.#counts = counts;
    this.#promises = new Promises(world, (what) => this.#count(what));
    const { agent } = world;
    const runtimeFor = agent.runtimeFor.bind(agent);
    const models = { fingerprint: async () => "", list: async () => CATALOG };
    agent.runtimeFor = (life) => ({ ...runtimeFor(life), models });
    agent.asksFor = "input";
    agent.curiosity = random.pick([0, 0.5]);
    // A refusal that does not last, so that another copy of the same prompt would be accepted.
    const fussiness = random.pick([0, 0.3]);
    world.attachments.check = () => {
      if (agent.misbehaves(fussiness)) throw new Refusal("busy", "Not now.");
    };
    world.authenticate = ({ token }) =>
      Number(token) === this.#pairing.admitted ? { device: `phone${Number(token)}`, access: "write" } : undefined;
    world.startHost();
  }

  async run(): Promise<void> {
    this.#openTab(this.#newDraft.bind(this));
    await this.#runFor(0);
    const faultiness = this.#random.pick([0.1, 0.25]);
    for (let step = 0; step < ACTIONS; step++) {
      const tab = this.#random.pick(this.#tabs);
      const actions = this.#random.chance(faultiness) ? this.#faults(tab) : this.#userActions(tab);
      for (let tries = 0; tries < 3 && !this.#act(actions); tries++);
      await this.#settle();
      for (let steps = this.#random.pick([0, 2, 6]); steps > 0 && this.#work(); steps--) await this.#settle();
      await this.#pass(this.#random.chance(0.15) ? 1100 : 1);
    }
    await this.#finish();
  }

  close(): void {
    for (const tab of this.#tabs) tab.close();
    this.#world.crash();
  }

  #count(what: string): void {
    this.#counts.set(what, (this.#counts.get(what) ?? 0) + 1);
  }

  #act(actions: Actions): boolean {
    const [name, action] = this.#random.pick(Object.entries(actions));
    const happened = Boolean(action());
    if (happened) this.#count(name.replace(/ \d$/, ""));
    return happened;
  }

  readonly #dial = (): Channel => {
    const channel = this.#world.dial();
    if (this.#silence) this.#stalled.add([...this.#world.wires].at(-1)!);
    return channel;
  };

  #openTab(show: (tab: Tab) => unknown): Tab {
    const tab = new Tab(this.#dial, this.#world.clock, this.#storage, () =>
      String(this.#pairing.held).padStart(32, "0"),
    );
    this.#tabs.push(tab);
    show(tab);
    return tab;
  }

  #closeTab(tab: Tab): true {
    tab.close();
    this.#tabs.splice(this.#tabs.indexOf(tab), 1);
    return true;
  }

  #newDraft(tab: Tab): true {
    const thread = `thread${this.#threads.length}`;
    this.#threads.push(thread);
    tab.drafts.change(thread, { fresh: { at: 0, cwd: "/project" } });
    tab.open(thread);
    return true;
  }

  /** Only a thread or draft that the device can know of has an address. */
  #show(tab: Tab, thread: string): unknown {
    this.#storage.tellAll();
    const isKnown = tab.drafts.of(thread).fresh || tab.outbox.current.prompts.some((item) => item.thread === thread);
    return isKnown || this.#exists(thread) ? (tab.open(thread), true) : this.#newDraft(tab);
  }

  #exists(thread: string): boolean {
    return database.get("SELECT 1 FROM threads WHERE id = ?", thread) !== undefined;
  }

  #faults(tab: Tab): Actions {
    const [world, random] = [this.#world, this.#random];
    const another = (): Tab => this.#openTab((opened) => this.#show(opened, tab.thread));
    const wire = random.pick([...world.wires]) as Wire | undefined;
    return {
      "open a tab": () => this.#tabs.length < MAX_TABS && another(),
      "open a tab 2": () => this.#tabs.length < MAX_TABS && another(),
      "close a tab": () => this.#tabs.length > 1 && this.#closeTab(tab),
      reload: () => this.#closeTab(tab) && another(),
      cut: () => wire && (wire.cut(), true),
      "stall a link": () => wire && this.#stalled.add(wire),
      "silent network": () => {
        // An answer that is on its way already may have had its proof that the link works.
        if (this.#silence || tab.outbox.current.all.some(({ answer }) => answer)) return false;
        for (const open of world.wires) this.#stalled.add(open);
        return (this.#silence = new Set());
      },
      revoke: () => this.#pairing.admitted === this.#pairing.held && this.#revoke(),
      "full disk": () => (world.diskFull = random.chance(0.3)),
      restart: () => random.chance(0.3) && !world.diskFull && (this.#repair(), world.crash(), world.startHost(), true),
      repair: () => this.#repair(),
      "repair 2": () => this.#repair(),
    };
  }

  #revoke(): boolean {
    const world = this.#world;
    if (world.diskFull) return false;
    world.host!.core.deviceRevoked(`phone${this.#pairing.admitted++}`);
    for (const wire of world.wires) wire.cut();
    const accepted = new Set(world.prompts().map(({ id }) => id));
    for (const { id, content } of this.#stored().filter(isPrompt))
      if (!accepted.has(id)) this.#promises.written.get(content.text)!.barred ??= "its device was revoked";
    return true;
  }

  #repair(): true {
    for (const wire of this.#stalled) if (this.#random.chance(0.3)) wire.cut();
    this.#stalled.clear();
    this.#silence = undefined;
    this.#world.diskFull = false;
    this.#pairing.held = this.#pairing.admitted;
    for (const { connection } of this.#tabs) connection.actor.send({ type: "wake" });
    return true;
  }

  #stored() {
    return [...this.#storage.values].filter(([key]) => key.startsWith(OUTBOX)).map(([, text]) => JSON.parse(text));
  }

  #userActions(tab: Tab): Actions {
    const [random, { thread, view, drafts, outbox }] = [this.#random, tab];
    // A page shows nothing to act on until it has been welcomed once.
    if (tab.list.current.status !== "ready") return { wait: () => true };
    const ask = (type: "stop" | "resume" | "send-now", payload = {}): unknown =>
      tab.online &&
      tab.connection.peer
        .ask(threadAt(thread), type, payload as never)
        .catch((error) => assert(error instanceof Refusal));
    const release = (type: "resume" | "send-now", payload = {}): unknown => {
      const choices = releaseOf(drafts.of(thread), view);
      for (const { text, state } of view?.queue ?? []) if (state === "held") this.#promises.released(text, choices);
      return ask(type, { ...payload, ...choices });
    };
    const among = (...states: string[]) =>
      random.pick(tab.pending.filter(({ state, continuation }) => !continuation && states.includes(state)));
    const open = ["waiting", "held", "sending", "late", "offline", "blocked", "refused", "unconfirmed"];
    return {
      prompt: () => this.#send(tab),
      "prompt 2": () => this.#send(tab),
      "prompt 3": () => this.#send(tab),
      steer: () => view?.info.phase && this.#send(tab, true),
      "queue two and steer": () => view?.info.phase && this.#send(tab) && this.#send(tab) && this.#send(tab, true),
      "choose a setting": () => {
        const choice = random.chance(0.5)
          ? { model: random.pick(CATALOG.models).key }
          : { mode: random.pick(["plan", "default"]) };
        return (drafts.change(thread, choice), true);
      },
      "switch threads": () =>
        this.#threads.length < 2 ? this.#newDraft(tab) : this.#show(tab, random.pick(this.#threads)),
      "take back": () => this.#takeBack(tab, among(...open)),
      "send again": () => this.#retry(tab, among("refused", "unconfirmed")?.id),
      stop: () => view?.info.phase && ask("stop"),
      resume: () => view?.info.resumable && release("resume"),
      "send now": () => {
        const prompt = among("waiting", "held");
        if (prompt) this.#promises.written.get(prompt.content.text)!.sentNow = true;
        return prompt && release("send-now", { prompt: prompt.id });
      },
      answer: () => view?.questions[0] && this.#answer(tab, view.questions[0].id),
      "change an answer": () =>
        view?.questions[0] && this.#answer(tab, view.questions[0].id) && this.#answer(tab, view.questions[0].id),
      dismiss: () => {
        const failed = outbox.current.all.find((item) => !isPrompt(item) && item.refusal !== undefined);
        return failed && (outbox.send({ type: "discard", id: failed.id }), true);
      },
    };
  }

  #send(tab: Tab, steer?: true): boolean {
    const { thread, start, composer, drafts, outbox } = tab;
    // The composer of a thread that the host does not have is locked.
    if (!start && !this.#exists(thread)) return false;
    const text = `prompt${this.#made++}`;
    const barred = this.#pairing.held === this.#pairing.admitted ? undefined : "its device was revoked";
    this.#promises.written.set(text, { text, thread, settings: [composer.shown], barred });
    const content = { ...composer.carried, text, steer };
    outbox.send({ type: "add", prompt: { id: text, thread, at: this.#world.clock.now(), content, start } });
    drafts.sent(thread);
    return true;
  }

  #takeBack(tab: Tab, prompt?: { id: string; content: { text: string; mode?: string } }): boolean {
    tab.outbox.refresh();
    if (!prompt || !tab.pending.some(({ id, state }) => id === prompt.id && state !== "cancelling")) return false;
    const { thread, view, outgoing } = tab;
    const local = outgoing.find(({ id }) => id === prompt.id);
    if (local?.cancelled) return false;
    const edit = !local || this.#random.chance(0.7);
    takeBack(tab, { thread, id: prompt.id, view, edit });
    const written = this.#promises.written.get(prompt.content.text)!;
    written.takenBack = true;
    if (local?.untried) written.barred = "it was taken back before it had left the device";
    if (local?.start) this.#abandoned.add(thread);
    if (edit)
      assert(tab.drafts.of(thread).text.includes(written.text), `${written.text} did not return to the composer.`);
    if (edit && prompt.content.mode === "plan")
      assert.equal(tab.composer.shown.mode, "plan", `${written.text} lost its mode.`);
    return true;
  }

  #retry({ outbox }: Tab, id: string | undefined): boolean {
    outbox.refresh();
    const item = outbox.current.prompts.find((prompt) => prompt.id === id && prompt.refusal !== undefined);
    if (!item) return false;
    outbox.send({ type: "retry", id: item.id });
    const again = outbox.current.prompts.find(({ content }) => content.text === item.content.text)!;
    this.#promises.written.get(item.content.text)!.barred =
      again.device === `phone${this.#pairing.admitted}` ? undefined : "its device was revoked";
    return true;
  }

  #answer({ thread, outbox }: Tab, question: string): true {
    const value = `answer${this.#made++}`;
    for (const earlier of this.#silence ?? [])
      if (earlier.startsWith(`${question} `)) this.#promises.replacedAnswers.add(earlier);
    this.#silence?.add(`${question} ${value}`);
    const answer = { question, value };
    outbox.send({
      type: "add",
      prompt: { id: value, thread, at: this.#world.clock.now(), content: { text: value }, answer },
    });
    return true;
  }

  /** Lets one link deliver what it holds, one tab hear of the others' writes, or one worker go on. */
  #work(): boolean {
    const { wires, agent } = this.#world;
    const queues = [
      ...wires
        .values()
        .filter((wire) => !this.#stalled.has(wire))
        .map(({ deliveries }) => deliveries),
      ...this.#storage.unheard,
    ];
    const steps = [
      ...queues
        .filter((queue) => queue.length > 0)
        .map((queue) => () => queue.splice(0).forEach((deliver) => deliver())),
      ...agent.sessions
        .values()
        .filter(({ busy }) => busy)
        .map((session) => () => {
          for (let step = 0; step < 4 && session.busy && agent.sessions.has(session); step++) session.step();
        }),
    ];
    if (steps.length > 0) this.#random.pick(steps)();
    return steps.length > 0;
  }

  async #settle(): Promise<void> {
    await flush();
    for (const tab of this.#tabs) {
      const { list, views, thread, drafts } = tab;
      const isListed = list.current.status === "ready" && list.current.state.rows.some(({ id }) => id === thread);
      if (isListed && drafts.of(thread).fresh) drafts.started(thread);
      if (!tab.start && !views.view(thread) && this.#exists(thread)) views.of(thread);
    }
    this.#promises.assertKept(this.#tabs);
  }

  /** Time passes, and only timers act. */
  async #pass(ms: number): Promise<void> {
    const { clock } = this.#world;
    const end = clock.now() + ms;
    while (clock.fireNext(end - clock.now())) await this.#settle();
    clock.advance(end - clock.now());
  }

  /** Lets everything happen that happens within that time. */
  async #runFor(ms: number): Promise<void> {
    const { clock } = this.#world;
    const end = clock.now() + ms;
    await this.#settle();
    for (let steps = 0; this.#work() || clock.fireNext(end - clock.now()); steps++) {
      assert(steps < 5000, "The system never comes to rest.");
      await this.#settle();
    }
  }

  async #finish(): Promise<void> {
    const world = this.#world;
    world.agent.calm = true;
    // Twice, since word of a revoke may still be on its way.
    for (const ms of [0, 3000]) {
      this.#repair();
      await this.#runFor(ms);
    }
    const stored = this.#stored();
    for (const tab of this.#tabs) {
      this.#promises.assertShowsAll(tab, stored.map(({ id }): string => id).toSorted());
      const isThere = tab.start || this.#exists(tab.thread) || this.#abandoned.has(tab.thread);
      assert(isThere, "A tab shows a composer for a thread that is not there.");
    }
    for (const { thread, content } of stored)
      assert(
        stored.some((item) => item.thread === thread && item.refusal),
        `${content.text} waits for nothing in its thread.`,
      );

    const [tab] = this.#tabs as [Tab];
    for (const other of this.#tabs.slice(1)) this.#closeTab(other);
    for (
      let round = 0;
      tab.outbox.current.prompts.length > 0 || world.prompts().some(({ state }) => state !== "done");
      round++
    ) {
      // After a revoke, each prompt of a thread takes a Send again of its own.
      assert(round < 20 + this.#promises.written.size, "Some prompts never run.");
      for (const { id } of tab.outbox.current.prompts) this.#retry(tab, id);
      for (const thread of this.#threads.filter((id) => this.#exists(id))) {
        const { ledger, viewer, backend } = world.host!.core.loaded.load(thread);
        for (const { id } of viewer.view.questions) backend.session?.answer(id, true);
        ledger.resume(`resume${this.#made++}`);
      }
      await this.#runFor(2000);
    }
    this.#promises.assertAllSettled();
  }
}

/** Runs one seed. A failure names it. */
export async function simulateClients(seed: number, counts: Counts = new Map()): Promise<void> {
  const simulation = new Simulation(seed, counts);
  try {
    await simulation.run();
  } catch (cause) {
    throw new Error(`Seed ${seed} fails (npm run simulate -- 1 ${seed} clients): ${(cause as Error).message}`, {
      cause,
    });
  } finally {
    simulation.close();
    await flush();
  }
}
