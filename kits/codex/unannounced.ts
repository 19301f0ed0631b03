// Codex announces a command only once it has run for a moment. If a stop comes first, only the rollout has the call.
import { statSync } from "node:fs";
import { type AgentEvent, readJsonLines } from "../acp/host-api.ts";
import { printOnce } from "../common/host-api.ts";
import { callEvents, type Payload } from "./rollout-calls.ts";

const ABORTED = /^(Wall time: .*\n)?aborted/;

/** A rollout can be very long, so only as much of its end is read as the turn needs. */
function lastTurnOf(rollout: string, length = 256_000): Payload[] {
  const from = Math.max(0, statSync(rollout).size - length);
  const payloads = Array.from(readJsonLines(rollout, from), (line?: { payload?: Payload }) => line?.payload ?? {});
  const start = payloads.findLastIndex(({ type }) => type === "task_started" || type === "turn_started");
  return start >= 0 || from === 0 ? payloads.slice(start + 1) : lastTurnOf(rollout, 8 * length);
}

/** The calls of the rollout's last turn that a stop has cut short, oldest first. */
function abortedCalls(rollout: string): Payload[] {
  const calls: Payload[] = [];
  const finished = new Set<string | undefined>();
  for (const payload of lastTurnOf(rollout).toReversed()) {
    const { type = "", call_id: id, output } = payload;
    if (type.endsWith("_call") && !finished.has(id)) calls.unshift(payload);
    else if (type.endsWith("_output") && !(typeof output === "string" && ABORTED.test(output))) finished.add(id);
  }
  return calls;
}

/** Rows for the commands and edits that are not among `announced`, to which they are added. The turn's end closes them. */
export function unannouncedCalls(rollout: string, announced: Set<string>): AgentEvent[] {
  try {
    return abortedCalls(rollout).flatMap((call) => {
      if (call.call_id === undefined || announced.has(call.call_id)) return [];
      announced.add(call.call_id);
      // `exec` runs a script, which may have started commands.
      return (callEvents("", call, new Map()) ?? []).filter(
        (event) => event.type === "tool" && (/^(run|edit|write)$/.test(event.action ?? "") || event.name === "exec"),
      );
    });
  } catch (error) {
    // A turn that is stopped at once may not have made the file yet.
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") printOnce("Codex's rollout could not be read", error);
    return [];
  }
}
