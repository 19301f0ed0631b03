// Starts an X server and a window manager for one thread. In the sandbox, both run inside it.
import { randomBytes, randomInt } from "node:crypto";
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Refusal } from "tau/kit";
import { ProcessTag, spawnProgram } from "tau/kit/host";
import { PRIVATE_PORT } from "../sandbox/protocol.ts";
import type { OpenScreen } from "./driver.ts";
import { OPENBOX_CONFIG } from "./openbox-config.ts";
import { X11Driver } from "./x11-driver.ts";

const SIZE = { width: 1280, height: 800 };
const START_DEADLINE_MS = 60_000;
const X_BASE_PORT = 6000;

/**
 * Reads the cookie file from its input, and prints its folder once the window manager is ready. It ends as soon as
 * either program does. Xvfb admits everyone if that file is empty.
 */
const SCRIPT = `set -e
umask 077
folder=\${1:-$TMPDIR/tau-display}
mkdir -p "$folder"
base64 -d >"$folder/cookie"
test -s "$folder/cookie"
printf %s "$2" >"$folder/openbox.xml"
shift 2
export XAUTHORITY="$folder/cookie" XDG_RUNTIME_DIR="$folder" XDG_CACHE_HOME="$folder"
Xvfb "$@" -auth "$XAUTHORITY" -displayfd 3 3>&1 >/dev/null | {
  read -r _ && openbox --sm-disable --config-file "$folder/openbox.xml" --startup "printenv XDG_RUNTIME_DIR" || true
  kill 0
}`;

/** These would lead a program to the user's desktop, or to a copy of itself that runs there. */
const DESKTOP_VARIABLES = [
  ["WAYLAND_DISPLAY", "WAYLAND_SOCKET", "SWAYSOCK", "I3SOCK", "HYPRLAND_INSTANCE_SIGNATURE"],
  ["DBUS_SESSION_BUS_ADDRESS", "SESSION_MANAGER", "AT_SPI_BUS_ADDRESS", "XDG_CURRENT_DESKTOP"],
  ["GTK_IM_MODULE", "QT_IM_MODULE", "XMODIFIERS", "GDK_SCALE", "QT_SCALE_FACTOR", "NIXOS_OZONE_WL"],
].flat();
const USE_X11 = {
  XDG_SESSION_TYPE: "x11",
  GDK_BACKEND: "x11",
  QT_QPA_PLATFORM: "xcb",
  SDL_VIDEODRIVER: "x11",
  ELECTRON_OZONE_PLATFORM_HINT: "x11",
  MOZ_ENABLE_WAYLAND: "0",
};

/** An Xauthority file with one entry, for any address and display: a family, and four fields behind their lengths. */
function newAuthority(): Buffer {
  const fields = ["", "", "MIT-MAGIC-COOKIE-1", randomBytes(16)].map((field) => Buffer.from(field));
  return Buffer.concat([Buffer.of(0xff, 0xff), ...fields.flatMap((field) => [Buffer.of(0, field.length), field])]);
}

/** Xvfb's own choice would be the lowest free number, which a desktop may want next. */
async function freeNumber(): Promise<number> {
  const sockets = await readFile("/proc/net/unix", "utf8");
  for (;;) {
    const number = randomInt(1000, 20_000);
    if (!sockets.includes(`/.X11-unix/X${number}\n`)) return number;
  }
}

export const displaysFolder = (state: string): string => join(state, "displays");

/**
 * Outside the sandbox the server has only an abstract socket, which leaves no file behind when it is killed. The
 * sandbox blocks Unix sockets, so there it listens on the sandbox's own network.
 */
async function addressFor(isSandboxed: boolean): Promise<{ number: number; name: string; listening: string[] }> {
  if (isSandboxed) {
    const number = PRIVATE_PORT - X_BASE_PORT;
    return { number, name: `127.0.0.1:${number}`, listening: ["-nolisten", "local", "-listen", "inet"] };
  }
  const number = await freeNumber();
  return { number, name: `:${number}`, listening: ["-nolisten", "tcp"] };
}

export interface DisplayRequest {
  readonly env: NodeJS.ProcessEnv;
  readonly state: string;
  readonly wrapper: readonly string[];
  readonly cleanUp: AsyncDisposableStack;
  /** Called if it ends after it has started, for whatever reason. */
  readonly ended: () => void;
}

export async function startDisplay({ env, state, wrapper, cleanUp, ended }: DisplayRequest): Promise<OpenScreen> {
  const { number, name, listening } = await addressFor(wrapper.length > 0);
  // Only the sandbox itself writes to its folder, because a command there could have replaced it with a link.
  const ownFolder = wrapper.length > 0 ? "" : join(displaysFolder(state), String(number));
  const tag = `${env[ProcessTag.VARIABLE] ?? ""}${crypto.randomUUID()}/`;
  const removed = Object.fromEntries(DESKTOP_VARIABLES.map((variable) => [variable, undefined]));
  const base = { ...removed, ...USE_X11, DISPLAY: name, [ProcessTag.VARIABLE]: tag };
  if (ownFolder) cleanUp.defer(() => rm(ownFolder, { recursive: true, force: true, maxRetries: 3 }));
  cleanUp.defer(() => ProcessTag.kill(tag));

  const screen = ["-screen", "0", `${SIZE.width}x${SIZE.height}x24`, "-noreset", "-s", "0"];
  const server = [`:${number}`, ...screen, "-nolisten", "unix", ...listening];
  const [program = "", ...args] = [...wrapper, "sh", "-c", SCRIPT, "tau-display", ownFolder, OPENBOX_CONFIG, ...server];
  // It needs a process group of its own, which the script ends.
  const child = spawnProgram(program, args, { cwd: "/", env: { ...env, ...base }, detached: true });
  const started = Promise.withResolvers<string>();
  let said = "";
  const fail = (why: string): void =>
    started.reject(new Refusal("failed", `The private display ${why}. ${said.toWellFormed()}`.trim()));
  child.stderr.setEncoding("utf8").on("data", (text: string) => (said = (said + text).slice(-600)));
  createInterface({ input: child.stdout }).on("line", (line) => line.startsWith("/") && started.resolve(line));
  child
    .on("error", ({ message }) => fail(`could not be started (${message})`))
    .on("close", () => fail("did not start"));
  child.stdin.on("error", () => fail("did not start")).end(newAuthority().toString("base64"));
  const deadline = setTimeout(fail, START_DEADLINE_MS, "did not start within a minute");
  const folder = await started.promise.finally(() => clearTimeout(deadline));
  child.on("exit", ended);
  cleanUp.defer(() => void child.off("exit", ended));

  const variables = {
    ...base,
    XAUTHORITY: `${folder}/cookie`,
    XDG_RUNTIME_DIR: folder,
    // With the user's profile, a browser would hand its window to the copy on the user's screen.
    CHROME_CONFIG_HOME: folder,
    MOZ_NO_REMOTE: "1",
  };
  const driver = new X11Driver({ env: { ...env, ...variables }, wrapper, size: SIZE });
  return { driver, user: driver, variables, wrapper };
}
