// Node's compile cache holds only a file's top level, so each start compiles its functions again. This cache is written
// after they have run.
import { hash } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { Script } from "node:vm";

const SUM_BYTES = 20;
const sumOf = (code: Buffer): Buffer => hash("sha1", code, "buffer");

type Wrapped = (exports: object, require: (id: string) => unknown, filename: string, dirname: string) => void;

/** Runs Tau's own CommonJS files, and keeps in `folder` what V8 compiled of them. */
export class CompiledScripts {
  readonly #folder: string;
  readonly #exports = new Map<string, object>();
  readonly #unsaved = new Map<string, Script>();
  #otherBuild = false;

  constructor(folder: string) {
    this.#folder = folder;
  }

  load(file: string): object {
    const loaded = this.#exports.get(file);
    if (loaded) return loaded;
    const source = readFileSync(file);
    const kept = join(this.#folder, hash("sha1", source));
    const script = new Script(`(function (exports, require, __filename, __dirname) {${source.toString()}\n})`, {
      filename: file,
      cachedData: readCode(kept),
    });
    if (script.cachedDataRejected !== false) {
      this.#unsaved.set(kept, script);
      this.#otherBuild ||= this.#exports.size === 0;
    }
    const exports = {};
    this.#exports.set(file, exports);
    const fromNode = createRequire(file);
    const require = (id: string): unknown => (id.startsWith(".") ? this.load(join(dirname(file), id)) : fromNode(id));
    (script.runInThisContext() as Wrapped)(exports, require, file, dirname(file));
    return exports;
  }

  save(): void {
    if (this.#unsaved.size === 0) return;
    try {
      if (this.#otherBuild) rmSync(this.#folder, { recursive: true, force: true });
      this.#otherBuild = false;
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      for (const [kept, script] of this.#unsaved) {
        const code = script.createCachedData();
        writeFileSync(kept, Buffer.concat([sumOf(code), code]));
      }
    } catch {
      // Only the next start's speed depends on it.
    }
    this.#unsaved.clear();
  }
}

/** V8 would run damaged code unchecked. */
function readCode(file: string): Buffer | undefined {
  try {
    const bytes = readFileSync(file);
    const code = bytes.subarray(SUM_BYTES);
    return sumOf(code).equals(bytes.subarray(0, SUM_BYTES)) ? code : undefined;
  } catch {
    return undefined;
  }
}
