import type { Terminal } from "@xterm/xterm";
import { Refusal } from "tau/kit";
import type { Workbench } from "tau/kit/view";
import { type ScreenEvent, screenOf } from "./protocol.ts";
import { dropEndlessRepeats } from "./repeats.ts";

/** A page that is this far behind, as in a background tab, skips to a fresh snapshot of the screen. */
const MAX_BACKLOG_LENGTH = 256 * 1024;
const FULL_RESET = "\u001Bc";
const QUERIES = [
  { final: "c" },
  { prefix: ">", final: "c" },
  { final: "n" },
  { prefix: "?", final: "n" },
  { intermediates: "$", final: "p" },
  { prefix: "?", intermediates: "$", final: "p" },
];

/** The host answers a program's queries. A second answer would arrive as typing. */
function leaveQueriesToHost({ parser }: Terminal): void {
  for (const query of QUERIES) parser.registerCsiHandler(query, () => true);
  parser.registerDcsHandler({ intermediates: "$", final: "q" }, () => true);
  for (const color of [4, 10, 11, 12]) parser.registerOscHandler(color, (data) => data.includes("?"));
}

export interface MirrorOptions extends Pick<Workbench, "peer" | "logged"> {
  readonly id: string;
  readonly signal: AbortSignal;
  /** A picture has been drawn. */
  readonly drawn: () => void;
  readonly inputRefused: () => void;
}

/** Keeps `terminal` showing what the host's screen does. */
export function mirror(terminal: Terminal, { peer, logged, id, signal, drawn, inputRefused }: MirrorOptions): void {
  leaveQueriesToHost(terminal);
  dropEndlessRepeats(terminal.parser);
  let backlog = 0;
  let drawnUpTo = 0;
  /** The events that have come while a picture is on its way. */
  let held: ScreenEvent[] | undefined;
  let stop: (() => void) | undefined;
  // Runs after the text that is still being parsed.
  const inTurn = (step: () => void): void => terminal.write("", () => signal.aborted || step());

  const apply = (event: ScreenEvent): void => {
    if (event.type === "input-refused") return inputRefused();
    if (event.at <= drawnUpTo) return;
    if (event.type === "resized") return inTurn(() => terminal.resize(event.cols, event.rows));
    backlog += event.text.length;
    terminal.write(event.text, () => (backlog -= event.text.length));
    if (backlog <= MAX_BACKLOG_LENGTH || !stop) return;
    stop();
    inTurn(follow);
  };

  async function redraw(): Promise<void> {
    const since: ScreenEvent[] = (held = []);
    const { cols, rows, text, at } = await peer.ask(screenOf(id), "picture", {});
    if (held !== since || signal.aborted) return;
    [held, drawnUpTo] = [undefined, at];
    terminal.write(FULL_RESET);
    inTurn(() => terminal.resize(cols, rows));
    terminal.write(text);
    inTurn(drawn);
    since.forEach(apply);
  }

  function follow(): void {
    const watch = peer.watch(screenOf(id));
    const unsubscribe = watch.subscribe((event) => {
      if (event && held) held.push(event);
      else if (event) apply(event);
      // A terminal that has no picture has ended, and its list says why.
      else if (watch.current.status === "ready")
        redraw().catch(Refusal.ignore("not-found")).catch(logged("A terminal could not be redrawn"));
    });
    stop = () => {
      stop = undefined;
      unsubscribe();
      watch.close();
    };
  }
  follow();
  signal.addEventListener("abort", () => stop?.());
}
