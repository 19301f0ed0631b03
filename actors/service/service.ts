import { hash } from "node:crypto";
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import writeFileAtomic from "write-file-atomic";
import { Refusal } from "../../machines/protocol/refusal.ts";
import type { Installed, ServiceStatus } from "../../machines/protocol/service.ts";
import {
  carriedEnvironment,
  type Manager,
  type Place,
  type ServiceDefinition,
  serviceDefinition,
  type Step,
} from "../../machines/service/definition.ts";
import { launchd } from "../../machines/service/launchd.ts";
import { systemctl, systemd, unitNames } from "../../machines/service/systemd.ts";
import { taskScheduler } from "../../machines/service/task-scheduler.ts";
import { addSandboxProfile, lacksSandboxProfile } from "../system/linux-sandbox.ts";
import { APP_IMAGE, AS_NODE } from "../system/own-node.ts";
import { type ProgramResult, runProgram } from "../system/run-process.ts";
import { readIfValid } from "../system/small-file.ts";
import { type HostFile, isWorking, readHostFile, type StatePaths } from "../system/state-folder.ts";
import { prepareDisplay, windowCommand } from "./display.ts";

const STEP_DEADLINE_MS = 30_000;
const RETRY_MS = 400;
const START_DEADLINE_MS = 20_000;
const NO_STABLE_PATH =
  "An AppImage cannot run as a service, because its path changes. Install the deb, or the npm package.";

function placeOf({ folder }: StatePaths): Place {
  return {
    stateFolder: folder,
    digest: hash("sha256", folder).slice(0, 8),
    isDefaultFolder: folder === join(homedir(), ".tau", "state"),
    home: homedir(),
    uid: process.getuid?.() ?? 0,
    env: { ...process.env, PATH: process.env.PATH },
  };
}

const attempt = ({ argv }: Step): Promise<ProgramResult> => runProgram(argv, { deadlineMs: STEP_DEADLINE_MS });

async function takeSteps(steps: readonly Step[]): Promise<void> {
  for (const step of steps) {
    let result = await attempt(step);
    for (let tries = 1; result.failure && tries < (step.tries ?? 1); tries++)
      result = await sleep(RETRY_MS).then(() => attempt(step));
    const [file = "", ...args] = step.argv;
    if (result.failure && !step.mayFail)
      throw new Refusal("failed", `\`${[basename(file), ...args].join(" ")}\` ${result.how}. ${result.stderr}`.trim());
  }
}

/** The service of one state folder, under this system's manager. */
export class Service {
  readonly #place: Place;
  readonly #manager: Manager;
  readonly #paths: StatePaths;
  readonly #cli: string;

  constructor({ paths, cli }: { paths: StatePaths; cli: string }) {
    this.#paths = paths;
    this.#cli = cli;
    this.#place = placeOf(paths);
    const managers: Partial<Record<string, typeof systemd>> = { darwin: launchd, win32: taskScheduler };
    this.#manager = (managers[process.platform] ?? systemd)(this.#place);
  }

  /** Absent unless it is installed. */
  get definition(): ServiceDefinition | undefined {
    // A user who has deleted the service manager's file by hand wants no service.
    if (!existsSync(this.#manager.files()[0].path)) return undefined;
    return readIfValid(this.#paths.service, serviceDefinition);
  }

  async status(): Promise<ServiceStatus> {
    const { definition } = this;
    const onLinux = process.platform === "linux";
    const obstacle = await this.#obstacle();
    const linger = { argv: ["loginctl", "show-user", `${this.#place.uid}`, "--property=Linger", "--value"] };
    return {
      manager: this.#manager.name,
      obstacle,
      file: definition && this.#manager.files()[0].path,
      serving: readHostFile(this.#paths)?.service === true,
      outlivesLogin: onLinux && definition !== undefined && (await attempt(linger)).stdout.trim() === "yes",
      offersDisplay: onLinux,
      display: definition?.display && `:${definition.display.number}`,
      needsSandboxProfile: this.#programWithoutProfile() !== undefined,
    };
  }

  /** Installs it or brings it up to date, and starts it. No turn is cut short. Without `display`, that stays as it is. */
  async install({ display }: { display?: boolean }): Promise<Installed> {
    const obstacle = await this.#obstacle();
    if (obstacle) throw new Refusal("failed", obstacle);
    const before = this.definition;
    mkdirSync(this.#paths.folder, { recursive: true, mode: 0o700 });
    const shown = (display ?? before?.display) ? prepareDisplay(this.#paths, before?.display?.number) : undefined;
    const definition = this.#forThisCopy({ env: carriedEnvironment(this.#place), display: shown });
    await this.#define(definition);

    const host = readHostFile(this.#paths);
    const working = isWorking(this.#paths);
    if (host?.service && isDeepStrictEqual(this.definition, before)) return "unchanged";
    // Only systemd can restart the very process that asks it to.
    if (host?.service && (working || (host.pid === process.pid && process.platform !== "linux"))) return "pending";
    await takeSteps(this.#manager.restart);
    return working ? "waiting" : "starting";
  }

  /** A host that the service runs goes on, since only its user knows when it may end. */
  async uninstall(): Promise<void> {
    // This also ends a process that still waits to take over.
    const stop = readHostFile(this.#paths)?.service ? [] : this.#manager.stop;
    await takeSteps([...stop.map((step) => ({ ...step, mayFail: true })), ...this.#manager.unregister]);
    this.#write(undefined);
    await takeSteps(this.#manager.forget);
  }

  /** Points it at this copy of Tau, and keeps the rest. */
  async rewrite(): Promise<void> {
    await this.#define(this.#forThisCopy(this.#installed()));
  }

  async act(verb: "start" | "stop" | "restart"): Promise<void> {
    const { runner, cli } = this.#installed();
    // This happens after an update of Node, whose path contains its version.
    if (verb !== "stop" && !(existsSync(runner) && existsSync(cli))) {
      await this.rewrite();
      await takeSteps(this.#manager.restart);
    } else await takeSteps(this.#manager[verb]);
  }

  /** The window on the invisible display. */
  async actOnWindow(verb: "start" | "stop"): Promise<void> {
    // Its unit would start the service, which would then take over from the host that asks.
    if (!this.definition?.display?.window || !readHostFile(this.#paths)?.service)
      throw new Refusal("not-found", "That needs Tau's desktop window, and none is open.");
    if (verb === "start" && this.#programWithoutProfile())
      throw new Refusal("failed", "Tau's window needs an AppArmor profile here. `tau service allow-sandbox` adds it.");
    await takeSteps([systemctl(verb, unitNames(this.#place).window)]);
  }

  /** Adds the AppArmor profile that the window needs. Returns whether it needed one. */
  async allowSandbox(asRoot: "sudo" | "pkexec"): Promise<boolean> {
    const program = this.#programWithoutProfile();
    if (program) await addSandboxProfile(program, asRoot);
    return program !== undefined;
  }

  /** Waits until the service runs a host other than the process `replacing`. */
  async host(replacing?: number): Promise<HostFile> {
    for (const deadline = Date.now() + START_DEADLINE_MS; Date.now() < deadline; await sleep(25)) {
      const file = readHostFile(this.#paths);
      if (file?.service && file.pid !== replacing) return file;
    }
    throw new Refusal("failed", `${this.#manager.name} has not started Tau. \`tau host\` shows why it fails.`);
  }

  async #obstacle(): Promise<string | undefined> {
    if (APP_IMAGE) return NO_STABLE_PATH;
    return (await attempt(this.#manager.probe)).failure && this.#manager.unreachable;
  }

  #programWithoutProfile(): string | undefined {
    const program = this.definition?.display?.window?.[0];
    return program && lacksSandboxProfile(program) ? program : undefined;
  }

  #installed(): ServiceDefinition {
    const { definition } = this;
    if (!definition) throw new Refusal("failed", "No service is installed. Run `tau service install` to install it.");
    return definition;
  }

  #forThisCopy({ env, display }: Pick<ServiceDefinition, "env" | "display">): ServiceDefinition {
    if (APP_IMAGE) throw new Refusal("failed", NO_STABLE_PATH);
    const { ELECTRON_RUN_AS_NODE: _, ...forAnyRunner } = env;
    return {
      runner: process.execPath,
      cli: this.#cli,
      env: { ...forAnyRunner, ...AS_NODE },
      display: display && { ...display, window: windowCommand(this.#cli) },
    };
  }

  /** If the manager refuses it, the files are put back. */
  async #define(definition: ServiceDefinition): Promise<void> {
    const before = this.definition;
    try {
      this.#write(definition);
      await takeSteps(this.#manager.register);
    } catch (error) {
      this.#write(before);
      await takeSteps(this.#manager.forget);
      throw error;
    }
  }

  #write(definition: ServiceDefinition | undefined): void {
    const record = { path: this.#paths.service, text: definition && JSON.stringify(definition), encoding: undefined };
    for (const { path, text, encoding } of [...this.#manager.files(definition), record]) {
      if (text === undefined) rmSync(path, { force: true });
      else {
        mkdirSync(dirname(path), { recursive: true });
        writeFileAtomic.sync(path, Buffer.from(text, encoding), { mode: 0o600 });
      }
    }
  }
}
