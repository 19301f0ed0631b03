import { FitAddon } from "@xterm/addon-fit";
import { WebLinksAddon } from "@xterm/addon-web-links";
import { Terminal } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";
import { Store, type Workbench } from "tau/kit/view";
import { openAddress, openInBrowser } from "../servers/api.ts";
import { withControl } from "./keys.ts";
import { followLook, lookIn } from "./look.ts";
import { mirror } from "./mirror.ts";
import { MAX_CELLS_A_SIDE, MAX_INPUT_BYTES, screenOf, SCROLLBACK_LINES } from "./protocol.ts";
import { openUnderCsp } from "./strict-styles.ts";

const READABLE_CONTRAST = 4.5;

/** The key row's Ctrl is down. */
export const holdsControl = new Store(false);

/** The selection, or else what is on screen, with wrapped lines joined. */
export function textOf(terminal: Terminal): string {
  if (terminal.hasSelection()) return terminal.getSelection();
  const { viewportY } = terminal.buffer.active;
  terminal.selectLines(viewportY, viewportY + terminal.rows - 1);
  const text = terminal.getSelection();
  terminal.clearSelection();
  return text;
}

/** Draws the host's terminal `id` in `parent`, until `signal` aborts. */
export function drawTerminal(workbench: Workbench, id: string, parent: HTMLElement, signal: AbortSignal): Terminal {
  const { attempt, logged, peer, platform, toast } = workbench;
  const openLink = ({ ctrlKey, metaKey }: MouseEvent, url: string): void =>
    attempt(() => (ctrlKey || metaKey ? openInBrowser(url) : openAddress(workbench, url)));
  let look = lookIn(parent);
  const terminal = new Terminal({
    ...look,
    scrollback: SCROLLBACK_LINES,
    lineHeight: 1.15,
    minimumContrastRatio: READABLE_CONTRAST,
    logLevel: "off",
  });
  const fitter = new FitAddon();
  terminal.loadAddon(fitter);
  terminal.loadAddon(new WebLinksAddon(openLink));
  const removeStyles = openUnderCsp(terminal, parent);

  const lead = ({ ifResized = false } = {}): void => {
    const room = parent.checkVisibility({ visibilityProperty: true }) && fitter.proposeDimensions();
    if (!room || !room.cols || !room.rows) return;
    const size = { cols: Math.min(room.cols, MAX_CELLS_A_SIDE), rows: Math.min(room.rows, MAX_CELLS_A_SIDE) };
    if (ifResized && size.cols === terminal.cols && size.rows === terminal.rows) return;
    const { foreground, background } = look.theme;
    peer.send(screenOf(id), "lead", { size, colors: { foreground, background } });
  };
  const inputRefused = (): void =>
    toast(`That input was not sent, because the terminal can buffer only ${MAX_INPUT_BYTES / 1024 ** 2} MB.`);
  const type = (bytes: Uint8Array<ArrayBuffer>): void =>
    bytes.length > MAX_INPUT_BYTES ? inputRefused() : peer.send(screenOf(id), "type", { bytes });

  mirror(terminal, { peer, logged, id, signal, inputRefused, drawn: () => parent.matches(":focus-within") && lead() });
  terminal.onData((text) => {
    // Anything longer is a paste, or the terminal's own report.
    const takesControl = holdsControl.current && text.length === 1;
    if (takesControl) holdsControl.set(false);
    type(new TextEncoder().encode(takesControl ? withControl(text) : text));
  });
  terminal.onBinary((text) => type(Uint8Array.from(text, (byte) => byte.charCodeAt(0))));
  terminal.onKey(() => lead({ ifResized: true }));
  terminal.attachCustomKeyEventHandler((event) => {
    const isCopy = event.type === "keydown" && event.ctrlKey && event.shiftKey && event.key.toLowerCase() === "c";
    if (!isCopy) return true;
    event.preventDefault();
    if (terminal.hasSelection()) attempt(() => platform.copy(terminal.getSelection()));
    return false;
  });
  parent.addEventListener("focusin", () => lead(), { signal });
  // The border box is used, so that a scrollbar caused by another client's size does not make this client lead.
  const resizes = new ResizeObserver(() => lead());
  resizes.observe(parent, { box: "border-box" });
  followLook(() => {
    const now = lookIn(parent);
    if (JSON.stringify(now) === JSON.stringify(look)) return;
    terminal.options = look = now;
    lead();
  }, signal);

  signal.addEventListener("abort", () => {
    resizes.disconnect();
    terminal.dispose();
    removeStyles();
  });
  return terminal;
}
