import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { expect } from "vitest";
import { findHost } from "../../actors/cli/reach-host.ts";
import type { MessageType, PayloadOf, Peer, Watch } from "../../machines/protocol/actor.ts";
import { host } from "../../machines/protocol/host.ts";
import { modelsOf } from "../../machines/protocol/models.ts";
import type { PromptContent } from "../../machines/protocol/prompt.ts";
import type { Answer, Question } from "../../machines/protocol/question.ts";
import { settingsOf } from "../../machines/protocol/settings.ts";
import {
  type PromptFate,
  threadAt,
  type ThreadEvent,
  type ThreadProtocol,
  type ThreadView,
} from "../../machines/protocol/thread.ts";
import { threads } from "../../machines/protocol/threads.ts";
import type { Agent } from "./agents.ts";
import { journey } from "./journey.ts";
import type { Sandbox } from "./sandbox.ts";

export const PIXEL = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);

/** One thread, over the link that every client uses. */
export class ThreadDriver {
  readonly id = randomUUID();
  readonly box: Sandbox;
  readonly #runtime: string;
  #peer: Peer | undefined;
  #watch: Watch<ThreadView, ThreadEvent> | undefined;
  #prompt = "";

  constructor(box: Sandbox, runtime: string) {
    this.box = box;
    this.#runtime = runtime;
  }

  get view(): ThreadView {
    const { current } = this.#watch!;
    if (current.status !== "ready") throw new Error(`The thread is ${current.status}.`);
    return current.state;
  }

  async start(text: string, more: Partial<PromptContent> = {}): Promise<void> {
    const first = { id: this.id, cwd: this.box.project, runtime: this.#runtime, text, ...more };
    await (await this.#reach()).ask(threads, "start", first, (this.#prompt = randomUUID()));
    await this.#follow();
  }

  async reconnect(): Promise<void> {
    this.#peer = undefined;
    await this.#follow();
  }

  send(text: string, more: Partial<PromptContent> = {}): Promise<void> {
    return this.#peer!.ask(threadAt(this.id), "prompt", { text, ...more }, (this.#prompt = randomUUID()));
  }

  ask<Type extends MessageType<ThreadProtocol>>(type: Type, payload: PayloadOf<ThreadProtocol, Type>) {
    return this.#peer!.ask(threadAt(this.id), type, payload);
  }

  /** How the last prompt fared. With `answer`, each question on the way gets it. */
  async ended({ answer, seen }: { answer?: Answer; seen?: (question: Question) => void } = {}) {
    const reply = (): void => {
      if (seen) this.view.questions.forEach(seen);
      for (const { id: question } of answer === undefined ? [] : this.view.questions)
        this.#peer!.send(threadAt(this.id), "answer", { question, answer: answer! });
    };
    let fate: PromptFate | undefined;
    this.ask("await-prompt", { prompt: this.#prompt }).then((told) => (fate = told), console.log);
    await expect.poll(() => (reply(), fate)).toBeDefined();
    await expect.poll(() => this.view.info.phase).toBeUndefined();
    return fate!;
  }

  async question() {
    await expect.poll(() => this.view.questions).toHaveLength(1);
    return this.view.questions[0]!;
  }

  async upload(name: string, mime: string, bytes: Buffer) {
    const attachment = { id: randomUUID(), name, mime, size: bytes.length };
    await this.#peer!.ask(host, "upload", { attachment, bytes: new Uint8Array(bytes) });
    return attachment;
  }

  async usageOf(thread: string) {
    this.#peer = undefined;
    return (await this.#reach()).ask(threadAt(thread), "usage", {});
  }

  async catalog() {
    return (await this.#reach()).ask(modelsOf(this.#runtime), "refresh", {});
  }

  async commands() {
    return (await this.#reach()).ask(modelsOf(this.#runtime), "commands", { cwd: this.box.project });
  }

  setKitSetting(entry: string, value: unknown): Promise<void> {
    return this.#peer!.ask(settingsOf(undefined), "set", { level: "host", key: "kitSettings", entry, value });
  }

  async #reach(): Promise<Peer> {
    if (this.#peer) return this.#peer;
    await this.box.tau("link");
    return (this.#peer = (await findHost({ paths: { hostFile: join(this.box.state, "host.json") } } as never))!.peer);
  }

  async #follow(): Promise<void> {
    const watch = (this.#watch = (await this.#reach()).watch(threadAt(this.id)));
    await expect.poll(() => watch.current.status).toBe("ready");
  }
}

/** A journey in a sandbox that has this agent. */
export function agentJourney(agent: Agent) {
  return journey.extend<{ tau: ThreadDriver }>({
    tau: [
      async ({ box, task }, use) => {
        // Whatever a program would ask of its maker ends at the scripted model, which opens no tunnel.
        Object.assign(box.env, { HTTPS_PROXY: box.model.url, NO_PROXY: "127.0.0.1" });
        agent.setUp(box);
        const driven = new ThreadDriver(box, agent.id);
        await use(driven);
        if (task.result?.state === "fail")
          console.log(await box.transcript(driven.id).catch(() => "No thread was started."));
      },
      { auto: true },
    ],
  });
}
