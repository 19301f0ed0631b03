import { existsSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { crc32 } from "node:zlib";
import pLimit from "p-limit";
import { Refusal } from "tau/kit";
import * as z from "zod/mini";
import type { KitHost } from "../common/host-api.ts";

/** The range lies above the ports that programs use by default, and below those that the system hands out. */
const FIRST_PORT = 20_000;
const BLOCK_COUNT = 1000;
export const BLOCK_SIZE = 10;
/** A sandbox goes on forwarding a port for a moment after its server has ended. */
const RELEASE_MS = 500;
const PREFIX = "ports/";

/** `servers` names the user of each port, from the first on. */
const storedBlock = z.object({ root: z.string(), first: z.int(), servers: z.array(z.string()) });
type Block = z.infer<typeof storedBlock>;

/** The root of the checkout that a folder is in, or else the folder itself. */
export function rootOf(cwd: string): string {
  for (let folder = cwd; folder !== dirname(folder); folder = dirname(folder))
    if (existsSync(join(folder, ".git"))) return folder;
  return cwd;
}

export const isInWorktree = (cwd: string): boolean =>
  statSync(join(rootOf(cwd), ".git"), { throwIfNoEntry: false })?.isFile() === true;

const portsFrom = (first: number): number[] => Array.from({ length: BLOCK_SIZE }, (_, offset) => first + offset);

async function isFree(port: number): Promise<boolean> {
  const { default: getPort, clearLockedPorts } = await import("get-port");
  clearLockedPorts();
  return (await getPort({ port, host: "127.0.0.1" })) === port;
}

/** Gives each checkout ten ports, which it keeps for as long as its folder exists. */
export class PortBlocks {
  readonly #store: Pick<KitHost["store"], "readAll" | "write">;
  readonly #blocks: Promise<Map<string, Block>>;
  readonly #oneAtATime = pLimit(1);

  constructor(store: Pick<KitHost["store"], "readAll" | "write">) {
    this.#store = store;
    this.#blocks = store
      .readAll(PREFIX, storedBlock)
      .then((all) => new Map(all.values().map((block) => [block.root, block])));
  }

  async firstPortOf(cwd: string): Promise<number> {
    const root = rootOf(cwd);
    return ((await this.#blocks).get(root) ?? (await this.#oneAtATime(() => this.#blockOf(root)))).first;
  }

  /**
   * A server keeps its port from run to run. While another program listens there, it gets a free one of the block
   * that is not `inUse`.
   */
  portFor(cwd: string, name: string, inUse: () => readonly number[]): Promise<number> {
    return this.#oneAtATime(async () => {
      const block = await this.#blockOf(rootOf(cwd));
      const key = `${relative(block.root, cwd)} ${name}`;
      if (!block.servers.includes(key) && block.servers.length < BLOCK_SIZE) {
        block.servers.push(key);
        await this.#store.write(PREFIX + block.first, block);
      }
      const ports = portsFrom(block.first);
      const own = ports[block.servers.indexOf(key)] ?? [];
      if (typeof own === "number" && !(await isFree(own))) await sleep(RELEASE_MS);
      // The last ports are the least likely to be another server's.
      for (const port of [own, ports.toReversed()].flat())
        if (!inUse().includes(port) && (await isFree(port))) return port;
      throw new Refusal("busy", `All of this folder's ports, ${block.first} to ${ports.at(-1)}, are in use.`);
    });
  }

  async #blockOf(root: string): Promise<Block> {
    const blocks = await this.#blocks;
    const known = blocks.get(root);
    if (known) return known;
    const owners = new Map(blocks.values().map((block) => [block.first, block.root]));
    // The search starts at a place that depends on the path, so that two hosts on one machine rarely meet.
    const start = crc32(root);
    for (let step = 0; step < BLOCK_COUNT; step++) {
      const first = FIRST_PORT + ((start + step) % BLOCK_COUNT) * BLOCK_SIZE;
      const owner = owners.get(first);
      if (owner !== undefined && existsSync(owner)) continue;
      if ((await Promise.all(portsFrom(first).map(isFree))).includes(false)) continue;
      const block = { root, first, servers: [] };
      await this.#store.write(PREFIX + first, block);
      if (owner !== undefined) blocks.delete(owner);
      blocks.set(root, block);
      return block;
    }
    throw new Refusal("busy", `All ${BLOCK_COUNT} blocks of ports are taken. Remove some worktrees.`);
  }
}
