import { createInterface, type Interface } from "node:readline/promises";
import { renderUnicodeCompact } from "uqr";
import { ACCESS_HINTS, ACCESS_NAMES, caveatOf, describeRequest } from "../../machines/client/link/device-labels.ts";
import { firstState } from "../../machines/client/link/watching.ts";
import type { Peer, Watch } from "../../machines/protocol/actor.ts";
import {
  type ConnectionList,
  connections,
  type Invitation,
  type PairingRequest,
} from "../../machines/protocol/connections.ts";
import type { Preset } from "../../machines/protocol/frames.ts";
import { EXCHANGE_DEADLINE_MS, spaced } from "../../machines/protocol/pairing-digits.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import { print, tell } from "./output.ts";

type Listing = Watch<ConnectionList, ConnectionList>;

function showLinks({ links }: Invitation): void {
  const [first, ...others] = links;
  if (!first) return;
  if (first.local)
    tell(
      "Network access is off (Settings → Connections), so this link works only on this machine or through a tunnel.",
    );
  else if (process.stdout.isTTY) {
    // White on black whatever the terminal's theme, or a camera would see the code inverted.
    const rows = renderUnicodeCompact(first.url, { border: 2 }).split("\n");
    process.stdout.write(rows.map((row) => `\u001B[97;40m${row}\u001B[0m\n`).join(""));
  }
  print(first.url);
  for (const { label, url, local } of others) if (!local) tell(`${label}: ${url}`);
}

/** Resolves with the first thing that `pick` finds, or with nothing once `signal` fires. */
function until<Found>(
  listing: Listing,
  signal: AbortSignal,
  pick: (list: ConnectionList) => Found | undefined | false,
): Promise<Found | undefined> {
  return firstState(listing, pick, signal).then(
    (list) => pick(list) || undefined,
    (error: unknown) => (error === signal.reason ? undefined : Promise.reject(error)),
  );
}

/** Returns `undefined` if the request ended before the user answered. */
async function ask(
  terminal: Interface,
  listing: Listing,
  left: AbortSignal,
  request: PairingRequest,
  access: Preset,
): Promise<boolean | undefined> {
  const about = [`"${request.name}" wants to pair. ${describeRequest(request)}`, caveatOf(request) ?? []];
  const preset = `${ACCESS_NAMES[access]}: ${ACCESS_HINTS[access]}`;
  tell(["", ...about, preset, "", `    ${spaced(request.digits)}`, ""].flat().join("\n"));
  const gone = new AbortController();
  const withdraw = (): void => gone.abort();
  until(listing, left, ({ requests }) => requests.every(({ id }) => id !== request.id)).then(withdraw, withdraw);
  // Input that was typed before the digits were shown must not count as an answer.
  terminal.write(null, { ctrl: true, name: "u" });
  return terminal.question("Does the device show these digits? Allow it? [y/N] ", { signal: gone.signal }).then(
    (typed) => /^y(es)?$/i.test(typed.trim()),
    () => (left.aborted ? false : undefined),
  );
}

async function answerRequests(
  peer: Peer,
  terminal: Interface,
  left: AbortSignal,
  link: string,
  chosen?: Preset,
): Promise<string> {
  const listing = peer.watch(connections);
  const answered = new Set<string>();
  // The user is also asked about a device that found the host without a link.
  const next = ({ requests }: ConnectionList): PairingRequest | undefined =>
    requests.find((request) => !answered.has(request.id) && (request.link ?? link) === link);
  for (;;) {
    await until(listing, left, (list) => next(list) ?? !list.links.includes(link));
    // A link is used up a moment before its request shows.
    const request = await until(listing, AbortSignal.any([left, AbortSignal.timeout(EXCHANGE_DEADLINE_MS)]), next);
    if (!request)
      throw new Refusal("failed", left.aborted ? "Nothing was paired." : "The link has expired or was cancelled.");
    answered.add(request.id);
    const access = chosen ?? request.access;
    const yes = await ask(terminal, listing, left, request, access);
    if (yes) {
      const { name, id } = await peer.ask(connections, "allow", { request: request.id, access });
      return `${name} is paired as ${ACCESS_NAMES[access]}. Its id is ${id}.`;
    }
    if (yes === false) await peer.ask(connections, "deny", { request: request.id });
    const outcome =
      yes === false ? "The request is denied." : "The request was answered elsewhere, withdrawn, or has expired.";
    if (request.link === link) throw new Refusal("failed", outcome);
    tell(`${outcome} Still waiting…`);
  }
}

/** Shows a pairing link. With someone at the terminal, it waits for the device and asks them. */
export async function offer(peer: Peer, invitation: Invitation, access?: Preset): Promise<void> {
  showLinks(invitation);
  if (!process.stdin.isTTY)
    return tell("It works once, for ten minutes. Once the device shows six digits, run: tau pair allow DIGITS");
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const left = new AbortController();
  terminal.on("close", () => left.abort());
  tell("Open it on the device. It works once, for ten minutes. Waiting…");
  try {
    print(await answerRequests(peer, terminal, left.signal, invitation.id, access));
  } finally {
    terminal.close();
    await peer.ask(connections, "cancel-link", { link: invitation.id });
  }
}
