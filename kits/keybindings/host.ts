import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { messageOf, Refusal } from "tau/kit";
import { actors, Feed, type HostPart, readSmallFile, serve, services } from "tau/kit/host";
import { keyFile, type PiKeys } from "./protocol.ts";

/** A file that is missing or blank reads as an empty one. */
function load(path: string): { bom: string; text: string; entries: [string, unknown][] } {
  try {
    const whole = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readSmallFile(path));
    const bom = whole.startsWith("\uFEFF") ? "\uFEFF" : "";
    const text = whole.trim() ? whole.slice(bom.length) : "{}\n";
    const parsed: unknown = JSON.parse(text);
    if (typeof parsed !== "object" || !parsed || Array.isArray(parsed))
      throw new Error("it must contain one JSON object");
    return { bom, text, entries: Object.entries(parsed) };
  } catch (error) {
    throw new Refusal("invalid", `${path} cannot be read, so Tau neither uses nor changes it: ${messageOf(error)}`);
  }
}

/** Like Pi, it ignores a value that is neither a key nor a list of keys. */
export function readKeys(path: string): PiKeys {
  try {
    const lists = load(path).entries.map(([action, value]): [string, unknown[]] => [action, [value].flat()]);
    const valid = lists.filter((entry): entry is [string, string[]] =>
      entry[1].every((key) => typeof key === "string"),
    );
    return { keys: Object.fromEntries(valid) };
  } catch (error) {
    return { keys: {}, problem: messageOf(error) };
  }
}

export async function writeKeys(path: string, action: string, keys: readonly string[] | undefined): Promise<void> {
  const [{ applyEdits, modify }, { default: writeFileAtomic }] = await Promise.all([
    import("jsonc-parser"),
    import("write-file-atomic"),
  ]);
  // Nothing is awaited from here on, so two writes cannot undo each other.
  const { bom, text } = load(path);
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: !indent.startsWith("\t"), tabSize: indent.length };
  const edited = applyEdits(text, modify(text, [action], keys?.length === 1 ? keys[0] : keys, { formattingOptions }));
  if (edited === text) return;
  mkdirSync(dirname(path), { recursive: true });
  writeFileAtomic.sync(path, bom + edited);
}

export default (async ({ peer, signal }) => {
  const path = join((await peer.ask(services, "folders", {})).piAgent, "keybindings.json");
  let known = readKeys(path);
  const feed = new Feed<PiKeys, PiKeys>(() => known);
  const look = (): void => {
    const found = readKeys(path);
    if (!isDeepStrictEqual(found, known)) feed.publish((known = found));
  };
  const changes = peer.watch(services);
  changes.subscribe(look);
  signal.addEventListener("abort", () => changes.close());
  const served = serve(keyFile.protocol, { set: ({ action, keys }) => writeKeys(path, action, keys).then(look) }, feed);
  return [actors.of(() => served)];
}) satisfies HostPart;
