import { shellWord } from "../common/protocol.ts";
import type { Activity, SourceKind } from "./protocol.ts";

export const SOURCES: Record<SourceKind, string> = {
  formula: "Homebrew formula",
  cask: "Homebrew cask",
  npm: "npm",
  pnpm: "pnpm",
  bun: "Bun",
  installer: "Its own installer",
};

/** Quotes the command as one would type it, so that a copy of it runs the same. */
export function quoteArguments(argv: readonly string[], home?: string): string[] {
  return argv.map((word) =>
    home && word.startsWith(`${home}/`) ? `~/${shellWord(word.slice(home.length + 1))}` : shellWord(word),
  );
}

export function headlineOf({ label, kind, outcome, from, left }: Activity): string {
  const state = left ? `The installed version is ${left}.` : "It does not start now.";
  if (kind === "repair") return `An update of ${label} was interrupted. ${state}`;
  if (outcome === "restored") return `${label} could not switch to npm. Homebrew's ${left} is back.`;
  if (outcome === "failed") return `${label} could not ${kind === "switch" ? "switch to npm" : "be updated"}. ${state}`;
  if (outcome === "unchanged") return `The update left ${label} at ${left}.`;
  if (kind === "switch") return `${label} switched to npm. ${state}`;
  return `${label} was updated${from ? ` from ${from}` : ""} to ${left}.`;
}
