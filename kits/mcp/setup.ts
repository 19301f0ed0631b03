// What the kit needs to know of each agent's way of keeping MCP servers and skills.
import { lstatSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf, Refusal } from "tau/kit";
import { JsonFile } from "tau/kit/host";
import * as z from "zod/mini";
import type { NewServer, Server, Skill } from "./protocol.ts";

export const OWNER_ONLY = 0o600;

/** One request's view of a runtime and a project. */
export interface Place {
  readonly label: string;
  readonly executable: string;
  readonly args: readonly string[];
  readonly env: NodeJS.ProcessEnv;
  readonly home: string;
  readonly project?: string;
  /** The project if it is trusted, and otherwise an empty folder. Programs start here and nowhere else. */
  readonly cwd: string;
  readonly trusted: boolean;
  /** Aborts when the request is cancelled or has taken too long. */
  readonly signal: AbortSignal;
}

/** A server with its entry as written. The entry holds secrets, so it stays in the worker. */
export type Entry = Omit<Server, "summary"> & { readonly config: unknown };

export interface Listing {
  readonly entries: Entry[];
  readonly problems: string[];
}

export interface Setup {
  /** Starts no server. */
  list(): Promise<Listing>;
  /** Has the agent connect to the servers of a listing, and gives it back with their states. */
  check(listing: Listing): Promise<Listing>;
  add(name: string, server: NewServer): Promise<void>;
  switch(entry: Entry, on: boolean): Promise<void>;
  remove(entry: Entry): Promise<void>;
  /** Resolves once the user has signed in on the page that it has passed to `show`. */
  signIn(entry: Entry, show: (address: string) => void): Promise<void>;
  skills(): Promise<Skill[]>;
  switchSkill(skill: Skill, on: boolean): Promise<void>;
  /** Lets a program that is still running end by itself. */
  close?(): Promise<void>;
  /** Where a new skill's folder goes. */
  readonly skillsFolder: string;
}

export function recordOf(value: unknown): Record<string, unknown> {
  return z.record(z.string(), z.unknown()).safeParse(value).data ?? {};
}

/** The servers of a JSON file. If it cannot be read, the reason is added to `problems`. */
export function serversIn(
  file: string,
  problems: string[],
  dialect: "json" | "jsonc" = "json",
  key = "mcpServers",
): [string, unknown][] {
  try {
    // The sandbox puts an empty folder where an agent must not create this file.
    if (lstatSync(file, { throwIfNoEntry: false })?.isDirectory()) return [];
    return Object.entries(recordOf(JsonFile.read(file, dialect)[key]));
  } catch (error) {
    problems.push(`${file} cannot be read: ${messageOf(error)}.`);
    return [];
  }
}

/** Of the entries that share a name, the last is used. Those of an untrusted project hide none, and are all listed. */
export function winners(entries: readonly Entry[]): Entry[] {
  const used = new Map(entries.filter(({ state }) => state !== "untrusted").map((entry) => [entry.name, entry]));
  return entries.filter((entry) => entry.state === "untrusted" || used.get(entry.name) === entry);
}

/** Returns a path to write. A cloned project could contain a symbolic link to any of the user's files. */
export function writable({ project }: Place, path: string): string {
  for (let step = path; project !== undefined && step.startsWith(project) && step !== project; step = dirname(step)) {
    if (lstatSync(step, { throwIfNoEntry: false })?.isSymbolicLink())
      throw new Refusal("invalid", `${step} is a symbolic link, so Tau does not write through it.`);
  }
  return path;
}
