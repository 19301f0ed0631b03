// Applying a change to Tau's own source, in a checkout.
import { hash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { Refusal } from "../../machines/protocol/refusal.ts";
import { AS_NODE } from "../system/own-node.ts";
import { runProgram } from "../system/run-process.ts";

/** Each entry names its chunks by their hashes, so it changes with any of them. */
const ENTRIES = {
  page: ["page/index.html"],
  host: ["tau.js", "cli.cjs", "indexer.js", "kit-process.js"],
  window: ["window.js", "preload.cjs"],
};

export class Rebuilder {
  readonly #dist: string;
  readonly #started: Record<keyof typeof ENTRIES, string>;

  /** `cli` is the built `tau.js`. */
  constructor(cli: string) {
    this.#dist = dirname(cli);
    this.#started = this.#built();
  }

  /** Builds what is stale, and says what differs from what runs. An installed Tau has no source, and nothing differs. */
  async rebuild(env: NodeJS.ProcessEnv): Promise<Record<keyof typeof ENTRIES, boolean>> {
    const script = join(this.#dist, "..", ".scripts", "rebuild.ts");
    if (!existsSync(script)) return { page: false, host: false, window: false };
    const built = await runProgram([process.execPath, script], { env: { ...env, ...AS_NODE }, deadlineMs: 300_000 });
    if (built.failure) {
      const said = stripVTControlCharacters(built.stderr).trim() || `The build ${built.how}.`;
      throw new Refusal("failed", `Tau's source did not build. ${said.slice(-600)}`);
    }
    const { page, host, window } = this.#built();
    const started = this.#started;
    const differs = { page: page !== started.page, host: host !== started.host, window: window !== started.window };
    Object.assign(started, { page, window });
    return differs;
  }

  #built(): Record<keyof typeof ENTRIES, string> {
    const read = (names: string[]): string =>
      names.map((name) => hash("sha1", readFileSync(join(this.#dist, name)))).join();
    return { page: read(ENTRIES.page), host: read(ENTRIES.host), window: read(ENTRIES.window) };
  }
}
