import { createHighlighterCoreSync, type GrammarState } from "shiki/core";
import { createJavaScriptRegexEngine } from "shiki/engine/javascript";
import { bundledLanguages } from "shiki/langs";
import type { Coloured, HighlightReply, HighlightRequest } from "./highlight.ts";

const KEPT_BLOCKS = 50;

/** The scopes of each class. tokens.css has the colours. */
const SCOPES = {
  plain: ["keyword.operator", "meta.template.expression", "string.unquoted.argument"],
  comment: ["comment", "punctuation.definition.comment"],
  keyword: ["keyword", "storage", "variable.language", "entity.name.tag", "markup.heading"],
  string: ["string", "markup.inserted", "markup.inline.raw"],
  constant: ["constant", "support.constant", "entity.other.attribute-name"],
  function: ["entity.name.function", "support.function", "entity.name.command", "support.type.property-name"],
  type: ["entity.name.type", "entity.name.class", "support.type", "support.class", "meta.diff.range"],
  removed: ["markup.deleted"],
};
const settings = Object.entries(SCOPES).map(([foreground, scope]) => ({ scope, settings: { foreground } }));
const highlighter = createHighlighterCoreSync({
  themes: [{ name: "tau", fg: "plain", bg: "plain", settings }],
  langs: [],
  engine: createJavaScriptRegexEngine({ forgiving: true }),
});

/** For each block, its chunks as they were last coloured and the grammar's state after each. */
const blocks = new Map<string, { text: string; state?: GrammarState }[]>();

async function colour({ block, language, chunks }: HighlightRequest): Promise<Coloured[] | undefined> {
  if (!Object.hasOwn(bundledLanguages, language)) return undefined;
  if (!highlighter.getLoadedLanguages().includes(language))
    await highlighter.loadLanguage(bundledLanguages[language as keyof typeof bundledLanguages]);

  const key = `${language} ${block}`;
  const known = blocks.get(key) ?? [];
  blocks.delete(key);
  blocks.set(key, known);
  for (const old of blocks.keys()) if (blocks.size > KEPT_BLOCKS) blocks.delete(old);

  const coloured: [string, string][] = [];
  for (const [index, text] of chunks.entries()) {
    const isLast = index === chunks.length - 1;
    if (known[index]?.text === text && !isLast) continue;
    const result = highlighter.codeToTokens(text, {
      lang: language,
      theme: "tau",
      grammarState: known[index - 1]?.state,
      tokenizeMaxLineLength: 2000,
      // A line that runs out of time miscolours all after it, and a grammar's first lines compile its patterns.
      tokenizeTimeLimit: 20_000,
    });
    if (known[index]?.text !== text) known.splice(index, Infinity, { text, state: result.grammarState });
    if (!isLast) continue;
    for (const { content, color = "plain" } of result.tokens
      .flatMap((line) => [{ content: "\n", color: undefined }, ...line])
      .slice(1)) {
      const last = coloured.at(-1);
      // White space has no colour, so joining it to its neighbour saves an element.
      if (last && (last[1] === color || content.trim() === "")) last[0] += content;
      else coloured.push([content, color]);
    }
  }
  return coloured;
}

addEventListener("message", ({ data }: MessageEvent<HighlightRequest>) => {
  const reply = (coloured?: Coloured[]): void =>
    postMessage({ request: data.request, coloured } satisfies HighlightReply);
  colour(data).then(reply, () => reply());
});
