// What is worth a notification, and what it says.
import type { ThreadRow, ThreadView } from "tau/kit";

export const OCCASIONS = {
  done: { label: "A thread is done", about: "Its turn has ended, and you did not stop it." },
  failed: { label: "A thread has failed", about: "An error, a crash or a provider's limit has ended its turn." },
  waiting: { label: "A thread waits for you", about: "It asks a question, or for your approval." },
};
export type Occasion = keyof typeof OCCASIONS;

export function occasionOf(before: ThreadRow["status"] | undefined, now: ThreadRow["status"]): Occasion | undefined {
  if (now === before || now === "running") return undefined;
  if (now === "waiting") return "waiting";
  if (before !== "running" && before !== "waiting") return undefined;
  // A turn continues after its own question, so this question was relayed to an idle thread.
  if (before === "waiting" && now === "idle") return undefined;
  return now === "idle" ? "done" : "failed";
}

const MAX_BODY_LENGTH = 200;

export function bodyOf(occasion: Occasion, { info, questions }: Pick<ThreadView, "info" | "questions">): string {
  const failure = info.status === "limited" ? "Limited" : info.status === "interrupted" ? "Interrupted" : "Failed";
  const [asked] = questions;
  const parts = {
    done: ["Done"],
    failed: [failure, info.outcome?.reason],
    waiting: [asked?.relayed ? `${asked.asker} needs you` : "Needs you", asked?.title],
  };
  return parts[occasion].filter(Boolean).join(": ").slice(0, MAX_BODY_LENGTH).toWellFormed();
}
