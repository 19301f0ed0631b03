import { ExternalLink, Reply, Wrench } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { Button, format, Markdown, Spinner, useLoaded, useStore, useWorkbench } from "tau/kit/view";
import { Field, Form } from "tau/kit/widgets";
import { visit } from "./actions.tsx";
import { useTyped } from "./form.tsx";
import { type Check, type Comment, type Request, requests } from "./protocol.ts";
import { known } from "./state.ts";
import { describePlace, VERDICTS } from "./words.ts";

/** A thread's request, as the host's messages name it. */
export interface Subject {
  readonly thread: string;
  readonly cwd: string;
  readonly number: number;
}

/** Each comment with its replies. They are read again whenever the request is, and after a reply. */
export function useConversations(
  cwd: string,
  request: Request,
): { conversations?: Comment[][]; error?: string; loading: boolean } {
  const replies = useStore(known.current.replies);
  const revision = useMemo(() => [request, replies], [request, replies]);
  const { value, error, loading } = useLoaded(requests, "comments", { cwd, number: request.number }, revision);
  const conversations = useMemo(
    () => value && [...Map.groupBy(value, (one) => one.conversation ?? one.id).values()],
    [value],
  );
  return { conversations, error, loading };
}

export function FixButton({
  subject,
  check,
  comments,
}: {
  subject: Subject;
  check?: Check;
  comments?: string[];
}): ReactNode {
  const { peer, attempt, toast } = useWorkbench();
  const [busy, setBusy] = useState(false);
  const send = async (): Promise<void> => {
    setBusy(true);
    await peer.ask(requests, "fix", { ...subject, check, comments }).finally(() => setBusy(false));
    toast("Sent to the agent.");
  };
  return (
    <Button look="ghost" icon={busy ? undefined : Wrench} aria-disabled={busy} onClick={() => busy || attempt(send)}>
      {busy && <Spinner />}
      Fix with agent
    </Button>
  );
}

/** Without `to`, it comments on the request as a whole. What is typed outlasts the form. */
export function ReplyForm({ subject, to, close }: { subject: Subject; to?: Comment; close: () => void }): ReactNode {
  const { peer } = useWorkbench();
  const [{ body = "" }, type, forget] = useTyped(`${subject.cwd}\0${subject.number}\0${to?.id}`);
  const send = async (): Promise<void> => {
    await peer.ask(requests, "reply", { ...subject, to: to?.id, body });
    forget();
    known.current.replies.set(known.current.replies.current + 1);
    close();
  };
  return (
    <Form className="request-reply vstack" ready={body.trim() !== ""} submit={send}>
      <Field
        aria-label={to ? `Reply to ${to.author}` : "Comment"}
        placeholder="This is posted under your name."
        rows={2}
        autoFocus
        spellCheck
        value={body}
        onChange={(text) => type({ body: text })}
      />
      <div className="hstack">
        <Button onClick={close}>Cancel</Button>
        <Button type="submit" look="primary" disabled={body.trim() === ""}>
          {to ? "Post reply" : "Post comment"}
        </Button>
      </div>
    </Form>
  );
}

/** With `onLine`, it is drawn under its line, and does not name that. */
export function Conversation({
  subject,
  comments,
  onLine,
}: {
  subject: Subject;
  comments: readonly Comment[];
  onLine?: boolean;
}): ReactNode {
  const [replying, setReplying] = useState(false);
  const [first] = comments;
  if (!first) return null;
  const { place, url, resolved } = first;
  const hasText = comments.some(({ body }) => body !== "");
  return (
    <article className="request-conversation" aria-label={`Comment by ${first.author}`}>
      {place && !onLine && <code className="cut">{describePlace(place)}</code>}
      {comments.map(({ id, author, verdict, at, body }) => (
        <div key={id}>
          <p className="request-byline">
            <b>{author}</b> <span data-verdict={verdict}>{verdict && VERDICTS[verdict]}</span>{" "}
            {at > 0 && format.when(at)}
            {resolved && id === first.id && " · resolved"}
          </p>
          {body && <Markdown text={body} />}
        </div>
      ))}
      {replying && <ReplyForm subject={subject} to={first} close={() => setReplying(false)} />}
      {hasText && !replying && (
        <div className="request-actions hstack">
          <FixButton subject={subject} comments={comments.map(({ id }) => id)} />
          <Button look="ghost" icon={Reply} onClick={() => setReplying(true)}>
            Reply
          </Button>
          {url && <Button icon={ExternalLink} label="Open the comment in the browser" onClick={() => visit(url)} />}
        </div>
      )}
    </article>
  );
}
