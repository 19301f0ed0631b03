import { readFileSync, statSync } from "node:fs";
import { totalmem } from "node:os";
import { join } from "node:path";
import { parse, type ParseError, printParseErrorCode } from "jsonc-parser";
import { defaultSettings, readLevel, type Settings } from "../../machines/host/settings.ts";
import { messageOf } from "../../machines/protocol/refusal.ts";

const MAX_CONFIG_BYTES = 1024 * 1024;

export interface ConfigFile {
  readonly path: string;
  readonly values: Partial<Settings>;
  readonly problems: readonly string[];
}

function parseDocument(path: string): object {
  const stats = statSync(path);
  if (!stats.isFile() || stats.size > MAX_CONFIG_BYTES) throw new Error("it must be a file of at most 1 MB");
  const text = new TextDecoder().decode(readFileSync(path));
  const errors: ParseError[] = [];
  const document: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  const [first] = errors;
  if (first) {
    const what = printParseErrorCode(first.error)
      .replaceAll(/\B[A-Z]/g, " $&")
      .toLowerCase();
    throw new Error(`line ${text.slice(0, first.offset).split(/\r\n?|\n/).length}: ${what}`);
  }
  if (typeof document !== "object" || !document || Array.isArray(document))
    throw new Error("it must hold one object, in braces");
  return document;
}

/** Settings from their three levels: the defaults, the host's file and a project's. Read anew whenever a file changes. */
export class Config {
  readonly #hostPath: string;
  readonly #defaults = defaultSettings(Math.min(totalmem(), process.constrainedMemory() || Infinity));
  readonly #read = new Map<string, { stamp: string; file: ConfigFile }>();

  constructor(hostPath: string) {
    this.#hostPath = hostPath;
  }

  readonly settings = (project?: string): Settings =>
    Object.assign({ ...this.#defaults }, ...this.files(project).map(({ values }) => values)) as Settings;

  /** The files that exist, lowest level first. */
  files(project?: string): ConfigFile[] {
    const projectPath = project === undefined ? this.#hostPath : join(project, ".tau", "config.json");
    return [
      this.#file(this.#hostPath, "host"),
      projectPath === this.#hostPath ? undefined : this.#file(projectPath, "project"),
    ].filter((file) => file !== undefined);
  }

  #file(path: string, level: "host" | "project"): ConfigFile | undefined {
    const last = this.#read.get(path);
    let stamp = "";
    let file: ConfigFile;
    try {
      const stats = statSync(path, { throwIfNoEntry: false });
      if (!stats) return undefined;
      stamp = `${stats.size}@${stats.mtimeMs}`;
      if (last?.stamp === stamp) return last.file;
      file = { path, ...readLevel(parseDocument(path), level) };
    } catch (error) {
      // The last good values hold while the file is broken.
      file = { path, values: last?.file.values ?? {}, problems: [messageOf(error)] };
    }
    this.#read.set(path, { stamp, file });
    return file;
  }
}
