import { SerializeAddon } from "@xterm/addon-serialize";
import headless, { type Terminal } from "@xterm/headless";
import { withoutEndlessMarks } from "./marks.ts";
import { followModes } from "./modes.ts";
import { type Colors, type Picture, type ScreenEvent, SCROLLBACK_LINES, type Size } from "./protocol.ts";
import { dropEndlessRepeats } from "./repeats.ts";

export const FIRST_SIZE: Size = { cols: 80, rows: 24 };
// oxlint-disable-next-line no-control-regex -- An escape sequence is what it finds.
const UNFINISHED_SEQUENCE = /\u001B(?:[ -/]{0,8}|\[[ -?]{0,256}|\][^\u0007\u001B]{0,4096}\u001B?)$/;

/** The listener for a screen's events. */
export interface Listener {
  changed(event: ScreenEvent): void;
  answer(text: string): void;
  titled(title: string): void;
}

/** What a terminal shows. It answers the program's queries, once, however many clients watch. */
export class Screen {
  colors: Colors | undefined;
  readonly #emulator: Terminal;
  readonly #serializer = new SerializeAddon();
  readonly #listener: Listener;
  readonly #modes: () => string;
  readonly #limitMarks = withoutEndlessMarks();
  #unfinished = "";
  #changes = 0;
  /** What the batch that is being parsed has brought about. It is passed on once, however often it came. */
  #outcome: { answers: string; title?: string } = { answers: "" };

  constructor(listener: Listener) {
    this.#listener = listener;
    this.#emulator = new headless.Terminal({
      ...FIRST_SIZE,
      scrollback: SCROLLBACK_LINES,
      allowProposedApi: true,
      logLevel: "off",
    });
    this.#emulator.loadAddon(this.#serializer);
    this.#modes = followModes(this.#emulator);
    this.#emulator.onData((text) => (this.#outcome.answers += text));
    this.#emulator.onTitleChange((title) => (this.#outcome.title = title));
    dropEndlessRepeats(this.#emulator.parser);
    // A picture holds no links, and xterm would keep each one that was ever drawn on a line.
    this.#emulator.parser.registerOscHandler(8, () => true);
    this.#answerColor(10, "foreground");
    this.#answerColor(11, "background");
  }

  /** A picture can fall between any two events, so no event ends inside an escape sequence. */
  async print(more: string): Promise<void> {
    const all = this.#unfinished + this.#limitMarks(more);
    const text = all.slice(0, UNFINISHED_SEQUENCE.exec(all)?.index);
    this.#unfinished = all.slice(text.length);
    if (text === "") return;
    await new Promise<void>((resolve) =>
      this.#emulator.write(text, () => {
        this.#listener.changed({ type: "printed", at: ++this.#changes, text });
        resolve();
      }),
    );
    const { answers, title } = this.#outcome;
    this.#outcome = { answers: "" };
    if (answers !== "") this.#listener.answer(answers);
    if (title !== undefined) this.#listener.titled(title);
  }

  resize({ cols, rows }: Size): void {
    // This runs after the text that is being parsed, as on the clients.
    this.#emulator.write("", () => {
      if (cols === this.#emulator.cols && rows === this.#emulator.rows) return;
      this.#emulator.resize(cols, rows);
      this.#listener.changed({ type: "resized", at: ++this.#changes, cols, rows });
    });
  }

  picture(): Picture {
    const { cols, rows } = this.#emulator;
    return { cols, rows, at: this.#changes, text: this.#serializer.serialize() + this.#modes() };
  }

  /** Programs ask so as to choose a light or a dark theme. */
  #answerColor(code: number, name: keyof Colors): void {
    this.#emulator.parser.registerOscHandler(code, (data) => {
      const channels = data === "?" && this.colors?.[name].match(/\w\w/g);
      if (channels) this.#outcome.answers += `\u001B]${code};rgb:${channels.map((hex) => hex + hex).join("/")}\u001B\\`;
      return true;
    });
  }
}
