import { MessageSquareQuote } from "lucide-react";
import type { ReactNode } from "react";
import { Button, useActor, useWorkbench } from "tau/kit/view";
import { addContext } from "tau/kit/widgets";
import { openAddress } from "./api.ts";
import { logOf, type ProcessInfo } from "./protocol.ts";

const QUOTED_LINES = 100;
const SHOWN_LINES = 1000;
const ADDRESS = /(https?:\/\/[^\s"'<>]*[^\s"'<>.,;:)\]])/;

const lastLines = (text: string, count: number): string => text.trimEnd().split("\n").slice(-count).join("\n");

export function Log({ thread, info: { id, name } }: { thread: string; info: ProcessInfo }): ReactNode {
  const workbench = useWorkbench();
  const text = useActor(logOf(id)) ?? "";
  const quote = async (): Promise<void> => {
    await addContext(workbench, thread, {
      kind: "server-log",
      label: `Log of ${name}`,
      text: lastLines(text, QUOTED_LINES),
    });
    workbench.composers.focus();
  };
  const link = (url: string, key: number): ReactNode => (
    <a
      key={key}
      href={url}
      target="_blank"
      rel="noopener noreferrer"
      onClick={(event) => {
        if (event.metaKey || event.ctrlKey) return;
        event.preventDefault();
        workbench.attempt(() => openAddress(workbench, url));
      }}
    >
      {url}
    </a>
  );
  return (
    <section className="server-log vstack" aria-label={`Log of ${name}`}>
      <div className="server-log-head hstack">
        <span className="caption cut grow">Log of {name}</span>
        <Button
          icon={MessageSquareQuote}
          label="Add the log to the prompt"
          disabled={text === ""}
          onClick={() => workbench.attempt(quote)}
        />
      </div>
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- The keyboard must be able to scroll it. */}
      <div className="server-log-scroll" tabIndex={0}>
        <pre>
          {lastLines(text, SHOWN_LINES)
            .split(ADDRESS)
            .map((part, at) => (at % 2 === 1 && URL.canParse(part) ? link(part, at) : part))}
        </pre>
      </div>
    </section>
  );
}
