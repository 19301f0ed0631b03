import { statSync } from "node:fs";
import { type Spending, type Tally, TOKEN_KINDS } from "../../../machines/host/usage.ts";
import { linesForward } from "../../system/lines.ts";
import { paced } from "../../system/paced.ts";
import { branchBackward, CUSTOM, parseEntry, type PiUsage, textOrEmpty } from "./entries.ts";
import { TODO_RESULT, todosOf } from "./todos.ts";

const NOTHING: Spending = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, cost: 0 };
const USAGE_LINE = ['"usage"', '"role":"user"', CUSTOM.mode].map((mark) => Buffer.from(mark));

const amount = (value: unknown): number => (typeof value === "number" ? value : 0);

function plus(spent: Spending, usage: PiUsage): Spending {
  const sum = { ...spent, cost: spent.cost + amount(usage.cost?.total) };
  for (const kind of TOKEN_KINDS) sum[kind] += amount(usage[kind]);
  return sum;
}

function contextTokensOf(path: string): number | undefined {
  for (const { entry } of branchBackward(path)) {
    if (entry.type === "compaction") break;
    const usage = entry.message?.role === "assistant" ? entry.message.usage : undefined;
    const tokens = TOKEN_KINDS.reduce((sum, kind) => sum + amount(usage?.[kind]), 0);
    if (tokens > 0) return tokens;
  }
  return undefined;
}

/** Spending counts on every branch, since it has been paid for. */
export async function tally(path: string, given?: Tally): Promise<Tally> {
  const earlier = given && given.mark <= statSync(path).size ? given : undefined;
  const byModel = new Map(earlier?.byModel);
  let { mark = 0, turns = 0, mode } = earlier ?? {};
  let model = [...byModel.keys()].at(-1) ?? "";
  let hasTodos = earlier?.todosAt !== undefined;
  for await (const line of paced(linesForward(path, mark))) {
    if (!line.isEnded) break;
    mark = line.end;
    hasTodos ||= line.bytes.includes(TODO_RESULT);
    const entry = USAGE_LINE.some((bytes) => line.bytes.includes(bytes)) ? parseEntry(line) : undefined;
    if (!entry) continue;
    const said = entry.message ?? entry;
    if (entry.message?.role === "user") turns++;
    if (entry.customType === CUSTOM.mode) mode = textOrEmpty(entry.data?.text);
    // A compaction's entry does not name its model; it is the one in use.
    if (said.provider && said.model) model = `${textOrEmpty(said.provider)}/${textOrEmpty(said.model)}`;
    if (!said.usage) continue;
    const spent = plus(byModel.get(model) ?? NOTHING, said.usage);
    // The model in use stays the map's last, where the next count looks for it.
    byModel.delete(model);
    byModel.set(model, spent);
  }
  const todos = hasTodos ? await todosOf(path, mark, earlier) : undefined;
  return { mark, byModel, turns, mode, contextTokens: contextTokensOf(path), ...todos };
}
