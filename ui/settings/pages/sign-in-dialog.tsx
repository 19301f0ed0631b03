import { ExternalLink } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import type { Provider } from "../../../machines/protocol/models.ts";
import { messageOf } from "../../../machines/protocol/refusal.ts";
import {
  type SignInNote,
  type SignInPrompt,
  type SignInRequest,
  signInTo,
  type SignInView,
} from "../../../machines/protocol/sign-in.ts";
import { CopyButton } from "../../primitives/copy-button.tsx";
import { Dialog } from "../../primitives/dialog.tsx";
import { Spinner } from "../../primitives/feedback.tsx";
import { Field, Form } from "../../primitives/form.tsx";
import { attempt, toast } from "../../primitives/toasts.tsx";
import { Failure } from "../../transcript/failure.tsx";
import { useWorkbench } from "../../workbench.ts";

function Note({ note: { text, url, code } }: { note: SignInNote }): ReactNode {
  const page = url === undefined ? null : URL.parse(url);
  return (
    <div className="sign-in-note">
      <p>{text}</p>
      {code && (
        <p className="sign-in-code hstack">
          {code}
          <CopyButton text={code} label="Copy the code" />
        </p>
      )}
      {page && /^https?:$/.test(page.protocol) && (
        <a className="button button-plain" href={page.href} target="_blank" rel="noreferrer">
          Open {page.host}
          <ExternalLink />
        </a>
      )}
    </div>
  );
}

function Prompt({
  prompt: { message, secret, placeholder, options },
  answer,
}: {
  prompt: SignInPrompt;
  answer: (text: string) => void;
}): ReactNode {
  const [text, setText] = useState("");
  if (options)
    return (
      <div className="question-options" role="group" aria-label={message}>
        <p>{message}</p>
        {options.map(({ id, label, description }, index) => (
          <button
            key={id}
            type="button"
            className="question-option"
            autoFocus={index === 0}
            data-takes-focus
            onClick={() => answer(id)}
          >
            <span>{label}</span>
            {description && <span className="quiet">{description}</span>}
          </button>
        ))}
      </div>
    );
  return (
    <Form verb="Continue" cancel={false} ready={!secret || text.trim() !== ""} submit={() => answer(text)}>
      <Field
        label={message}
        type={secret ? "password" : "text"}
        autoFocus
        data-takes-focus
        placeholder={placeholder}
        value={text}
        onChange={setText}
      />
    </Form>
  );
}

/** Follows the runtime's own flow, step by step. Closing it ends the flow. */
export function SignInDialog({
  runtime,
  provider: { id: provider, name },
  method,
}: {
  runtime: string;
  provider: Provider;
  method: SignInRequest["method"];
}): ReactNode {
  const { peer, overlay } = useWorkbench();
  const [id, setId] = useState(() => crypto.randomUUID());
  const [view, setView] = useState<SignInView>();
  useEffect(() => {
    const fail = (reason: string): void => setView({ status: "failed", notes: [], reason });
    const watch = peer.watch(signInTo(runtime));
    let started = false;
    watch.subscribe(() => {
      if (watch.current.status !== "ready") return;
      const { state } = watch.current;
      if (state.attempt !== id)
        return started
          ? fail("The sign-in was interrupted, because Tau restarted or another window started signing in.")
          : undefined;
      started = true;
      setView(state);
      if (state.status !== "done") return;
      overlay.set(undefined);
      toast(`${name} is ready to use.`);
    });
    peer.ask(signInTo(runtime), "start", { provider, method }, id).catch((error: unknown) => fail(messageOf(error)));
    return () => {
      watch.close();
      peer.send(signInTo(runtime), "cancel", { attempt: id });
    };
  }, [peer, overlay, runtime, provider, name, method, id]);

  const { status = "working", notes = [], prompt, reason } = view ?? {};
  const again = (): void => {
    setView(undefined);
    setId(crypto.randomUUID());
  };
  return (
    <Dialog title={method === "oauth" ? `Sign in to ${name}` : `API key for ${name}`}>
      {notes.map((note, index) => (
        <Note key={index} note={note} />
      ))}
      {prompt && (
        <Prompt
          key={prompt.id}
          prompt={prompt}
          answer={(text) => attempt(() => peer.ask(signInTo(runtime), "answer", { prompt: prompt.id, text }))}
        />
      )}
      {status === "working" && (
        <output className="sign-in-waiting hstack">
          <Spinner /> Waiting for {name}…
        </output>
      )}
      {status === "failed" && (
        <>
          <Failure title="Sign-in failed" text={reason} />
          <Dialog.Actions verb="Try again" autoFocus data-takes-focus onClick={again} />
        </>
      )}
    </Dialog>
  );
}
