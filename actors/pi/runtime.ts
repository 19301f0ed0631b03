import { availableParallelism } from "node:os";
import { basename, dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createActorWith } from "../../machines/effects.ts";
import { spareWorkerMachine } from "../../machines/pi/spare-worker.ts";
import type { Peer } from "../../machines/protocol/actor.ts";
import type { Finding } from "../../machines/protocol/host.ts";
import type { Catalog, Completion, SlashCommand } from "../../machines/protocol/models.ts";
import { sharedSession } from "../../machines/protocol/pi-bridge.ts";
import { isDisconnected, Refusal } from "../../machines/protocol/refusal.ts";
import {
  type SessionTarget,
  type SideQuestion,
  type SideUsage,
  workerSession,
} from "../../machines/protocol/runtime.ts";
import type { KitAdditions } from "../../machines/protocol/tools.ts";
import type { Directory } from "../../transports/served.ts";
import { RunSlots } from "../host/run-slots.ts";
import type { Accounts, Journal, Runtime, RuntimeSession, SessionListener } from "../host/runtime.ts";
import { SIDE_QUESTION_DEADLINE_MS } from "../host/thread/side-question.ts";
import type { Log } from "../system/log.ts";
import { lowerPriority } from "../system/priority.ts";
import { examineExtension } from "./bridge/install.ts";
import { Terminals } from "./bridge/terminals.ts";
import { piJournal } from "./journal/journal.ts";
import { addUsage } from "./journal/usage.ts";
import type { PiLocations } from "./locations.ts";
import { setupFingerprint } from "./setup.ts";
import { type WorkerLaunch, WorkerProcess } from "./worker-process.ts";

const LIST_DEADLINE_MS = 60_000;

export interface PiRuntimeOptions {
  readonly locations: PiLocations;
  readonly workerScript: string;
  readonly safe: boolean;
  readonly environment: () => Promise<NodeJS.ProcessEnv>;
  readonly tag: string;
  readonly log: Log;
  readonly piParts: (cwd?: string) => Promise<KitAdditions["piParts"]>;
  /** Kits' actors, for their Pi parts. */
  readonly kits: Directory;
  readonly partBroke: WorkerLaunch["partBroke"];
}

/** Pi, with a process for each live thread and a spare that has loaded Pi and waits for a thread. */
export class PiRuntime implements Runtime {
  readonly id = "pi";
  readonly label = "Pi";
  readonly steers = true;
  readonly journal: Journal;
  readonly sharing: Terminals;
  readonly #options: PiRuntimeOptions;
  readonly #loading = new RunSlots(availableParallelism);
  /** The workers that have a session open, by its file. */
  readonly #writers = new Map<string, WorkerProcess>();
  #spare: Promise<WorkerProcess> | undefined;
  readonly #spareWorker = createActorWith(spareWorkerMachine, {
    startSpare: () => void (this.#spare = this.#spawn()),
  }).start();
  #spawned = 0;

  constructor(options: PiRuntimeOptions) {
    this.#options = options;
    this.sharing = new Terminals(options.locations.agentDir, options.safe, options.log);
    this.journal = this.sharing.guarding(piJournal(options.locations));
  }

  readonly models = {
    fingerprint: async (): Promise<string> => {
      const { agentDir } = this.#options.locations;
      const keys = Object.keys(await this.#options.environment()).filter((name) =>
        /KEY|TOKEN|PROFILE|CREDENTIALS/.test(name),
      );
      return [
        agentDir,
        this.#options.safe,
        // Another build may bring another Pi, with other models.
        setupFingerprint(dirname(this.#options.workerScript), [basename(this.#options.workerScript)]),
        setupFingerprint(agentDir),
        setupFingerprint(agentDir, ["auth.json"]),
        JSON.stringify(await this.#options.piParts()),
        ...keys.toSorted(),
      ].join();
    },
    list: (cwd?: string): Promise<Catalog> =>
      this.#askOnce(async (peer) =>
        peer.ask(workerSession, "models", { cwd, piParts: await this.#options.piParts(cwd) }),
      ),
  };

  readonly accounts: Accounts = {
    signIn: (request, stepped) => {
      const taken = this.#take();
      const signIn = (worker: WorkerProcess): Promise<void> => {
        worker.signInStepped = stepped;
        return this.#explained(worker, worker.peer.ask(workerSession, "sign-in", request));
      };
      return {
        ended: taken.then(signIn),
        answer: (prompt, text) =>
          void taken.then(({ peer }) => peer.send(workerSession, "sign-in-answer", { prompt, text })),
        cancel: () => void taken.then((worker) => worker.kill()),
      };
    },
    signOut: (provider) => this.#askOnce((peer) => peer.ask(workerSession, "sign-out", { provider })),
  };

  commands(cwd: string): Promise<SlashCommand[]> {
    return this.#askOnce(async (peer) =>
      peer.ask(workerSession, "commands", { cwd, piParts: await this.#options.piParts(cwd) }),
    );
  }

  complete(request: Completion): Promise<string> {
    return this.#askOnce(async (peer) =>
      peer.ask(workerSession, "complete", { ...request, piParts: await this.#options.piParts() }),
    );
  }

  readonly answerSideQuestion = (question: SideQuestion): Promise<string> =>
    this.#askOnce((peer) => this.#askSideQuestion(peer, question), SIDE_QUESTION_DEADLINE_MS);

  keepSpare(): void {
    this.#spareWorker.send({ type: "host-started" });
  }

  expectLaunch(soon: boolean): void {
    this.#spareWorker.send({ type: "launch-expected", soon });
  }

  launch(listener: SessionListener): RuntimeSession {
    const { priority } = listener;
    const taking = priority === "normal" || this.#spare ? this.#take() : this.#spawnInTurn();
    const logError = (message: string, error: unknown): void => this.#options.log.error(message, { error });
    const taken = taking.then((found) => lowerPriority(found.pid, priority, logError).then(() => found));
    this.#spareWorker.send({ type: "launched" });
    let worker: WorkerProcess | undefined;
    let killed = false;
    let prepared: SessionTarget | undefined;
    return {
      prepare: async (target) => {
        worker = await taken;
        if (killed) return;
        worker.listener = listener;
        await this.#explained(worker, worker.peer.ask(workerSession, "prepare", target));
        prepared = target;
        this.#noteWriter(target.journal, worker);
      },
      run: (prompt) => worker?.peer.send(workerSession, "run", { prompt }),
      steer: (turn, prompt) => worker?.peer.send(workerSession, "steer", { turn, prompt }),
      stop: () => worker?.peer.send(workerSession, "stop", {}),
      answer: (question, answer) => worker?.peer.send(workerSession, "answer", { question, answer }),
      rename: async (title) => worker?.peer.ask(workerSession, "rename", { title }),
      addNotice: async (text) => worker?.peer.ask(workerSession, "add-notice", { text }),
      answerSideQuestion: (text) =>
        worker &&
        prepared &&
        this.#explained(
          worker,
          this.#askSideQuestion(worker.peer, { journal: prepared.journal, cwd: prepared.cwd, text }),
        ),
      processes: () => worker?.processes,
      close: async () => worker?.peer.ask(workerSession, "close", {}),
      async kill() {
        killed = true;
        if (worker) await worker.kill();
        else void taken.then((late) => late.kill());
      },
    };
  }

  async examine(): Promise<Finding[]> {
    const { agentDir, relativeSessionDir } = this.#options.locations;
    const { models, defaultModel, problem } = await this.models.list();
    const findings: Finding[] = [{ subject: "Pi", level: "ok", text: `starts, with its configuration in ${agentDir}` }];
    findings.push(
      ...examineExtension(agentDir, dirname(this.#options.workerScript)),
      ...(await this.sharing.examine()),
    );
    if (relativeSessionDir)
      findings.push({
        subject: "Sessions",
        level: "warning",
        text: `Pi's sessionDir is the relative path ${relativeSessionDir}, so Tau does not list the sessions that \`pi\` keeps there`,
        remedy: "Make it an absolute path, or remove the setting.",
      });
    if (problem) findings.push({ subject: "Pi", level: "fault", text: problem, remedy: "Fix or remove that file." });
    if (models.length > 0)
      return [
        ...findings,
        { subject: "Models", level: "ok", text: `${models.length} set up; new threads use ${defaultModel}` },
      ];
    const remedy =
      "Run `tau` and add a provider or a local model server under Settings → Providers, or export a key such as ANTHROPIC_API_KEY and run `tau quit`.";
    return [...findings, { subject: "Models", level: "fault", text: "none is set up", remedy }];
  }

  async #askSideQuestion(peer: Peer, question: SideQuestion): Promise<string> {
    const piParts = await this.#options.piParts(question.cwd);
    const { text, failure, spent } = await peer.ask(workerSession, "side-question", { ...question, piParts });
    if (spent)
      await this.#addUsage(question.journal, spent).catch((error: unknown) =>
        this.#options.log.error("The cost of a side question could not be stored", { error }),
      );
    if (failure) throw new Refusal("failed", failure);
    return text;
  }

  /** A session has one writer, which may have opened it since the question was asked. */
  async #addUsage(journal: string, spent: SideUsage): Promise<void> {
    const [terminal, worker] = [this.sharing.owner(journal), this.#writers.get(journal)];
    if (terminal) await (await terminal.reach()).ask(sharedSession, "add-usage", { journal, spent });
    else if (worker) await worker.peer.ask(workerSession, "add-usage", { journal, spent });
    else addUsage(journal, spent);
  }

  #noteWriter(journal: string, worker: WorkerProcess): void {
    if (this.#writers.get(journal) === worker) return;
    this.#writers.set(journal, worker);
    void worker.exited.then(() => this.#writers.get(journal) === worker && this.#writers.delete(journal));
  }

  /** Such a question loads the user's extensions, so that process cannot go on to serve a thread. */
  async #askOnce<Reply>(ask: (peer: Peer) => Promise<Reply>, deadlineMs = LIST_DEADLINE_MS): Promise<Reply> {
    const worker = await this.#take();
    const deadline = sleep(deadlineMs, undefined, { ref: false }).then(() =>
      Promise.reject(new Error(`Pi did not answer within ${deadlineMs / 1000} seconds.`)),
    );
    return Promise.race([this.#explained(worker, ask(worker.peer)), deadline]).finally(() => worker.kill());
  }

  /** A broken link says little; the way the process ended says more. */
  async #explained<Reply>(worker: WorkerProcess, asked: Promise<Reply>): Promise<Reply> {
    try {
      return await asked;
    } catch (error) {
      throw isDisconnected(error) ? new Error(await worker.exited) : error;
    }
  }

  async #take(): Promise<WorkerProcess> {
    const waiting = this.#spare;
    this.#spare = undefined;
    this.#spareWorker.send({ type: "taken" });
    const spare = await waiting;
    return spare?.alive ? spare : this.#spawn();
  }

  /** Thirty sub-agents loading Pi at once would leave the host no share of the processor. */
  #spawnInTurn(): Promise<WorkerProcess> {
    return new Promise((resolve) => {
      const giveWay = this.#loading.request(() => {
        const spawned = this.#spawn();
        resolve(spawned);
        void Promise.allSettled([spawned.then(({ peer }) => peer.ask(workerSession, "loaded", {}))]).then(() =>
          giveWay(),
        );
      });
    });
  }

  async #spawn(): Promise<WorkerProcess> {
    const { workerScript, safe, environment, locations, tag, log, kits, partBroke } = this.#options;
    const env = { ...(await environment()), PI_CODING_AGENT_DIR: locations.agentDir };
    const offline = process.env.TAU_OFFLINE === "1" ? { PI_OFFLINE: "1" } : {};
    const args = [workerScript, ...(safe ? ["--safe"] : [])];
    return new WorkerProcess({
      args,
      env: { ...env, ...offline },
      tag: `${tag}${++this.#spawned}/`,
      log,
      kits,
      partBroke,
    });
  }
}
