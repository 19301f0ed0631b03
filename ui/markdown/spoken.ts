import type { MarkedToken, Token } from "marked";
import { MarkdownBlocks } from "./blocks.ts";

function wordsOf(tokens: readonly Token[]): string {
  return (tokens as MarkedToken[])
    .map((token) => {
      if (token.type === "code") return " Code block. ";
      if (token.type === "table") return " Table. ";
      if (token.type === "list") return token.items.map((item) => ` ${wordsOf(item.tokens)} `).join("");
      if (token.type === "heading") return `${wordsOf(token.tokens)} `;
      return "tokens" in token && token.tokens ? wordsOf(token.tokens) : "text" in token ? token.text : " ";
    })
    .join("");
}

/** Converts Markdown to text for a screen reader, without its syntax. Code and tables are only announced. */
export function spokenText(markdown: string): string {
  return wordsOf(new MarkdownBlocks().of(markdown, true)).replaceAll(/\s+/g, " ").trim();
}
