import { GitFork, Paperclip, Pencil, Zap } from "lucide-react";
import { type ReactNode, useState } from "react";
import { piecesOf } from "../../machines/client/composer/chips.ts";
import { splitContext } from "../../machines/client/composer/prompt-context.ts";
import { splitFiles } from "../../machines/protocol/prompt.ts";
import type { Item, ItemOf } from "../../machines/protocol/transcript.ts";
import { formatMoment } from "../format.ts";
import { useSlot } from "../hooks.ts";
import { LinksPaths } from "../markdown/links.tsx";
import { Markdown } from "../markdown/markdown.tsx";
import { Button } from "../primitives/button.tsx";
import { CopyButton } from "../primitives/copy-button.tsx";
import { deferred } from "../primitives/deferred.tsx";
import { LEVEL_ICONS } from "../primitives/feedback.tsx";
import { Later } from "../primitives/later.tsx";
import { Region } from "../primitives/region.tsx";
import { attempt } from "../primitives/toasts.tsx";
import { promptActions, promptCards } from "../slots.ts";
import { useWorkbench } from "../workbench.ts";
import { Disclosure } from "./disclosure.tsx";
import { FileLink } from "./file-link.tsx";
import { Images } from "./images.tsx";
import { useTranscript } from "./thread-context.ts";

const PromptContexts = deferred(() => import("./prompt-contexts.tsx"));
const branching = () => import("../threads/branching.ts");

const SHOWN_PROMPT_LENGTH = 3000;

/** A prompt is shown as it was typed, not as Markdown. */
export function PromptText({ id, text, whole = false }: { id: string; text: string; whole?: boolean }): ReactNode {
  const [expanded, setExpanded] = useState(false);
  const { text: sent, files } = splitFiles(text);
  const { words, contexts } = splitContext(sent);
  const shown = whole || expanded ? words : words.slice(0, SHOWN_PROMPT_LENGTH);
  return (
    <>
      <div className="bubble-text">
        {piecesOf(shown).map(({ kind, start, end, name }) =>
          kind === "mention" ? (
            <FileLink key={start} path={name}>
              {shown.slice(start, end)}
            </FileLink>
          ) : (
            shown.slice(start, end)
          ),
        )}
        {shown.length < words.length && (
          <Button look="ghost" onClick={() => setExpanded(true)}>
            Show all {words.length.toLocaleString()} characters
          </Button>
        )}
      </div>
      {files.length > 0 && (
        <ul className="bubble-files" aria-label="Attached files">
          {files.map((file) => (
            <li key={file.id} className="badge">
              <Paperclip />
              <span className="cut">{file.name}</span>
            </li>
          ))}
        </ul>
      )}
      {contexts.length > 0 && <PromptContexts id={id} contexts={contexts} revealed={whole} />}
    </>
  );
}

function ActionButtons({ item }: { item: ItemOf<"user" | "assistant"> }): ReactNode {
  const workbench = useWorkbench();
  const { thread, hasTree } = useTranscript();
  const { entry } = item;
  const isLeftBehind = item.forgotten && workbench.views.view(thread)?.info.capabilities.linear;
  return (
    <>
      <CopyButton
        text={item.kind === "user" ? splitFiles(item.text).text : item.text}
        label={item.kind === "user" ? "Copy prompt" : "Copy reply"}
      />
      {hasTree && !isLeftBehind && entry !== undefined && (
        <>
          {item.kind === "user" && (
            <Button
              needs="write"
              icon={Pencil}
              label="Edit from here"
              onClick={() => attempt(async () => (await branching()).goTo(workbench, thread, entry))}
            />
          )}
          <Button
            needs="write"
            icon={GitFork}
            label="Fork from here"
            onClick={() => attempt(async () => (await branching()).forkThread(workbench, thread, entry))}
          />
        </>
      )}
      {item.kind === "user" && !item.steered && !item.forgotten && entry !== undefined && (
        <Region slot={promptActions} props={{ thread, entry }} />
      )}
      <time className="stamp">{formatMoment(item.at)}</time>
    </>
  );
}

function Actions({ item }: { item: ItemOf<"user" | "assistant"> }): ReactNode {
  return (
    <div className="message-actions" data-stamped={useTranscript().detail === "everything" || undefined}>
      <Later>
        <ActionButtons item={item} />
      </Later>
    </div>
  );
}

function Forgotten({ item }: { item: Item }): ReactNode {
  return item.forgotten && <p className="forgotten">The model does not see this part.</p>;
}

/** The heading of a prompt that Tau sent by itself. */
export function Cause({ cause }: { cause: string }): ReactNode {
  return (
    <h2 className="prompt-cause">
      <Zap /> <strong>Sent by Tau</strong> <span>{cause}</span>
    </h2>
  );
}

export function PromptRow({ item, revealed }: { item: ItemOf<"user">; revealed: boolean }): ReactNode {
  const card = useSlot(promptCards).find(({ idPrefix }) => item.prompt?.startsWith(idPrefix));
  if (card)
    return (
      <article className="reply" tabIndex={-1} data-message>
        <card.View text={item.text} />
        <Forgotten item={item} />
      </article>
    );
  return (
    <article className="prompt" tabIndex={-1} data-message>
      {item.cause ? <Cause cause={item.cause} /> : <h2 className="for-readers">You</h2>}
      <div className="bubble">
        <Images images={item.images} />
        {item.cause && item.text.includes("\n```") ? (
          <Markdown text={item.text} />
        ) : (
          <PromptText id={item.prompt ?? item.id} text={item.text} whole={revealed} />
        )}
      </div>
      <Forgotten item={item} />
      <Actions item={item} />
    </article>
  );
}

export function TextRow({ item, answer }: { item: ItemOf<"assistant">; answer: boolean }): ReactNode {
  return (
    <article className="reply" tabIndex={-1} data-message aria-busy={item.streaming}>
      <h2 className="for-readers">Agent</h2>
      <LinksPaths value={item.at}>
        <Markdown text={item.text} streaming={item.streaming} />
      </LinksPaths>
      <Forgotten item={item} />
      {answer && <Actions item={item} />}
    </article>
  );
}

export function ThinkingRow({
  item,
  open,
  ongoing,
}: {
  item: ItemOf<"thinking">;
  open: boolean;
  ongoing: boolean;
}): ReactNode {
  return (
    <>
      <div className="work-line">
        <Disclosure name={item.id} open={open}>
          {ongoing ? "Thinking…" : "Thought"}
        </Disclosure>
      </div>
      {open && (
        <div className="aside">
          <Markdown text={item.text} streaming={item.streaming} />
        </div>
      )}
    </>
  );
}

export function NoticeRow({ item, open }: { item: ItemOf<"notice">; open: boolean }): ReactNode {
  const Icon = LEVEL_ICONS[item.level];
  const text = (item.unknown ?? 0) > 1 ? `${item.text} (${item.unknown} times)` : item.text;
  return (
    <>
      <div className="notice" data-level={item.level}>
        <Icon role="img" aria-label={item.level} />
        {item.detail || item.raw ? (
          <Disclosure name={item.id} open={open}>
            {text}
          </Disclosure>
        ) : (
          <p>{text}</p>
        )}
      </div>
      {open && item.raw && (
        <div className="tool-details">
          <pre className="output raw" tabIndex={0}>
            {item.raw}
          </pre>
        </div>
      )}
      {open && item.detail && (
        <div className="aside">
          <Markdown text={item.detail} />
        </div>
      )}
    </>
  );
}
