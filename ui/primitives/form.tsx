import { type ChangeEvent, type ComponentProps, type InputHTMLAttributes, type ReactNode, useState } from "react";
import { messageOf } from "../../machines/protocol/refusal.ts";
import { Button } from "./button.tsx";
import { Dialog } from "./dialog.tsx";
import { Spinner } from "./feedback.tsx";

type Control = HTMLInputElement | HTMLTextAreaElement;

interface FieldProps extends Omit<InputHTMLAttributes<Control>, "onChange"> {
  /** Shown above the field. A field without one needs an `aria-label`. */
  label?: ReactNode;
  /** Makes it a field of several lines. */
  rows?: number;
  onChange?: (text: string) => void;
}

/** A text field of a form, without the browser's suggestions. It checks spelling only if `spellCheck` is set. */
export function Field({ label, className = "", onChange, ...given }: FieldProps): ReactNode {
  const props = {
    className: `field ${className}`,
    autoComplete: "off",
    spellCheck: false,
    onChange: onChange && (({ target }: ChangeEvent<Control>) => onChange(target.value)),
    ...given,
  };
  const control = given.rows ? <textarea {...props} /> : <input {...props} />;
  if (label === undefined) return control;
  return (
    <label className="labelled">
      {label}
      {control}
    </label>
  );
}

interface FormProps extends ComponentProps<"form"> {
  /** `typed` gives the trimmed text of the field with that `name`. If this fails, the form shows why. */
  submit: (typed: (name: string) => string) => unknown;
  /** While this is false, the form cannot be submitted. */
  ready?: boolean;
  /** Ends the form with a dialog's buttons, of which this names the one that submits. */
  verb?: string;
  look?: "primary" | "plain";
  /** Whether those buttons include Cancel. */
  cancel?: boolean;
  /** Another button, whose failure is shown in the same way. */
  other?: { label: string; run: () => unknown };
}

/** A form that is not submitted again while its `submit` is running. */
export function Form({
  submit,
  ready = true,
  verb,
  look = "primary",
  cancel,
  other,
  children,
  ...form
}: FormProps): ReactNode {
  const [{ busy, error }, setState] = useState<{ busy?: boolean; error?: string }>({});
  const run = (work: () => unknown): void => {
    if (busy) return;
    setState({ busy: true });
    (async () => await work())().then(
      () => setState({}),
      (cause: unknown) => setState({ error: messageOf(cause) }),
    );
  };
  return (
    <form
      {...form}
      onSubmit={(event) => {
        event.preventDefault();
        const fields = new FormData(event.currentTarget);
        if (ready) run(() => submit((name) => (fields.get(name) as string).trim()));
      }}
    >
      {children}
      {error && (
        <p className="field-error" role="alert">
          {error}
        </p>
      )}
      {verb && (
        <Dialog.Actions verb={verb} look={look} cancel={cancel} disabled={!ready}>
          {busy && <Spinner />}
          {other && <Button onClick={() => run(other.run)}>{other.label}</Button>}
        </Dialog.Actions>
      )}
    </form>
  );
}
