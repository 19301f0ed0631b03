import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { titleOf } from "../../../machines/protocol/prompt.ts";
import { messageOf, Refusal } from "../../../machines/protocol/refusal.ts";
import { appendEntries } from "./append.ts";
import { readHeader } from "./entries.ts";
import { summarize } from "./summary.ts";

/** Writes a session under a new header, with its history byte for byte and a note of its origin. Returns its title. */
export function importSession(path: string, header: object, session: Uint8Array, origin: string): string {
  const part = `${path}.part`;
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(part, session);
    const { id, version } = readHeader(part) as { id: string; version?: number };
    const history = session.subarray(session.indexOf(10) + 1 || session.length);
    writeFileSync(part, Buffer.concat([Buffer.from(`${JSON.stringify({ ...header, version })}\n`), history]), {
      flush: true,
    });
    appendEntries(part, [{ type: "custom", customType: "tau.origin", data: { origin, id } }]);
    const { name, firstPrompt = "" } = summarize(part, 0);
    renameSync(part, path);
    return name ?? titleOf(firstPrompt);
  } catch (error) {
    rmSync(part, { force: true });
    throw new Refusal("invalid", `That is not a Pi session: ${messageOf(error)}`);
  }
}
