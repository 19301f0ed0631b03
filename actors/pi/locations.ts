import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { expandHome } from "../system/folders.ts";
import { readSmallJson } from "../system/small-file.ts";

export interface PiLocations {
  readonly agentDir: string;
  /** Holds a folder of sessions for each project. */
  readonly sessionsDir: string;
  /** One folder for all new sessions, where the user has told Pi to keep them elsewhere. */
  readonly customSessionDir?: string;
  /** A relative folder differs for each project, and Tau cannot know them all. */
  readonly relativeSessionDir?: string;
}

function sessionDirSetting(agentDir: string): unknown {
  try {
    return (readSmallJson(join(agentDir, "settings.json")) as { sessionDir?: unknown }).sessionDir;
  } catch {
    // Settings reports a file that cannot be read.
    return undefined;
  }
}

/** Where Pi keeps its files, by Pi's own rules. The host works this out itself because it never imports Pi. */
export function piLocations(env: NodeJS.ProcessEnv): PiLocations {
  const agentDir = resolve(expandHome(env.PI_CODING_AGENT_DIR || join(homedir(), ".pi", "agent")));
  const setting = env.PI_CODING_AGENT_SESSION_DIR || sessionDirSetting(agentDir);
  const custom = typeof setting === "string" ? expandHome(setting) : "";
  return {
    agentDir,
    sessionsDir: join(agentDir, "sessions"),
    customSessionDir: isAbsolute(custom) ? resolve(custom) : undefined,
    relativeSessionDir: isAbsolute(custom) ? undefined : custom || undefined,
  };
}

export function newSessionPath(locations: PiLocations, id: string, cwd: string, timestamp: string): string {
  const projectDir = join(locations.sessionsDir, `--${cwd.replace(/^[/\\]/, "").replaceAll(/[/\\:]/g, "-")}--`);
  return join(locations.customSessionDir ?? projectDir, `${timestamp.replaceAll(/[:.]/g, "-")}_${id}.jsonl`);
}
