import * as z from "zod/mini";
import { command, type FeedShape, repeatable } from "../../machines/protocol/actor.ts";
import type { Channel } from "../../transports/channel.ts";
import { Feed } from "../../transports/feed.ts";
import { pair } from "../../transports/pair.ts";
import { type Directory, nobodyAt, serve } from "../../transports/served.ts";

const feed: FeedShape<string[], string> = {
  access: "read",
  state: z.array(z.string()),
  event: z.string(),
  fold: (lines, line) => [...lines, line],
};
const text = { text: z.string() };

/** An actor to try links with: a list of lines. */
export const notebook = {
  path: "notebook",
  protocol: {
    feed,
    messages: {
      echo: repeatable("read", text, z.string()),
      write: command("write", text, z.int()),
      wait: repeatable("owner", {}),
    },
  },
};

export function createNotebook(): { lines: string[]; write: (line: string) => number; directory: Directory } {
  const lines: string[] = [];
  const events = new Feed<string[], string>(() => lines);
  const write = (line: string): number => {
    lines.push(line);
    events.publish(line);
    return lines.length;
  };
  const served = serve(
    notebook.protocol,
    { echo: (given) => given.text, write: (given) => write(given.text), wait: () => new Promise(() => {}) },
    events,
  );
  return { lines, write, directory: (path) => (path === notebook.path ? served : nobodyAt(path)) };
}

export function serveNotebook(channel: Channel): void {
  pair(channel, { directory: createNotebook().directory, failed: console.error, closed: () => {} });
}
