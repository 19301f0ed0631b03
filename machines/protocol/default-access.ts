import { type AccessLevel, restricts, stricter } from "./prompt.ts";
import { type Levels, resolveSetting } from "./settings.ts";

export interface AccessDefaults {
  /** `access.default` in the host's file. */
  readonly host: AccessLevel;
  /** `access.default` with the project's own file applied, which a clone may have brought. */
  readonly withProjectFile: AccessLevel;
  /** What the user chose for this project, in `access.projects`. */
  readonly chosen?: AccessLevel;
}

/** The access level of a new thread for which nobody chose one. */
export function defaultAccess({ host, withProjectFile, chosen }: AccessDefaults, runtime: string): AccessLevel {
  if (chosen) return chosen;
  // Pi has no rules of its own, so every level is within its default.
  if (runtime === "pi" && host === "default") return withProjectFile === "full" ? host : withProjectFile;
  // An Ask first thread runs remembered commands outside the sandbox.
  if (host === "sandbox" && withProjectFile !== "read-only") return host;
  return stricter(host, withProjectFile);
}

/** For a thread that starts with nobody present. A default that restricts the agent stays, and any other becomes the sandbox. */
export function withinSandbox({ host, withProjectFile, chosen }: AccessDefaults): AccessDefaults {
  const capped = (level: AccessLevel): AccessLevel => (restricts(level) ? level : "sandbox");
  return { host: capped(host), withProjectFile, chosen: chosen && capped(chosen) };
}

export function accessDefaultsIn(levels: Levels): AccessDefaults {
  const onHost = { ...levels, files: levels.files.filter(({ level }) => level === "host") };
  const key = "access.default";
  return {
    host: resolveSetting(onHost, { key }).value ?? "default",
    withProjectFile: resolveSetting(levels, { key }).value ?? "default",
    chosen: resolveSetting(onHost, { key: "access.projects", entry: levels.project ?? "" }).value,
  } as AccessDefaults;
}
