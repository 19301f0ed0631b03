import { expect } from "vitest";
import type { ProcessInfo } from "../../../kits/servers/protocol.ts";
import type { Sandbox } from "../../support/sandbox.ts";

/** Answers with its own process id. It uses the port in its argument, or else any free one. */
export const SERVER = `require("node:http").createServer((_, reply) => reply.end(String(process.pid)))
  .listen(Number(process.argv[2] ?? 0), "127.0.0.1", () => console.log("listening"));`;

export const listed = (box: Sandbox): Promise<ProcessInfo[]> => box.json("script", "list", "--all");

export const answerOf = (url: string): Promise<string> =>
  fetch(url).then(
    (reply) => reply.text(),
    () => "no answer",
  );

/** Waits until one process whose command has this text listens. */
export async function listening(box: Sandbox, text: string): Promise<ProcessInfo & { url: string }> {
  let found: ProcessInfo[] = [];
  await expect
    .poll(async () => (found = (await listed(box)).filter(({ command, url }) => url && command.includes(text))))
    .toHaveLength(1);
  return found[0] as ProcessInfo & { url: string };
}
