import { type ReactNode, useCallback, useEffect, useRef, useState } from "react";
import { Callout, Skeleton, Spinner, useLoaded, useWorkbench } from "tau/kit/view";
import { Dialog, Failure, Field, Form, Switch } from "tau/kit/widgets";
import { useSubmission } from "../workspace/api.ts";
import { look } from "./following.ts";
import type { Fields, Request, Where } from "./protocol.ts";
import { known } from "./state.ts";

/** Shown instead of a form until the forge has answered. */
export function Waiting({ error }: { error?: string }): ReactNode {
  if (error === undefined) return <Skeleton label="Loading" />;
  return (
    <div role="alert">
      <Callout level="warning" title="This cannot be done yet" text={error} />
    </div>
  );
}

/** The request as the forge has it as the dialog opens. */
export function useFreshRequest(where: Where): { value?: Request; error?: string } {
  const workbench = useWorkbench();
  return useLoaded(
    useCallback(async () => {
      const { request, problem } = await look(workbench, known.current, where, true);
      if (!request) throw new Error(problem ?? "This branch has no pull request.");
      if (request.state === "merged" || request.state === "closed")
        throw new Error(`${request.label} has been ${request.state}.`);
      return request;
    }, [workbench, where]),
  );
}

/** What the user has typed. It outlasts the dialog, until it is sent. */
export function useTyped(
  key: string,
): [typed: Partial<Fields>, type: (more: Partial<Fields>) => void, forget: () => void] {
  const { unsent } = known.current;
  const [typed, setTyped] = useState(unsent.get(key) ?? {});
  const type = (more: Partial<Fields>): void => {
    unsent.set(key, { ...typed, ...more });
    setTyped({ ...typed, ...more });
  };
  return [typed, type, () => void unsent.delete(key)];
}

export function FieldRows({ fields, type }: { fields: Fields; type: (more: Partial<Fields>) => void }): ReactNode {
  return (
    <>
      <Field
        label="Title"
        data-takes-focus
        spellCheck
        value={fields.title}
        onChange={(text) => type({ title: text })}
      />
      <Field
        label="Description"
        aria-label="Description"
        spellCheck
        rows={10}
        value={fields.body}
        onChange={(text) => type({ body: text })}
      />
      <label className="request-line hstack">
        <Switch label="Draft" value={fields.draft} onChange={(draft) => type({ draft })} />
        Draft
      </label>
    </>
  );
}

interface RequestFormProps {
  verb: string;
  ready?: boolean;
  /** Gives what the toast says. If it fails, the form stays as it is. */
  send: () => Promise<string>;
  children: ReactNode;
}

export function RequestForm({ verb, ready = true, send, children }: RequestFormProps): ReactNode {
  const form = useRef<HTMLFormElement>(null);
  const { busy: sending, problem, submit } = useSubmission();
  useEffect(() => form.current?.querySelector<HTMLElement>("[data-takes-focus], button")?.focus(), []);
  return (
    <Form ref={form} className="request-form" ready={ready} submit={() => submit(send)}>
      {children}
      <Failure title="The action failed" text={problem} />
      <Dialog.Actions
        cancel={sending ? "Hide" : "Cancel"}
        verb={
          <>
            {sending && <Spinner />}
            {verb}
          </>
        }
        disabled={!ready}
        aria-busy={sending}
      />
    </Form>
  );
}
