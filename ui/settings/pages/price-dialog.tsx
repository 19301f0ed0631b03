import { type ReactNode, useState } from "react";
import type { Offering } from "../../../machines/client/models/offerings.ts";
import { messageOf } from "../../../machines/protocol/refusal.ts";
import { Button } from "../../primitives/button.tsx";
import { Dialog } from "../../primitives/dialog.tsx";
import { useWorkbench } from "../../workbench.ts";

const FIELDS = { input: "Input", output: "Output", cacheRead: "Cache read", cacheWrite: "Cache write" };

export function PriceDialog({
  offering: { model, ownPrice },
  project,
}: {
  offering: Offering;
  project?: string;
}): ReactNode {
  const view = useWorkbench().config.of(project);
  const { close } = useWorkbench().overlay;
  const [error, setError] = useState<string>();
  const now: Record<string, number | undefined> | undefined = view.get("modelPrices")?.[model.key] ?? model.price;
  const save = (value: object | undefined): void =>
    void view
      .write(project === undefined ? "host" : "project", { key: "modelPrices", entry: model.key }, value)
      .then(close, (refusal: unknown) => setError(messageOf(refusal)));
  const submit = (form: FormData): void => {
    const given = [...form].flatMap(([name, typed]) =>
      typeof typed === "string" && typed.trim() ? [[name, typed] as const] : [],
    );
    save(
      Object.fromEntries(given.map(([name, typed]) => [name, Number.isFinite(Number(typed)) ? Number(typed) : typed])),
    );
  };
  return (
    <Dialog title={`Price of ${model.name}`}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          submit(new FormData(event.currentTarget));
        }}
      >
        <p className="quiet">In dollars per million tokens. A cache price that is left empty is the input's.</p>
        <div className="field-grid">
          {Object.entries(FIELDS).map(([name, label]) => (
            <label key={name} className="labelled">
              {label}
              <input className="field" name={name} inputMode="decimal" autoComplete="off" defaultValue={now?.[name]} />
            </label>
          ))}
        </div>
        {error && (
          <p className="field-error" role="alert">
            {error}
          </p>
        )}
        <div className="dialog-actions">
          {ownPrice && <Button onClick={() => save(undefined)}>Use the catalog's</Button>}
          <Button look="primary" type="submit">
            Save
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
