import type { Span } from "./chips.ts";

/** A textarea's text and selection. */
export interface Field extends Span {
  readonly text: string;
}

/** Replaces a span, then puts the caret at `caret` or else after the new text. An empty span and text only move the caret. */
export interface Edit extends Span {
  readonly insert: string;
  readonly caret?: number;
}

export const moveTo = (caret: number): Edit => ({ start: caret, end: caret, insert: "" });
export const lineStart = (text: string, at: number): number => (at === 0 ? 0 : text.lastIndexOf("\n", at - 1) + 1);
export const lineEnd = (text: string, at: number): number =>
  text.includes("\n", at) ? text.indexOf("\n", at) : text.length;

let segmenter: Intl.Segmenter | undefined;
/** The segmenter is created on first use, since that would add milliseconds to the start. */
const graphemesOf = (text: string): Intl.Segments => (segmenter ??= new Intl.Segmenter()).segment(text);

export function characterAfter(text: string, at: number): number {
  const found = graphemesOf(text).containing(at);
  return found ? found.index + found.segment.length : text.length;
}

export function characterBefore(text: string, at: number): number {
  return graphemesOf(text).containing(at - 1)?.index ?? 0;
}

/** Moves back over the characters of each class in turn. */
export function skipBack(text: string, from: number, ...classes: RegExp[]): number {
  let at = from;
  for (const matches of classes) while (at > 0 && matches.test(text.charAt(at - 1))) at--;
  return at;
}

export function skipForward(text: string, from: number, ...classes: RegExp[]): number {
  let at = from;
  for (const matches of classes) while (at < text.length && matches.test(text.charAt(at))) at++;
  return at;
}

export const WORD = /[\p{L}\p{N}\p{M}_]/u;
