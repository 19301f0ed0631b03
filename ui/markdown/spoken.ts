import type { MarkedToken, Token } from "marked";
import { MarkdownBlocks } from "./blocks.ts";

/** Speech pauses only at punctuation, so without it a heading or a list's item would run into what follows. */
function asSentence(words: string): string {
  const text = words.trim();
  return text === "" || /[\p{Terminal_Punctuation}…]["'”’)]?$/u.test(text.slice(-3)) ? ` ${text} ` : ` ${text}. `;
}

function wordsOf(tokens: readonly Token[]): string {
  return (tokens as MarkedToken[])
    .map((token) => {
      if (token.type === "code") return " Code block. ";
      if (token.type === "table") return " Table. ";
      if (token.type === "list") return token.items.map((item) => asSentence(wordsOf(item.tokens))).join("");
      if (token.type === "heading" || token.type === "paragraph") return asSentence(wordsOf(token.tokens));
      return "tokens" in token && token.tokens ? wordsOf(token.tokens) : "text" in token ? token.text : " ";
    })
    .join("");
}

/** Converts Markdown to text for a screen reader, without its syntax. Code and tables are only announced. */
export function spokenText(markdown: string): string {
  return wordsOf(new MarkdownBlocks().of(markdown, true)).replaceAll(/\s+/g, " ").trim();
}
