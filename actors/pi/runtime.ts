import { basename, dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Finding } from "../../machines/protocol/host.ts";
import type { Catalog, Completion, SlashCommand } from "../../machines/protocol/models.ts";
import { sharedSession } from "../../machines/protocol/pi-bridge.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import type { SessionTarget, SideQuestion, SideUsage } from "../../machines/protocol/runtime.ts";
import type { KitAdditions } from "../../machines/protocol/tools.ts";
import type { Directory } from "../../transports/served.ts";
import type { Accounts, Journal, Runtime, RuntimeSession, SessionListener } from "../host/runtime.ts";
import { SIDE_QUESTION_DEADLINE_MS } from "../host/thread/side-question.ts";
import type { Log } from "../system/log.ts";
import { examineExtension } from "./bridge/install.ts";
import { Terminals } from "./bridge/terminals.ts";
import { piJournal } from "./journal/journal.ts";
import { addUsage } from "./journal/usage.ts";
import type { PiLocations } from "./locations.ts";
import type { PiWork } from "./may-share.ts";
import { setupFingerprint } from "./setup.ts";
import type { WorkerLease } from "./worker-lease.ts";
import { WorkerPool } from "./worker-pool.ts";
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

/** Pi as a runtime. All of its work is done in worker processes. */
export class PiRuntime implements Runtime {
  readonly id = "pi";
  readonly label = "Pi";
  readonly steers = true;
  readonly journal: Journal;
  readonly sharing: Terminals;
  readonly #options: PiRuntimeOptions;
  readonly #pool: WorkerPool;
  /** The leases that have a session open, by its file. */
  readonly #writers = new Map<string, WorkerLease>();
  #spawned = 0;

  constructor(options: PiRuntimeOptions) {
    this.#options = options;
    this.#pool = new WorkerPool(options.locations.agentDir, () => this.#spawn(), options.log);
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
      this.#askOnce({ cwd }, (lease, piParts) => lease.ask("models", { cwd, piParts })),
  };

  readonly accounts: Accounts = {
    signIn: (request, stepped) => {
      const taken = this.#pool.leaseWhole();
      const signIn = (lease: WorkerLease): Promise<void> => {
        lease.signInStepped = stepped;
        return lease.ask("sign-in", request);
      };
      return {
        ended: taken.then(signIn),
        answer: (prompt, text) => void taken.then((lease) => lease.send("sign-in-answer", { prompt, text })),
        cancel: () => void taken.then((lease) => lease.release()),
      };
    },
    signOut: (provider) => this.#askOnce({}, (lease) => lease.ask("sign-out", { provider })),
  };

  commands(cwd: string): Promise<SlashCommand[]> {
    return this.#askOnce({ cwd }, (lease, piParts) => lease.ask("commands", { cwd, piParts }));
  }

  complete(request: Completion): Promise<string> {
    return this.#askOnce({}, (lease, piParts) => lease.ask("complete", { ...request, piParts }));
  }

  readonly answerSideQuestion = (question: SideQuestion): Promise<string> =>
    this.#askOnce(question, (lease) => this.#askSideQuestion(lease, question), SIDE_QUESTION_DEADLINE_MS);

  keepSpare(): void {
    this.#pool.spareWorker.send({ type: "host-started" });
  }

  expectLaunch(soon: boolean): void {
    this.#pool.spareWorker.send({ type: "launch-expected", soon });
  }

  launch(listener: SessionListener): RuntimeSession {
    // Pi loads while the kits are asked for their additions.
    if (listener.priority === "normal") this.#pool.standBy();
    let lease: WorkerLease | undefined;
    let killed = false;
    let prepared: SessionTarget | undefined;
    return {
      prepare: async (target) => {
        const work = { cwd: target.cwd, journal: target.journal, ...target.kitAdditions };
        // The user may have added an extension since the last turn.
        if (lease?.isShared && !this.#pool.mayShare(work)) {
          await lease.ask("close", {});
          await lease.release();
          lease = undefined;
        }
        if (!lease && !killed) {
          const leasing = this.#pool.lease(work, listener.priority);
          this.#pool.spareWorker.send({ type: "launched" });
          lease = await leasing;
        }
        if (killed || !lease) return lease?.release();
        lease.listener = listener;
        await lease.ask("prepare", target);
        prepared = target;
        this.#noteWriter(target.journal, lease);
      },
      run: (prompt) => lease?.send("run", { prompt }),
      steer: (turn, prompt) => lease?.send("steer", { turn, prompt }),
      stop: () => lease?.send("stop", {}),
      answer: (question, answer) => lease?.send("answer", { question, answer }),
      rename: async (title) => lease?.ask("rename", { title }),
      addNotice: async (text) => lease?.ask("add-notice", { text }),
      answerSideQuestion: (text) =>
        lease && prepared && this.#askSideQuestion(lease, { journal: prepared.journal, cwd: prepared.cwd, text }),
      processes: () => lease?.processes,
      close: async () => lease?.ask("close", {}),
      async kill() {
        killed = true;
        await lease?.release();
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

  async #askSideQuestion(lease: WorkerLease, question: SideQuestion): Promise<string> {
    const piParts = await this.#options.piParts(question.cwd);
    // The question may open a copy of the session, with extensions that were added after the last turn.
    if (lease.isShared && !this.#pool.mayShare({ cwd: question.cwd, piParts }))
      return this.answerSideQuestion(question);
    const { text, failure, spent } = await lease.ask("side-question", { ...question, piParts });
    if (spent)
      await this.#addUsage(question.journal, spent).catch((error: unknown) =>
        this.#options.log.error("The cost of a side question could not be stored", { error }),
      );
    if (failure) throw new Refusal("failed", failure);
    return text;
  }

  /** A session has one writer, which may have opened it since the question was asked. */
  async #addUsage(journal: string, spent: SideUsage): Promise<void> {
    const [terminal, lease] = [this.sharing.owner(journal), this.#writers.get(journal)];
    if (terminal) await (await terminal.reach()).ask(sharedSession, "add-usage", { journal, spent });
    else if (lease) await lease.ask("add-usage", { journal, spent });
    else addUsage(journal, spent);
  }

  #noteWriter(journal: string, lease: WorkerLease): void {
    if (this.#writers.get(journal) === lease) return;
    this.#writers.set(journal, lease);
    void lease.ended.then(() => this.#writers.get(journal) === lease && this.#writers.delete(journal));
  }

  async #askOnce<Reply>(
    work: PiWork,
    ask: (lease: WorkerLease, piParts: KitAdditions["piParts"]) => Promise<Reply>,
    deadlineMs = LIST_DEADLINE_MS,
  ): Promise<Reply> {
    const piParts = await this.#options.piParts(work.cwd);
    const lease = await this.#pool.lease({ ...work, piParts });
    const deadline = sleep(deadlineMs, undefined, { ref: false }).then(() =>
      Promise.reject(new Error(`Pi did not answer within ${deadlineMs / 1000} seconds.`)),
    );
    return Promise.race([ask(lease, piParts), deadline]).finally(() => lease.release());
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
