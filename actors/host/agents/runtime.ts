import { hash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import type { AgentInstance } from "../../../machines/kit/agent-program.ts";
import { agent, type Launch, SIGNED_OUT, type ThreadSetup, TOO_OLD } from "../../../machines/protocol/agent.ts";
import type { Finding } from "../../../machines/protocol/host.ts";
import type { NewQuestion } from "../../../machines/protocol/kit-part.ts";
import type { Catalog, ProgramState, SlashCommand } from "../../../machines/protocol/models.ts";
import { type Answer, TRUST_ANSWERS, trustQuestion } from "../../../machines/protocol/question.ts";
import { messageOf, Refusal } from "../../../machines/protocol/refusal.ts";
import type { SandboxRequest } from "../../../machines/protocol/sandbox.ts";
import type { FolderVariables } from "../../../machines/protocol/tools.ts";
import { projectOf } from "../../system/worktree-folders.ts";
import type { Config } from "../config/config.ts";
import type { Kit } from "../platform/kit.ts";
import type { Accounts, Journal, Runtime, RuntimeSession, SessionListener } from "../runtime.ts";
import { Transcript } from "../store/transcripts.ts";
import type { HostDependencies } from "../thread/dependencies.ts";
import { SIDE_QUESTION_DEADLINE_MS } from "../thread/side-question.ts";
import { accountsOf } from "./accounts.ts";
import type { ImportTarget } from "./importer.ts";
import { projectHasAny, fingerprintOf, homeOf, locate } from "./locate.ts";
import { followAllOutside, followOutside } from "./outside-changes.ts";
import { sandboxNeedsOf } from "./sandbox-needs.ts";
import { AgentSession } from "./session.ts";
import { askSideQuestion } from "./side-question.ts";
import { type AgentOwner, AgentWorker, IGNORING_OWNER, type Start } from "./worker.ts";

const ASK_DEADLINE_MS = 60_000;

export interface AgentDependencies extends Pick<HostDependencies, "database" | "clock" | "inspect" | "logError"> {
  readonly journal: Journal;
  readonly config: Pick<Config, "levels" | "trust">;
  readonly environment: () => Promise<NodeJS.ProcessEnv>;
  readonly folders: string;
  readonly tauVersion: string;
  readonly changed: (thread: string) => void;
  readonly instance: (id: string) => AgentInstance | undefined;
  /** Waits until the kits are known, and throws if no enabled kit offers the runtime. */
  readonly offer: (id: string) => Promise<{ instance: AgentInstance; kit: Kit }>;
}

function missing({ label, command, named, variable, program }: AgentInstance): string {
  if (!named) return `${label} is not installed. ${program.install ?? `No \`${command}\` is on the PATH.`}`;
  const where = variable ?? "its card under Settings → Providers";
  return `${label} cannot start: there is no program ${command}. Enter a full path, or the name of a program on your PATH, in ${where}.`;
}

/** A runtime that a kit drives. Its threads can be read whether or not that kit is there. */
export class AgentRuntime implements Runtime {
  readonly id: string;
  readonly journal: Journal;
  readonly accounts: Accounts;
  readonly sandboxed = true;
  readonly #deps: AgentDependencies;

  constructor(id: string, deps: AgentDependencies) {
    this.id = id;
    this.#deps = deps;
    this.journal = deps.journal;
    this.accounts = accountsOf(this);
  }

  get label(): string {
    return this.#deps.instance(this.id)?.label ?? this.id;
  }

  get steers(): boolean {
    return this.#deps.instance(this.id)?.program.steers ?? false;
  }

  get gated(): boolean {
    return this.#deps.instance(this.id)?.program.gated ?? false;
  }

  get compacts(): boolean {
    return this.#deps.instance(this.id)?.program.compacts ?? false;
  }

  get answerSideQuestion(): Runtime["answerSideQuestion"] {
    if (!this.#deps.instance(this.id)?.program.sideQuestions) return undefined;
    return ({ journal, cwd, text }) => {
      const { database, clock } = this.#deps;
      const transcript = new Transcript(database, journal);
      const { conversation, fork } = transcript.facts;
      return this.askOnce(
        (worker) => askSideQuestion(worker, transcript, { text, inTurn: false, now: () => clock.now() }),
        { cwd, aside: fork ?? { conversation }, deadlineMs: SIDE_QUESTION_DEADLINE_MS },
      );
    };
  }

  readonly models = {
    fingerprint: async (): Promise<string> => {
      const { instance, environment, folders, tauVersion } = this.#deps;
      const found = instance(this.id);
      // Hashed, since a variable of the instance may hold a key.
      return hash(
        "sha256",
        tauVersion + (found ? fingerprintOf(found, await locate(found, await environment(), folders)) : ""),
      );
    },
    list: (): Promise<Catalog> => this.#describe(),
  };

  launch(listener: SessionListener): RuntimeSession {
    return new AgentSession(
      {
        ...this.#deps,
        label: () => this.label,
        startFor: (cwd, thread, variables) => this.startFor(cwd, thread, variables),
        isTrusted: (cwd, ask) => this.#isTrusted(cwd, ask),
      },
      listener,
    );
  }

  async sandboxNeeds(mcpUrl: string): Promise<SandboxRequest["program"]> {
    const { offer, environment, folders } = this.#deps;
    const { instance } = await offer(this.id);
    const needs = sandboxNeedsOf(instance, (await locate(instance, await environment(), folders)).env);
    return needs && { ...needs, mcpUrl };
  }

  async followOutside(
    threads: string | Parameters<typeof followAllOutside>[2],
    target: Omit<ImportTarget, "database">,
  ): Promise<void> {
    const { instance, environment, folders, database } = this.#deps;
    const found = instance(this.id);
    const pattern = found?.program.historyFile;
    if (!found || !pattern) return;
    const { executable, env } = await locate(found, await environment(), folders);
    const files = { home: homeOf(found.program, env), pattern };
    const changed: ImportTarget["changed"] = (id, isRewritten) => {
      target.changed(id, isRewritten);
      this.#deps.changed(id);
    };
    if (!executable) return;
    if (typeof threads === "string") await followOutside(this, { ...target, database, changed }, threads, files);
    else await followAllOutside(this, { ...target, database, changed }, threads, files);
  }

  async commands(cwd: string): Promise<SlashCommand[]> {
    const { projectFiles } = (await this.#deps.offer(this.id)).instance.program;
    // Nothing has been sent yet, so a program that may run any of a project's code does not start there.
    const isSafe = projectFiles ? await this.#isTrusted(cwd) : this.#deps.config.levels(cwd).trusted === true;
    const where = isSafe ? cwd : undefined;
    return this.askOnce(({ peer }) => peer.ask(agent, "commands", {}), { cwd: where });
  }

  /** A program that the user has neither installed nor configured is not reported. */
  async examine(): Promise<Finding[]> {
    const { program, problem = "" } = await this.#describe();
    if (program?.state === "missing" && !this.#deps.instance(this.id)?.named) return [];
    if (program?.state !== "ready")
      return [{ subject: this.label, level: "warning", text: "cannot run a thread", remedy: problem }];
    return [{ subject: this.label, level: "ok", text: `${program.version ?? "starts"}, at ${program.executable}` }];
  }

  /** Without `cwd`, the program starts in an empty folder, so that no project's files count. */
  async startFor(cwd?: string, thread?: ThreadSetup, variables?: FolderVariables): Promise<Start> {
    const { offer, environment, folders, tauVersion } = this.#deps;
    const { instance, kit } = await offer(this.id);
    const { executable, env } = await locate(instance, await environment(), folders, variables);
    if (!executable) throw new Error(missing(instance));
    const { label, args, program } = instance;
    const folder = join(folders, this.id);
    mkdirSync(join(folder, "empty"), { recursive: true });
    const { variable = "" } = program.home ?? {};
    const ownHome = Object.hasOwn(instance.env, variable) ? env[variable] : undefined;
    // Some programs refuse a home that is not there yet.
    if (ownHome && isAbsolute(ownHome)) mkdirSync(ownHome, { recursive: true, mode: 0o700 });
    const about = { kind: program.id, provider: program.providers?.[0] ?? program.id, oldest: program.oldest };
    return {
      kit,
      // Without the home variable, the command would sign in the default account.
      signIn: ownHome ? program.signIn?.replace("`", () => `\`${variable}=${instance.env[variable]} `) : program.signIn,
      launch: {
        ...about,
        label,
        executable,
        env,
        folder,
        tauVersion,
        thread,
        args: [...args],
        cwd: cwd ?? join(folder, "empty"),
      },
    };
  }

  /** Starts the program for one question. */
  async askOnce<Reply>(
    ask: (worker: AgentWorker, version?: string) => Promise<Reply>,
    {
      cwd,
      owner,
      deadlineMs = ASK_DEADLINE_MS,
      ...purpose
    }: { cwd?: string; owner?: Partial<AgentOwner>; deadlineMs?: number } & Pick<Launch, "aside" | "readsHistory"> = {},
  ): Promise<Reply> {
    const start = await this.startFor(cwd);
    const worker = new AgentWorker(
      { ...start, launch: { ...start.launch, ...purpose } },
      { ...IGNORING_OWNER, ...owner },
    );
    const late = Promise.withResolvers<never>();
    const timer = setTimeout(() => late.reject(new Error(`${this.label} did not answer in time.`)), deadlineMs);
    try {
      const asked = worker.greet().then(({ version }) => worker.explained(ask(worker, version)));
      return await Promise.race([asked, late.promise]);
    } finally {
      clearTimeout(timer);
      // If it were killed at once, it could leave one of its own files half written.
      void worker.close(this.#deps.logError).then(() => worker.kill());
    }
  }

  async #describe(): Promise<Catalog> {
    const { offer, environment, folders } = this.#deps;
    const { instance } = await offer(this.id);
    const { executable } = await locate(instance, await environment(), folders);
    const known = { executable, variable: instance.variable, signsIn: instance.program.signsIn };
    const unable = (state: ProgramState, problem: string, version?: string): Catalog => ({
      models: [],
      modes: [],
      problem,
      program: { ...known, state, version },
    });
    if (!executable) return unable("missing", missing(instance));
    let version: string | undefined;
    try {
      const { account, signsOut, ...listed } = await this.askOnce(({ peer }, greeted) => {
        version = greeted;
        return peer.ask(agent, "describe", {});
      });
      return { ...listed, program: { ...known, state: "ready", version, account, signsOut } };
    } catch (error) {
      const code = error instanceof Refusal ? error.code : undefined;
      return unable(
        code === SIGNED_OUT ? "signed-out" : code === TOO_OLD ? "outdated" : "failed",
        messageOf(error),
        version,
      );
    }
  }

  /** Pi's threads follow the same decision. */
  async #isTrusted(cwd: string, ask?: (question: NewQuestion) => Promise<Answer>): Promise<boolean> {
    const { offer, config } = this.#deps;
    if (!projectHasAny(cwd, (await offer(this.id)).instance.program.projectFiles ?? [])) return true;
    const { trusted } = config.levels(cwd);
    if (trusted !== null || !ask) return trusted === true;
    const answer = TRUST_ANSWERS.get(await ask(trustQuestion(`${projectOf(cwd)} has its own ${this.label} settings`)));
    if (answer !== undefined) await config.trust(cwd, answer);
    return answer === true;
  }
}
