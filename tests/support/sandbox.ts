import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { inRoot } from "../../.config/paths.ts";
import { type Script, ScriptedModel } from "./scripted-model.ts";
import { SessionBuilder } from "./sessions.ts";

export interface Ended {
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

export interface Started {
  readonly child: ChildProcess;
  readonly output: { stdout: string; stderr: string };
  readonly ended: Promise<Ended>;
}

/** Every process of this user, with its command line and environment. */
function processTable(): { pid: number; command: string; environment: string }[] {
  if (process.platform === "darwin") {
    const lines = execFileSync("/bin/ps", ["-xwwE", "-o", "pid=,command="], {
      encoding: "utf8",
      maxBuffer: 1 << 28,
    }).split("\n");
    return lines.map((line) => ({
      pid: Number.parseInt(line),
      command: line.replace(/^ *\d+ | \w+=.*/g, ""),
      environment: `${line} `,
    }));
  }
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const read = (file: string): string => readFileSync(`/proc/${pid}/${file}`, "utf8").replaceAll("\0", " ");
        return [{ pid: Number(pid), command: read("cmdline").trim(), environment: read("environ") }];
      } catch {
        return [];
      }
    });
}

/** A scratch home with a project, a Pi set-up that points at the scripted model, and a clean environment. */
export class Sandbox {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "tau-")));
  readonly home = join(this.root, "home");
  readonly state = join(this.home, ".tau/state");
  readonly agentDir = join(this.home, ".pi/agent");
  readonly project: string;
  readonly model: ScriptedModel;
  /** Goes before each command, to run it in a network namespace. */
  prefix: readonly string[] = [];
  readonly env: NodeJS.ProcessEnv = {
    HOME: this.home,
    TMPDIR: this.root,
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    SHELL: "/bin/sh",
    // Shared, as between a user's starts. Otherwise each test would compile Pi anew.
    NODE_COMPILE_CACHE: inRoot(".cache/compiled"),
    LANG: "C.UTF-8",
    TAU_OFFLINE: "1",
    PI_OFFLINE: "1",
    // So that not even a test that goes online reaches models.dev.
    TAU_RELEASE_DATES_URL: "file:///not/fetched",
    // So that no test starts an agent that this machine has on its PATH.
    ...Object.fromEntries(
      ["CLAUDE_CODE", "CODEX", "GEMINI", "OPENCODE", "CURSOR", "GROK"].map((name) => [
        `TAU_${name}_COMMAND`,
        "/not/installed",
      ]),
    ),
  };

  constructor(model: ScriptedModel, projectName: string) {
    this.model = model;
    this.project = join(this.home, projectName);
  }

  static async create({
    projectName = "project",
    modelName = "First",
    script,
  }: { projectName?: string; modelName?: string; script?: Script } = {}): Promise<Sandbox> {
    const box = new Sandbox(await new ScriptedModel(script).listen(), projectName);
    const common = {
      reasoning: true,
      contextWindow: 1_000_000,
      maxTokens: 64_000,
      cost: { input: 10, output: 50, cacheRead: 0, cacheWrite: 0 },
    };
    const second = script ? [] : [{ id: "second", name: "Second", input: ["text"], ...common }];
    const models = [{ id: "first", name: modelName, input: ["text", "image"], ...common }, ...second];
    box.write(join(box.agentDir, "models.json"), {
      providers: { scripted: { baseUrl: box.model.url, api: "openai-completions", apiKey: "none", models } },
    });
    box.piSettings({});
    // A login shell sets PATH anew, and a program's `#!/usr/bin/env node` would then find this machine's.
    box.write(join(box.home, ".profile"), `PATH="${dirname(process.execPath)}:$PATH"\n`);
    mkdirSync(box.project);
    return box;
  }

  write(path: string, content: string | Buffer | object): void {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content));
  }

  piSettings(settings: object): void {
    this.write(join(this.agentDir, "settings.json"), {
      defaultProvider: "scripted",
      defaultModel: "first",
      retry: { enabled: false },
      ...settings,
    });
  }

  config(settings: object | string): void {
    this.write(join(this.home, ".tau/config.json"), settings);
  }

  git(...args: string[]): string {
    return execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", ...args], {
      cwd: this.project,
      env: this.env,
      encoding: "utf8",
    });
  }

  extension(name: string, source: string): void {
    this.write(join(this.agentDir, "extensions", `${name}.ts`), source);
  }

  session(
    build: (session: SessionBuilder) => unknown,
    { ageMs = 0, cwd = this.project } = {},
  ): { id: string; path: string } {
    const session = new SessionBuilder(cwd, ageMs);
    build(session);
    return session.write(
      join(this.agentDir, "sessions", `--${cwd.slice(1).replaceAll("/", "-")}--`, `earlier_${session.id}.jsonl`),
    );
  }

  /** Without `input`, standard input stays open. */
  spawn(
    command: string,
    args: readonly string[],
    { input, env, cwd = this.project }: { input?: string; env?: NodeJS.ProcessEnv; cwd?: string } = {},
  ): Started {
    const [program = command, ...rest] = [...this.prefix, command, ...args];
    const child = spawn(program, rest, { cwd, env: { ...this.env, ...env } });
    const output = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"] as const)
      child[stream].setEncoding("utf8").on("data", (text: string) => (output[stream] += text));
    child.stdin.on("error", () => {});
    if (input !== undefined) child.stdin.end(input);
    return {
      child,
      output,
      ended: once(child, "close").then(([code]) => ({ code: code as number | null, ...output })),
    };
  }

  start(args: readonly string[], options?: Parameters<Sandbox["spawn"]>[2]): Started {
    return this.spawn(process.execPath, [inRoot("dist/tau.js"), ...args], options);
  }

  attempt(...args: string[]): Promise<Ended> {
    return this.start(args).ended;
  }

  /** Runs `tau`, and gives what it printed. Throws unless it succeeds. */
  async tau(...args: string[]): Promise<string> {
    const { code, stdout, stderr } = await this.attempt(...args);
    if (code !== 0) throw new Error(`tau ${args.join(" ")} ended with ${code}: ${stderr}`);
    return stdout.trim();
  }

  async json<Value>(...args: string[]): Promise<Value> {
    return JSON.parse(await this.tau(...args, "--json")) as Value;
  }

  /** Sends a prompt without waiting for its turn, and gives the thread's id. */
  send(prompt: string, thread?: string): Promise<string> {
    return this.tau("run", "--detach", ...(thread ? ["--thread", thread] : []), prompt);
  }

  async status(thread: string): Promise<string | undefined> {
    return (await this.json<{ id: string; status: string }[]>("threads")).find(({ id }) => id === thread)?.status;
  }

  async transcript(thread: string): Promise<string[]> {
    const { messages, queue } = await this.json<{
      messages: { role: string; text: string }[];
      queue: { text: string; state: string }[];
    }>("show", thread);
    return [
      ...messages.map(({ role, text }) => `${role}: ${text}`),
      ...queue.map(({ state, text }) => `${state}: ${text}`),
    ];
  }

  async link(thread?: string): Promise<string> {
    return (await this.tau("link")).replace(
      "#",
      `?${thread ? `thread=${thread}` : `project=${encodeURIComponent(this.project)}`}#`,
    );
  }

  /** Starts a host in the foreground, and gives it with the link that it printed. */
  async host(...args: string[]): Promise<Started & { link: string }> {
    const host = this.start(["host", ...args]);
    while (!host.output.stdout.includes("\n") && host.child.exitCode === null) await sleep(5);
    const link = /http:\S+/.exec(host.output.stdout)?.[0];
    if (!link) throw new Error(`The host did not start: ${host.output.stderr}`);
    return { ...host, link };
  }

  /** What this sandbox has started, known by its home. */
  processes(command = ""): { pid: number; command: string }[] {
    return processTable().filter(
      (found) => found.environment.includes(`HOME=${this.home} `) && found.command.includes(command),
    );
  }

  /** A power cut: every process is frozen before any is killed, so none sees another go. */
  async killAll(): Promise<void> {
    for (let left = this.processes(); left.length > 0; left = this.processes()) {
      for (const signal of ["SIGSTOP", "SIGKILL"]) {
        for (const { pid } of left) {
          try {
            process.kill(pid, signal);
          } catch {
            // It has ended by itself.
          }
        }
      }
      await sleep(20);
    }
  }

  async close(): Promise<void> {
    await this.killAll();
    this.model.close();
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}
