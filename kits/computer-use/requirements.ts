// What each kind of screen needs on this computer, and the user's settings.
import { Refusal } from "tau/kit";
import { findProgram, services } from "tau/kit/host";
import * as z from "zod/mini";
import type { Peer } from "../common/api.ts";
import { KIT } from "./protocol.ts";

const IDLE_MINUTES = 30;
/** Each program, with its Debian package. */
const FOR_X11 = { xdotool: "xdotool", import: "imagemagick" };
const FOR_PRIVATE_DISPLAY = { Xvfb: "xvfb", openbox: "openbox", ...FOR_X11 };

const settings = z.object({
  screen: z.optional(z.enum(["private", "real"], 'must be "private" or "real"')),
  idleMinutes: z.optional(
    z.number("must be a number").check(z.positive("must be above 0"), z.maximum(1440, "can be 1440 at most")),
  ),
});

export interface Settings {
  readonly usesRealScreen: boolean;
  readonly idleMs: number;
}

/** A project's settings do not count, since a clone must not lead an agent to the user's screen. */
export async function readSettings(peer: Peer): Promise<Settings> {
  const { data, error } = settings.safeParse(await peer.ask(services, "settings", {}));
  if (error) {
    const [issue] = error.issues;
    throw new Refusal("invalid", `The setting ${KIT}/${issue?.path.join("")} ${issue?.message}.`);
  }
  return {
    usesRealScreen: process.platform === "darwin" || data.screen === "real",
    idleMs: (data.idleMinutes ?? IDLE_MINUTES) * 60_000,
  };
}

/** Says what is missing and how to get it, if anything is. */
export function whatIsMissing(
  platform: NodeJS.Platform,
  usesRealScreen: boolean,
  env: NodeJS.ProcessEnv,
): string | undefined {
  if (platform === "darwin")
    return findProgram("cua-driver", env)
      ? undefined
      : "Computer Use needs cua-driver. Install it from https://cua.ai/docs/cua-driver, and allow it under Accessibility and Screen Recording in System Settings.";
  if (platform !== "linux") return "Computer Use works on Linux and macOS only. On Windows, run Tau in WSL 2.";
  if (usesRealScreen && (env.WAYLAND_DISPLAY || !env.DISPLAY)) {
    const cause = env.WAYLAND_DISPLAY ? "this desktop uses Wayland" : "Tau was started without DISPLAY";
    return `Computer Use can operate only an X11 screen, and ${cause}. Choose the private display under Settings → Computer Use.`;
  }
  const missing = Object.entries(usesRealScreen ? FOR_X11 : FOR_PRIVATE_DISPLAY).flatMap(([program, name]) =>
    findProgram(program, env) ? [] : name,
  );
  if (missing.length === 0) return undefined;
  return `Computer Use needs ${new Intl.ListFormat("en").format(missing)}. On Debian or Ubuntu, run: sudo apt install ${missing.join(" ")}`;
}
