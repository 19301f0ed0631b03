import type { ReactNode } from "react";
import type { Offering } from "../../../machines/client/models/offerings.ts";
import { Dialog } from "../../primitives/dialog.tsx";
import { Field, Form } from "../../primitives/form.tsx";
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
  const now: Record<string, number | undefined> | undefined = view.get("modelPrices")?.[model.key] ?? model.price;
  const save = (value: object | undefined): Promise<void> =>
    view.write(project === undefined ? "host" : "project", { key: "modelPrices", entry: model.key }, value).then(close);
  const submit = (typed: (name: string) => string): Promise<void> => {
    const priceOf = (text: string): number | string => (Number.isFinite(Number(text)) ? Number(text) : text);
    const given = Object.keys(FIELDS).filter((name) => typed(name) !== "");
    return save(Object.fromEntries(given.map((name) => [name, priceOf(typed(name))])));
  };
  return (
    <Dialog title={`Price of ${model.name}`}>
      <Form
        verb="Save"
        submit={submit}
        other={ownPrice ? { label: "Reset to default", run: () => save(undefined) } : undefined}
      >
        <p className="quiet">
          In dollars per million tokens. If you leave a cache price empty, the input price is used.
        </p>
        <div className="field-grid">
          {Object.entries(FIELDS).map(([name, label]) => (
            <Field key={name} label={label} name={name} inputMode="decimal" defaultValue={now?.[name]} />
          ))}
        </div>
      </Form>
    </Dialog>
  );
}
