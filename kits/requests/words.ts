import type { Check, Summary } from "./protocol.ts";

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
