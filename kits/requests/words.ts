import type { Check, Comment, Summary } from "./protocol.ts";

export const VERDICTS = {
  approved: "approved",
  changes: "requested changes",
  dismissed: "reviewed (dismissed)",
  asked: "was asked to review",
};

export function describeState({ state, verdict }: Summary): string {
  return verdict ? `${state}, checks ${verdict}` : state;
}

export const isGreen = ({ state }: Check): boolean => state === "passed" || state === "skipped";

export function describePlace({ path, line }: NonNullable<Comment["place"]>): string {
  return line === undefined ? path : `${path}:${line}`;
}
