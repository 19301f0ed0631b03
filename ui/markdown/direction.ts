import type { MarkedToken, Token } from "marked";

const RTL_LETTER = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;

/** Code, formulas and addresses are left out, since they are Latin in any language. */
function proseOf(token: MarkedToken): string {
  if (token.type === "link" && token.raw === token.text) return "";
  const parts: Token[] | undefined =
    token.type === "table"
      ? [token.header, ...token.rows].flat().flatMap(({ tokens }) => tokens)
      : token.type === "list"
        ? token.items
        : "tokens" in token
          ? token.tokens
          : undefined;
  return parts?.map((part) => proseOf(part as MarkedToken)).join(" ") ?? (token.type === "text" ? token.text : "");
}

/**
 * `rtl` for a block in Hebrew, Arabic or a script like them. The browser's `dir="auto"` goes by the first letter alone,
 * and so gets every sentence wrong that starts with the name of a file or a library.
 */
export function directionOf(token: MarkedToken): "rtl" | undefined {
  if (!RTL_LETTER.test(token.raw)) return undefined;
  const words = proseOf(token)
    .split(/\s+/)
    .filter((word) => /\p{L}/u.test(word));
  const share = words.filter((word) => RTL_LETTER.test(word)).length / words.length;
  return share >= (RTL_LETTER.test(words[0] ?? "") ? 0.25 : 0.5) ? "rtl" : undefined;
}
