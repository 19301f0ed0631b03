import { writeSync } from "node:fs";
import { type IPty, spawn } from "@lydell/node-pty";
import { ProcessTag } from "tau/kit/host";
import { MAX_INPUT_BYTES, type Size } from "./protocol.ts";
import { commandFor, type Launch } from "./shell-protocol.ts";

const RETRY_MS = 10;
/** A program that is this far ahead of the screen waits, as on a slow line. */
const BATCH_LENGTH = 8192;
/** These describe the terminal that the host was started in. */
const PARENT_TERMINAL_VARIABLES =
  /^(COLUMNS|LINES|TERMCAP|TERM_.*|TMUX|TMUX_PANE|STY|WINDOW|WINDOWID|ZELLIJ|(VTE|KITTY|ITERM|WEZTERM|GHOSTTY|KONSOLE)_.*)$/;

/** What node-pty has on Linux and macOS, beyond its types. */
interface UnixPty extends IPty {
  readonly fd: number;
  on(event: "close", listener: () => void): void;
}

function failureOf({ exitCode, signal }: { exitCode: number; signal?: number }): string | undefined {
  if (signal) return `The shell was ended by signal ${signal}.`;
  return exitCode === 0 ? undefined : `The shell ended with code ${exitCode}.`;
}

/** The user's shell on a pseudo-terminal. */
export class Shell {
  /** Resolves with why it failed, if it did. */
  readonly ended: Promise<string | undefined>;
  readonly #pty: UnixPty;
  #output = "";
  #hasEnded = false;
  #wake: (() => void) | undefined;
  #input = Buffer.alloc(0);
  #retry: NodeJS.Timeout | undefined;
  /** Once it is closed, the descriptor's number may be another file's. */
  #open = true;

  constructor(launch: Launch, size: Size) {
    const { argv, env } = commandFor(launch);
    const inherited = Object.entries(env).filter(
      ([name, value]) => value !== undefined && !PARENT_TERMINAL_VARIABLES.test(name),
    );
    this.#pty = spawn(argv[0], argv.slice(1), {
      ...size,
      cwd: launch.cwd,
      name: "xterm-256color",
      env: { ...Object.fromEntries(inherited), TERM_PROGRAM: "Tau", COLORTERM: "truecolor" },
    }) as UnixPty;
    // The record stays after the shell has exited, for its jobs, which have groups of their own.
    ProcessTag.recordGroup(this.#pty.pid, env[ProcessTag.VARIABLE]);
    this.#pty.on("close", () => (this.#open = false));
    this.#pty.onData((text) => {
      this.#output += text;
      if (this.#output.length >= BATCH_LENGTH) this.#pty.pause();
      this.#wake?.();
    });
    this.ended = new Promise((resolve) =>
      this.#pty.onExit((exit) => {
        this.#hasEnded = true;
        this.#wake?.();
        resolve(failureOf(exit));
      }),
    );
  }

  /** Waits for output. `undefined` once there will be no more. */
  async read(): Promise<string | undefined> {
    while (this.#output === "" && !this.#hasEnded) await new Promise<void>((resolve) => (this.#wake = resolve));
    const text = this.#output;
    this.#output = "";
    this.#pty.resume();
    return text || undefined;
  }

  /** Returns whether there was room for it. */
  type(bytes: Uint8Array): boolean {
    if (this.#input.length + bytes.length > MAX_INPUT_BYTES) return false;
    // On Windows, a pseudo-console has no descriptor to write to.
    if (process.platform === "win32") this.#pty.write(Buffer.from(bytes));
    else this.#input = Buffer.concat([this.#input, bytes]);
    this.#deliver();
    return true;
  }

  resize({ cols, rows }: Size): void {
    if (this.#open) this.#pty.resize(cols, rows);
  }

  hangUp(): void {
    if (!this.#hasEnded) this.#pty.kill(process.platform === "win32" ? undefined : "SIGHUP");
  }

  /** While a program does not read, node-pty's own `write` keeps a core busy and queues without a bound. */
  #deliver(): void {
    clearTimeout(this.#retry);
    try {
      while (this.#open && this.#input.length > 0)
        this.#input = this.#input.subarray(writeSync(this.#pty.fd, this.#input));
    } catch (error) {
      // Any other error means that the shell has gone, which its exit reports.
      if ((error as NodeJS.ErrnoException).code === "EAGAIN") this.#retry = setTimeout(() => this.#deliver(), RETRY_MS);
    }
  }
}
