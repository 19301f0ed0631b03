import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { copyFile, mkdir, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import type { Journal } from "../../host/runtime.ts";
import { flush, flushToDisk } from "../../system/flush.ts";
import { linesForward } from "../../system/lines.ts";
import { newSessionPath, type PiLocations } from "../locations.ts";
import { appendEntries, mend } from "./append.ts";
import { CUSTOM, entriesIn, PROMPT_FIELD, textOrEmpty } from "./entries.ts";
import { importSession } from "./import.ts";
import { find, image, toolOutput } from "./lookups.ts";
import { parseCursor, readPage } from "./pages.ts";
import { tally } from "./tally.ts";
import { discardFork, fork, goBack, goForward, goTo, positionOf, tipAt, promptAt, treeNodes } from "./tree.ts";

const SESSION_VERSION = 3;
/** Copies and then removes, since the two places may be on different disks. The file is always whole in one of them. */
async function move(from: string, to: string): Promise<void> {
  await mkdir(dirname(to), { recursive: true });
  await rm(`${to}.part`, { force: true });
  await copyFile(from, `${to}.part`);
  await flush(`${to}.part`);
  await rename(`${to}.part`, to);
  await rm(from);
}

function promptsSince(path: string, mark: number): Set<string> {
  flushToDisk(path);
  const tagged = linesForward(path, mark).filter(({ bytes }) => bytes.includes(PROMPT_FIELD));
  return new Set(entriesIn(tagged).map(({ entry }) => textOrEmpty(entry[PROMPT_FIELD])));
}

/** Pi's session files, read and extended without Pi. A locator is a file's path. */
export function piJournal(locations: PiLocations): Journal {
  const newSession = (id: string, cwd: string): { path: string; header: object } => {
    const timestamp = new Date().toISOString();
    return {
      path: newSessionPath(locations, id, cwd, timestamp),
      header: { type: "session", version: SESSION_VERSION, id, timestamp, cwd },
    };
  };
  return {
    create({ id, cwd }) {
      const { path, header } = newSession(id, cwd);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, `${JSON.stringify(header)}\n`, { flag: "wx", flush: true });
      return path;
    },
    import({ id, cwd }, session, origin) {
      const { path, header } = newSession(id, cwd);
      return { locator: path, title: importSession(path, header, session, origin) };
    },
    mark: (path) => (existsSync(path) ? statSync(path).size : undefined),
    latest: (path, mark = statSync(path).size) => readPage(path, { end: mark, forgotten: [] }),
    before: (path, cursor, long) => readPage(path, parseCursor(cursor), long),
    find,
    image,
    tally,
    toolOutput,
    promptsSince,
    mend,
    addNotice: (path, text) => appendEntries(path, [{ type: "custom", customType: CUSTOM.notice, data: { text } }]),
    rename: (path, name) => appendEntries(path, [{ type: "session_info", name }]),
    async trash(path, bin) {
      if (existsSync(path)) await move(path, bin);
    },
    async restore(path, bin) {
      if (!existsSync(bin)) return;
      if (existsSync(path) && statSync(path).size !== statSync(bin).size) {
        throw new Refusal("busy", `Another file is at ${path}. Move it away, then restore the thread.`);
      }
      await move(bin, path);
    },
    rewinding: { position: positionOf, back: goBack, forward: goForward },
    tree: {
      nodes: treeNodes,
      promptAt,
      goTo,
      planFork: (path, { id, cwd }, entry) => ({ locator: newSession(id, cwd).path, text: tipAt(path, entry).text }),
      fork: (path, { id, cwd, journal, title }, entry) =>
        fork(path, { path: journal, header: newSession(id, cwd).header, title }, entry),
      discardFork,
    },
  };
}
