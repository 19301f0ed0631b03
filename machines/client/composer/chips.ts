// The composer stays a textarea, so a chip is a run of characters in its text.

const MARK = "\u2063";
/** Two figure spaces: the room that the chip's icon is drawn in. */
const ICON_SPACE = "\u2007\u2007";
const CHIP = /\u2063\u2007\u2007([^\u2063\n]*)\u2063/g;
const MENTION = /(?<=^|\s)@(?:"([^"\n]+)"|([^\s"]*[^\s".,;:!?)]))/g;

export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface Piece extends Span {
  readonly kind: "text" | "chip" | "mention" | "skill";
  /** A chip's label, or a mention's path. */
  readonly name: string;
}

/** No-break spaces and hyphens keep a chip on one line. */
export function chipFor(label: string): string {
  return `${MARK}${ICON_SPACE}${label.replaceAll(/[\s\u2063]/g, "\u00a0").replaceAll("-", "\u2011")}${MARK}`;
}

function labelOf(inside: string): string {
  return inside.replaceAll("\u00a0", " ").replaceAll("\u2011", "-");
}

export function mentionFor(path: string): string {
  return /\s/.test(path) ? `@"${path}"` : `@${path}`;
}

const spanOf = (match: RegExpExecArray): Span => ({ start: match.index, end: match.index + match[0].length });

export function chipsIn(text: string): Piece[] {
  return [...text.matchAll(CHIP)].map((match) => ({ kind: "chip", ...spanOf(match), name: labelOf(match[1] ?? "") }));
}

export function skillIn(text: string, skill: string | undefined): Span | undefined {
  const word = [...text.matchAll(/(?<=^|\s)\$([\w:-]+)/g)].find((match) => match[1] === skill);
  return word && spanOf(word);
}

/** The whole text, cut into plain stretches, chips, file mentions and the chosen skill. */
export function piecesOf(text: string, skill?: string): Piece[] {
  const mentions = [...text.matchAll(MENTION)].map((match): Piece => ({
    kind: "mention",
    ...spanOf(match),
    name: match[1] ?? match[2] ?? "",
  }));
  const skillSpan = skillIn(text, skill);
  const marked = [
    ...chipsIn(text),
    ...mentions,
    ...(skillSpan ? [{ kind: "skill" as const, ...skillSpan, name: skill ?? "" }] : []),
  ];
  const pieces: Piece[] = [];
  let at = 0;
  for (const piece of marked.toSorted((a, b) => a.start - b.start)) {
    if (piece.start < at) continue;
    if (piece.start > at) pieces.push({ kind: "text", start: at, end: piece.start, name: "" });
    pieces.push(piece);
    at = piece.end;
  }
  return at < text.length ? [...pieces, { kind: "text", start: at, end: text.length, name: "" }] : pieces;
}

/** Grows a span so that it cuts no chip. */
export function wholeChips(text: string, span: Span): Span {
  const around = (at: number): Span | undefined => chipsIn(text).find(({ start, end }) => start < at && at < end);
  return { start: around(span.start)?.start ?? span.start, end: around(span.end)?.end ?? span.end };
}

/** Returns a draft's text with each chip as its label in brackets. */
export function plainText(text: string): string {
  return text.replaceAll(CHIP, (_, inside: string) => `[${labelOf(inside)}]`).replaceAll(MARK, "");
}
