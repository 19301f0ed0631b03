import { Square, SquareCheck } from "lucide-react";
import type { Token, Tokens } from "marked";
import { Fragment, memo, type ReactNode, useMemo, useState } from "react";
import { deferred } from "../primitives/deferred.tsx";
import { type CodeToken, languageOf, MarkdownBlocks, type ReplyToken, withinBudget } from "./blocks.ts";
import { CodeBlock } from "./code-block.tsx";
import { directionOf } from "./direction.ts";
import { FormulaFrame } from "./formula-frame.tsx";
import { CodeSpan, Link, LinksPaths, RemoteImage } from "./links.tsx";

const Formula = deferred(() => import("./formula.tsx"), FormulaFrame);
const Diagram = deferred(() => import("./diagram.tsx"));

/** Only character references reach the parser, never markup. It is slow to start, so it gets them all at once. */
function decoded(text: string): string {
  const pattern = /&#?\w{1,32};/g;
  const references = text.match(pattern);
  if (!references) return text;
  const { children } = new DOMParser().parseFromString(`<p>${references.join("<p>")}`, "text/html").body;
  let index = 0;
  return text.replaceAll(pattern, (reference) => children[index++]?.textContent ?? reference);
}

function all(tokens: readonly Token[] = []): ReactNode[] {
  // Plain strings need no key and no element, which keeps a selection inside them while the text grows.
  return tokens.map((token, index) => {
    const node = draw(token as ReplyToken);
    return typeof node === "string" ? node : <Fragment key={index}>{node}</Fragment>;
  });
}

/** A cell has no other way to start a new line. */
function breakInCell(token: Token): Token {
  return token.type === "html" && /^<br ?\/?>$/i.test(token.raw) ? { type: "br", raw: token.raw } : token;
}

function cells(row: Tokens.TableCell[]): ReactNode {
  return row.map(({ tokens, align, text, header }, index) => {
    const Cell = header && text ? "th" : "td";
    return (
      <Cell key={index} data-align={align}>
        {all(tokens.map(breakInCell))}
      </Cell>
    );
  });
}

function Table(table: Tokens.Table): ReactNode {
  const { header, rows } = table;
  return (
    <div className="table-frame" tabIndex={0} dir={directionOf(table)}>
      <table>
        <thead>
          <tr>{cells(header)}</tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>{cells(row)}</tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function drawCode(token: CodeToken): ReactNode {
  const { text, unclosed = false } = token;
  const language = languageOf(token);
  if (language === "mermaid") return <Diagram source={text} streaming={unclosed} />;
  if (language === "math") return !unclosed && <Formula tex={text} display source={token.raw.trim()} />;
  return <CodeBlock code={text} language={language} />;
}

function draw(token: ReplyToken): ReactNode {
  switch (token.type) {
    case "paragraph":
      return <p dir={directionOf(token)}>{all(token.tokens)}</p>;
    case "text":
      return token.tokens ? all(token.tokens) : token.escaped ? token.raw : decoded(token.text);
    case "escape":
      return token.text;
    case "heading":
      // Each message has a second-level heading, and models skip levels freely.
      return (
        <h3 dir={directionOf(token)} data-depth={token.depth}>
          {all(token.tokens)}
        </h3>
      );
    case "code":
      return drawCode(token);
    case "math":
      return <Formula tex={token.text} display={token.display} source={token.raw.trim()} />;
    case "codespan":
      return <CodeSpan text={token.text} />;
    case "strong":
      return <strong>{all(token.tokens)}</strong>;
    case "em":
      return <em>{all(token.tokens)}</em>;
    case "del":
      return <del>{all(token.tokens)}</del>;
    case "blockquote":
      return <blockquote dir={directionOf(token)}>{all(token.tokens)}</blockquote>;
    case "list":
      return token.ordered ? (
        <ol dir={directionOf(token)} start={Number(token.start)}>
          {all(token.items)}
        </ol>
      ) : (
        <ul dir={directionOf(token)}>{all(token.items)}</ul>
      );
    case "list_item":
      return <li data-task={token.task || undefined}>{all(token.tokens)}</li>;
    case "checkbox":
      return token.checked ? (
        <SquareCheck className="task" role="img" aria-label="Done" />
      ) : (
        <Square className="task" role="img" aria-label="To do" />
      );
    case "table":
      return <Table {...token} />;
    case "link":
      return (
        <Link address={decoded(token.href)}>
          <LinksPaths value={false}>{all(token.tokens)}</LinksPaths>
        </Link>
      );
    case "def":
      // Models list their sources like this, often with no link that refers to them.
      return (
        <p className="link-definition">
          {token.raw.slice(0, token.raw.indexOf("]:") + 2)} <Link address={decoded(token.href)}>{token.href}</Link>{" "}
          {token.title}
        </p>
      );
    case "image":
      return <RemoteImage address={decoded(token.href)} description={token.text} />;
    case "html":
      return token.block ? <p className="raw">{token.raw.trimEnd()}</p> : token.raw;
    case "br":
      return <br />;
    case "hr":
      return <hr />;
    default:
      return null;
  }
}

const Block = memo(
  ({ token }: { token: Token; finished: boolean }): ReactNode => draw(token as ReplyToken),
  (before, after) => before.token === after.token || (!after.finished && before.token.raw === after.token.raw),
);

/** GitHub-flavoured Markdown as React elements. Nothing in the text ever becomes markup. */
export function Markdown({ text, streaming = false }: { text: string; streaming?: boolean }): ReactNode {
  const [blocks] = useState(() => new MarkdownBlocks());
  const tokens = useMemo(
    () => withinBudget(blocks.of(text, !streaming)).filter(({ type }) => type !== "space"),
    [blocks, text, streaming],
  );
  return (
    <div className="prose">
      {tokens.map((token, index) => (
        <Block key={index} token={token} finished={!streaming} />
      ))}
    </div>
  );
}
