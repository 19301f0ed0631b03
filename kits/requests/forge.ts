import { Refusal } from "tau/kit";
import * as z from "zod/mini";
import type { Traffic } from "./http.ts";
import {
  type Check,
  CHECK_STATES,
  type CheckState,
  type Comment,
  type Fields,
  type Method,
  type Request,
} from "./protocol.ts";

export interface Ran {
  readonly ok: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

/** All that a forge may touch. */
export interface Tools {
  readonly env: NodeJS.ProcessEnv;
  /** `undefined` if the program is not installed. `env` is laid over the login shell's. */
  run(argv: readonly string[], options?: { input?: string; env?: NodeJS.ProcessEnv }): Promise<Ran | undefined>;
  credential(host: string): Promise<{ username: string; password: string } | undefined>;
  readonly fetch: typeof fetch;
  readonly traffic: Traffic;
}

/** A branch on a server. */
export interface Target {
  readonly host: string;
  /** The user has named this host's provider. */
  readonly named: boolean;
  /** The repository that takes the request, and the one that has the branch. They differ for a fork. */
  readonly into: string;
  readonly from: string;
  readonly branch: string;
}

export interface Found extends Omit<Request, "label" | "verdict" | "unpushed"> {
  /** Why the forge would not merge it now, besides a conflict. `behind`: it must contain its base first. */
  readonly obstacle?: "behind" | "blocked";
  /** Somebody has been asked for a review. */
  readonly hasReviewers?: boolean;
}

/** A repository's comments and reviews. `number` is a request's. */
export interface Discussion {
  comments(number: number): Promise<Comment[]>;
  /** Whether the comment's author may push to the repository, or `undefined` if the forge does not tell. */
  canWrite(comment: Comment): Promise<boolean | undefined>;
  reply(number: number, body: string, to?: Comment): Promise<unknown>;
}

/** Where a repository is in its forge's API, for the calls that other kits make. */
export interface Endpoint {
  readonly dialect: "github" | "gitlab" | "gitea";
  readonly api: Api;
  readonly path: string;
}

/** One branch's requests. */
export interface Forge {
  about(): Promise<{ defaultBranch: string; methods: Method[] }>;
  /**
   * The open request, or else the latest. Only an open one has checks. A forge with a `discussion` takes a `number`
   * instead, and then says all that it knows about merging that request.
   */
  find(number?: number): Promise<Found | undefined>;
  open(base: string, fields: Fields): Promise<unknown>;
  edit(request: Found, fields: Fields): Promise<unknown>;
  merge(request: Found, method: Method): Promise<unknown>;
  /** The whole log of a check's `job`. */
  logOf?(job: string): Promise<string>;
  /** Whether checks run on that branch. */
  hasChecks?(branch: string): Promise<boolean>;
  isProtected?(branch: string): Promise<boolean>;
  readonly discussion?: Discussion;
  readonly endpoint?: Endpoint;
}

export interface Provider {
  readonly name: string;
  readonly noun: string;
  readonly sigil: "#" | "!";
  /** A request can go from a fork to the repository that it was made from. */
  readonly forks: boolean;
  /** How to sign in. */
  readonly remedy: string;
  /** The forge hosts that this computer is signed in to. */
  logins(tools: Tools): Promise<string[]>;
  connect(tools: Tools, target: Target): Forge | Promise<Forge>;
}

export type Api = (method: string, path: string, body?: object) => Promise<string>;

export const maybe = z.nullish(z.string());

export function installed(ran: Ran | undefined, program: string): Ran {
  if (!ran) throw new Refusal("not-found", `\`${program}\` is not installed on this computer, or not on your PATH.`);
  // `glab` wraps its error messages at any word.
  return { ...ran, stderr: ran.stderr.replaceAll(/\s+/g, " ") };
}

export function signedOut(host: string, remedy: string): Refusal {
  return new Refusal("forbidden", `You are not signed in to ${host}. ${remedy}`);
}

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export async function read<Value>(schema: z.ZodMiniType<Value>, answer: string | Promise<string>): Promise<Value> {
  const { success, data, error } = schema.safeParse(jsonIn(await answer));
  if (success) return data;
  const field = error.issues[0]?.path.join(".");
  throw new Refusal("failed", `Tau cannot read the server's response${field ? ` at ${field}` : ""}.`);
}

function messagesIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  if (Array.isArray(value)) return value.flatMap(messagesIn);
  if (typeof value !== "object" || value === null) return [];
  return ["message", "error", "errors"].flatMap((key) => messagesIn(Reflect.get(value, key)));
}

/** Makes the error for a server's refusal, with the message from its answer if it has one. */
export function refused(host: string, answer: string, otherwise: string): Refusal {
  const words = messagesIn(jsonIn(answer)).join(": ") || otherwise.trim().replaceAll(/\s+/g, " ");
  return new Refusal("failed", `${host}: ${words.slice(0, 500)}`);
}

export function isOpen({ state }: Pick<Found, "state">): boolean {
  return state === "open" || state === "draft";
}

/** Picks the current request from a list that has the newest first. */
export function current<Listed extends Pick<Found, "state">>(listed: readonly Listed[]): Listed | undefined {
  return listed.find(isOpen) ?? listed[0];
}

/** A word that none of the lists has counts as failed, so that nothing unknown looks green. */
export function checkOf(
  name: string,
  word: string,
  url: string | null | undefined,
  words: Partial<Record<CheckState, readonly string[]>>,
  { summary, job }: { summary?: string | null; job?: string } = {},
): Check {
  const state = CHECK_STATES.find((known) => words[known]?.includes(word)) ?? "failed";
  return { name, state, url: url || undefined, summary: summary || undefined, job };
}

/** The hunk that comes with a comment ends at the comment's line. */
export function lastLineOf(hunk: string | null | undefined): string | undefined {
  return hunk
    ?.split(/\r?\n/)
    .findLast((line) => /^[ +-]/.test(line))
    ?.slice(1, 501);
}

export function allowed(methods: Partial<Record<Method, boolean>>): Method[] {
  return (["merge", "squash", "rebase"] as const).filter((method) => methods[method]);
}
