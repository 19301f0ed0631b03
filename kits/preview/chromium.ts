import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Browser } from "playwright-core";
import { messageOf, Refusal } from "tau/kit";
import { findProgram, ProcessTag, services } from "tau/kit/host";
import type { KitHost } from "../common/host-api.ts";
import { removeScratchFolder, SCRATCH_KEY } from "./folders.ts";

type Environment = Record<string, string | undefined>;

const PROGRAMS = [
  "chromium-headless-shell",
  "google-chrome",
  "google-chrome-stable",
  "chromium",
  "chromium-browser",
  "microsoft-edge",
  "brave-browser",
];
const MAC_APPS = ["Google Chrome", "Chromium", "Microsoft Edge", "Brave Browser"];
const WINDOWS_APPS = ["Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe"];
/** The browser gets none of the user's API keys, and no access to their desktop. */
const PASSED_ON =
  /^(PATH|HOME|TMPDIR|TEMP|TMP|LANG|LC_\w+|TZ|FONTCONFIG_\w+|XDG_DATA_\w+|SYSTEMROOT|SYSTEMDRIVE|WINDIR|USERPROFILE|(LOCAL)?APPDATA|PROGRAMDATA)$/i;

/** All traffic must use a page's proxy: the browser resolves nothing, not even an IP address, and sends no UDP. */
const SWITCHES = [
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  "--proxy-server=http://nowhere.invalid",
  "--proxy-bypass-list=<-loopback>",
  "--disable-quic",
  // Chromium would describe each form to Google through the page's proxy. `--disable-features` would replace Playwright's list.
  "--autofill-server-url=data:,",
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--webrtc-ip-handling-policy=disable_non_proxied_udp",
];

export interface Chromium {
  readonly browser: Browser;
  readonly userAgent: string;
}

function findBrowser(env: Environment, playwrights: string): string {
  if (env.TAU_CHROMIUM) {
    const named = findProgram(env.TAU_CHROMIUM, env);
    if (named) return named;
    throw new Refusal("not-found", `TAU_CHROMIUM is set to ${env.TAU_CHROMIUM}, which is not a program.`);
  }
  const found = [
    ...PROGRAMS.map((name) => findProgram(name, env)),
    ...["/", env.HOME ?? "/"].flatMap((root) =>
      MAC_APPS.map((name) => join(root, `Applications/${name}.app/Contents/MacOS/${name}`)),
    ),
    ...Object.entries(env).flatMap(([name, root]) =>
      root && /^(PROGRAMFILES(\(X86\))?|LOCALAPPDATA)$/i.test(name) ? WINDOWS_APPS.map((app) => join(root, app)) : [],
    ),
    playwrights,
  ].find((path) => path && existsSync(path));
  if (found) return found;
  throw new Refusal(
    "not-found",
    "Preview needs Chrome, Chromium, Edge or Brave on the computer that runs Tau. Install one, or set TAU_CHROMIUM to its path.",
  );
}

/** Playwright's own folders go there. A killed worker leaves them, so the next worker or host removes them. */
async function makeScratchFolder({ store }: KitHost, env: Environment, cleanUp: AsyncDisposableStack): Promise<void> {
  await removeScratchFolder(store);
  const folder = await mkdtemp(join(env.TMPDIR || env.TEMP || tmpdir(), "tau-preview-"));
  process.env.TMPDIR = process.env.TEMP = folder;
  cleanUp.defer(async () => {
    delete process.env.TMPDIR;
    delete process.env.TEMP;
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  });
  await store.write(SCRATCH_KEY, folder);
}

function userAgentPlatform(): string {
  if (process.platform === "darwin") return "Macintosh; Intel Mac OS X 10_15_7";
  return process.platform === "win32" ? "Windows NT 10.0; Win64; x64" : "X11; Linux x86_64";
}

export async function launchChromium(
  host: KitHost,
  cleanUp: AsyncDisposableStack,
  died: () => void,
): Promise<Chromium> {
  const env = await host.peer.ask(services, "environment", {});
  const { mark } = await host.peer.ask(services, "own-listeners", {});
  const { chromium } = await import("playwright-core");
  const executablePath = findBrowser(env, chromium.executablePath());
  await makeScratchFolder(host, env, cleanUp);
  const browser = await chromium
    .launch({
      executablePath,
      // As root it refuses to start with its sandbox.
      chromiumSandbox: process.getuid?.() !== 0,
      // For requests that no page's own user agent applies to.
      args: [...SWITCHES, `--user-agent=Mozilla/5.0 ${mark}`],
      ignoreDefaultArgs: ["--hide-scrollbars"],
      env: {
        ...Object.fromEntries(Object.entries(env).filter(([name]) => PASSED_ON.test(name))),
        [ProcessTag.VARIABLE]: process.env[ProcessTag.VARIABLE],
      },
      timeout: 60_000,
    })
    .catch((error: unknown) => {
      const said = messageOf(error);
      const cause = /No usable sandbox|sandboxing failed/i.test(said)
        ? "This system blocks the browser's sandbox, which Tau requires. Use your distribution's own package."
        : (/\[err\] (.*)/.exec(said)?.[1] ?? said.split("\n")[0]);
      throw new Refusal("failed", `${executablePath} did not start. ${cause}`);
    });
  cleanUp.defer(() => browser.close());
  browser.on("disconnected", died);
  const engine = `AppleWebKit/537.36 (KHTML, like Gecko) Chrome/${browser.version()} Safari/537.36`;
  return { browser, userAgent: `Mozilla/5.0 (${userAgentPlatform()}) ${engine} ${mark}` };
}
