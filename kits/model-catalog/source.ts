// Where the catalog comes from, by the host's settings and environment.
import { isLoopbackName } from "../common/protocol.ts";
import type { Source } from "./machine.ts";
import { MODELS_DEV, type SettingName, type Status, VARIABLES } from "./protocol.ts";
import { isPublicKey } from "./signature.ts";

export function isLocal({ protocol, hostname }: URL): boolean {
  return protocol === "file:" ? hostname === "" : isLoopbackName(hostname);
}

export function isUsable(url: URL): boolean {
  return url.protocol === "https:" || (["http:", "file:"].includes(url.protocol) && isLocal(url));
}

/** The variable that forbids requests beyond this computer. Pi treats any value of its own variable as true. */
export function offlineBy(environment: NodeJS.ProcessEnv): string | undefined {
  if (environment.PI_OFFLINE !== undefined) return "PI_OFFLINE";
  return ["TAU_NO_MODEL_CATALOG", "TAU_OFFLINE"].find((name) => environment[name] === "1");
}

export type Setup = Pick<Status, "reason" | "overridden"> & { readonly source?: Source };

function valueOf(name: SettingName, settings: Record<string, unknown>, environment: NodeJS.ProcessEnv): string {
  const value = environment[VARIABLES[name]] || (settings[name] ?? "");
  return typeof value === "string" ? value.trim() : JSON.stringify(value);
}

/** It never repeats the address, which may hold a password. */
function urlProblem(address: string): string | undefined {
  const url = URL.parse(address);
  if (!url || !isUsable(url))
    return "The address must start with https:// or file:///, or with http:// for this machine.";
  return url.username || url.password ? "The address must not contain a user name or password." : undefined;
}

/** A reason never repeats a value, which may be a private key. */
export function setupFrom(settings: Record<string, unknown>, environment: NodeJS.ProcessEnv): Setup {
  const overridden = (["url", "key", "datesUrl"] as const).filter((name) => environment[VARIABLES[name]]);
  const [address, key] = [valueOf("url", settings, environment), valueOf("key", settings, environment)];
  const url = URL.parse(address);
  const off = (reason?: string): Setup => ({ overridden, reason });
  const objection = address && urlProblem(address);
  if (objection) return off(objection);
  if (key && !isPublicKey(key)) return off("The key must be an Ed25519 public key: 44 characters of base64.");
  if (!url || !key) return off();
  const reason = isLocal(url) ? undefined : offlineBy(environment);
  return { overridden, reason, source: { url: url.href, key, offline: reason !== undefined } };
}

/** Where release dates may be fetched from now, if anywhere. */
export function datesAddress(settings: Record<string, unknown>, environment: NodeJS.ProcessEnv): URL | undefined {
  if (settings.releaseDates === false) return undefined;
  const address = valueOf("datesUrl", settings, environment) || MODELS_DEV;
  const objection = urlProblem(address);
  if (objection) throw new Error(objection);
  const url = new URL(address);
  return isLocal(url) || !offlineBy(environment) ? url : undefined;
}
