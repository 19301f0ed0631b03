// A server's entry can hold a secret in any value, so a page is shown only what cannot be one.
import { existsSync } from "node:fs";
import { basename } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { recordOf } from "./setup.ts";

const MASK = "•••";
const SHORTEST_SECRET = 4;
const MAX_NOTE_LENGTH = 1500;
/** The programs whose first argument names the server's package or script. */
const RUNNERS = /^(npx|bunx|uvx|node|bun|python3?)(\.\w+)?$/;
const PACKAGE_OR_SCRIPT = /^(@[\w.-]+\/[\w.@-]+|[\w.-]*mcp[\w.@-]*|[^\s=?]+\.(py|[cm]?[jt]s))$/;
/** The keys whose values are settings, and not secrets. */
const SETTINGS = new Set(["type", "exposure", "description", "cwd", "environment_id", "protocol"]);
/** A long run of letters and digits, as in a token that came from somewhere other than the entry. */
const TOKEN = /(?=[\w-]*\d)(?=[\w-]*[a-z])[\w-]{32,}/gi;

const originOf = (url: string): string => (/^https?:$/.test(URL.parse(url)?.protocol ?? "") ? new URL(url).origin : "");

/** The words of an entry that may be shown. */
function publicParts(config: unknown): string[] {
  const { command, args, httpUrl, url = httpUrl } = recordOf(config);
  if (typeof url === "string") return [originOf(url)];
  if (typeof command !== "string") return [];
  // A whole command line in this field is a mistake that people make.
  const program = existsSync(command) ? command : (command.trim().split(/\s/)[0] ?? "");
  // So is an address, which `claude mcp add` puts here unless it is given a transport.
  if (program.includes("://")) return [originOf(program)];
  if (program.includes("=")) return [];
  const first: unknown = Array.isArray(args) ? args.find((arg) => !["-y", "--yes", "-m"].includes(String(arg))) : "";
  const isNamed = RUNNERS.test(basename(program)) && typeof first === "string" && PACKAGE_OR_SCRIPT.test(first);
  return isNamed && !first.includes("://") ? [program, first] : [program];
}

export function summaryOf(config: unknown): string {
  return publicParts(config)
    .map((part) => (/^(https?:|@)/.test(part) ? part : basename(part)))
    .join(" ");
}

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => (SETTINGS.has(key) ? [] : stringsIn(inner)));
}

/** A value, the variables that it names, and its parts, such as the token after "Bearer" or an address's password. */
function formsOf(value: string, env: NodeJS.ProcessEnv): string[] {
  const variables = (value.match(/[A-Za-z_]\w*/g) ?? []).filter((name) => /[$%{]/.test(value) || name === value);
  const expanded = variables.flatMap((name) => (Object.hasOwn(env, name) && env[name]) || []);
  return [value, ...expanded].flatMap((text) => [
    text,
    ...text.split(/[\s=:@/?&#]+/).filter((part) => part.length >= 6),
  ]);
}

/** Masks whatever a program's message repeats of these entries, or of the keys in its environment. */
export function withoutSecrets(text: string, configs: readonly unknown[], env: NodeJS.ProcessEnv): string {
  const shown = configs.flatMap(publicParts);
  const keys = Object.entries(env).flatMap(([name, value]) => (/KEY|TOKEN|SECRET|PASSWORD/i.test(name) && value) || []);
  const values = configs.flatMap(stringsIn).filter((value) => !shown.includes(value));
  const secrets = [...keys, ...values.flatMap((value) => formsOf(value, env))]
    .filter((secret) => secret.length >= SHORTEST_SECRET && !shown.some((part) => part.includes(`/${secret}`)))
    .toSorted((a, b) => b.length - a.length);
  const masked = secrets.reduce((left, secret) => left.replaceAll(secret, MASK), stripVTControlCharacters(text));
  return masked.replaceAll(TOKEN, MASK).trim().slice(0, MAX_NOTE_LENGTH).toWellFormed();
}

/** Whether a value comes from a command's output, which cannot be masked because Tau never sees it. */
export function runsCommandForSecret(config: unknown): boolean {
  return stringsIn(config).some((value) => value.startsWith("!"));
}
