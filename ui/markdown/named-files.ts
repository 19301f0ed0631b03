import type { Peer } from "../../machines/protocol/actor.ts";
import { host, MAX_NAMES } from "../../machines/protocol/host.ts";
import { lockOf } from "../access.ts";
import type { Workbench } from "../workbench.ts";
import { fileIn } from "./file-names.ts";

/** These names mean an API or a product, even in a project that has such a file. */
const WORDS =
  /^(console\.\w+|process\.env|import\.meta|(node|next|nuxt|nest|vue|react|angular|ember|express|three|d3|chart)\.js)$/i;
const GATHER_MS = 30;

interface Batch {
  readonly peer: Peer;
  readonly cwd: string;
  readonly names: string[];
  since: number;
  readonly paths: Promise<(string | null)[]>;
}

/** The names in rows that are rendered together are looked up in one request. */
const gathering = new Set<Batch>();

function batchFor(peer: Peer, cwd: string): Batch {
  for (const open of gathering)
    if (open.peer === peer && open.cwd === cwd && open.names.length < MAX_NAMES) return open;
  const paths = new Promise((resolve) => setTimeout(resolve, GATHER_MS)).then(() => {
    gathering.delete(batch);
    return peer.ask(host, "files-named", { cwd, names: batch.names, since: batch.since });
  });
  const batch: Batch = { peer, cwd, names: [], since: 0, paths };
  gathering.add(batch);
  return batch;
}

/** The project's file that `code` names, in a reply from the time `since`. */
export async function findNamed(
  workbench: Workbench,
  cwd: string,
  code: string,
  since: number,
): Promise<ReturnType<typeof fileIn>> {
  const file = fileIn(code);
  if (!file || WORDS.test(file.path) || lockOf(workbench)) return undefined;
  const batch = batchFor(workbench.peer, cwd);
  if (!batch.names.includes(file.path)) batch.names.push(file.path);
  batch.since = Math.max(batch.since, since);
  const path = (await batch.paths)[batch.names.indexOf(file.path)];
  return path ? { ...file, path } : undefined;
}
