import { attachmentIdsIn, type Fingerprint, fingerprintOf } from "../../host/attachments.ts";
import { linesForward } from "../../system/lines.ts";
import { paced } from "../../system/paced.ts";
import { blocksOf, parseEntry, textOf, textOrEmpty } from "./entries.ts";
import { timeOf } from "./items.ts";

/** A session file can name any path, so only those that are named as Pi names its own count. */
const OUTPUT_LOG = /[/\\]pi-[\w-]+-[0-9a-f]{16}\.\w+$/;
/** A command that fails or is stopped has its log's path in the text alone. */
const LOG_IN_TEXT = /Full output: ([^\n\]]+)\]/g;

/** What a conversation refers to outside itself. */
export interface References {
  /** The temporary files in which Pi has kept long outputs whole. */
  readonly outputLogs: string[];
  readonly attachments: string[];
  readonly images: Fingerprint[];
}

/** What a fork has copied belongs to the session that it came from, and is left out. */
export async function referencesIn(path: string): Promise<References> {
  const found: References = { outputLogs: [], attachments: [], images: [] };
  let startedAt = 0;
  for await (const line of paced(linesForward(path))) {
    const entry = parseEntry(line);
    if (entry?.type === "session") startedAt = timeOf(entry);
    if (!entry?.message || timeOf(entry) < startedAt) continue;
    const { role, content, details, fullOutputPath } = entry.message;
    const text = textOf(content);
    const named = role === "toolResult" ? Array.from(text.matchAll(LOG_IN_TEXT), ([, log = ""]) => log) : [];
    const logs = [textOrEmpty(details?.fullOutputPath ?? fullOutputPath), ...named];
    found.outputLogs.push(...logs.filter((log) => OUTPUT_LOG.test(log)));
    found.attachments.push(...attachmentIdsIn(text));
    for (const block of role === "user" ? blocksOf(content) : [])
      if (block.type === "image") found.images.push(fingerprintOf(Buffer.from(textOrEmpty(block.data), "base64")));
  }
  return found;
}
