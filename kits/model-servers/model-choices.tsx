import { type ReactNode, useState } from "react";
import { Button } from "tau/kit/view";
import { Field, Switch } from "tau/kit/widgets";
import type { Model } from "./protocol.ts";

const MAX_ROWS = 100;

export type Choice = Model & { chosen: boolean };

/** The models to switch on and off, with one field that filters them and adds an id that the server does not list. */
export function ModelChoices({
  choices,
  onChange,
}: {
  choices: Choice[];
  onChange: (next: Choice[]) => void;
}): ReactNode {
  const [query, setQuery] = useState("");
  const typed = query.trim();
  const found = choices.filter(({ id }) => id.toLowerCase().includes(typed.toLowerCase()));
  const isNew = typed !== "" && choices.every(({ id }) => id !== typed);
  const add = (): void => {
    onChange([{ id: typed, chosen: true }, ...choices]);
    setQuery("");
  };
  return (
    <>
      {found.length > 0 && (
        <ul className="model-server-models" aria-label="Models">
          {found.slice(0, MAX_ROWS).map((model) => (
            <li key={model.id}>
              <span className="cut grow">{model.id}</span>
              <Switch
                label={model.id}
                value={model.chosen}
                onChange={(chosen) =>
                  onChange(choices.map((other) => (other === model ? { ...model, chosen } : other)))
                }
              />
            </li>
          ))}
          {found.length > MAX_ROWS && <li className="quiet">Type to search the other {found.length - MAX_ROWS}.</li>}
        </ul>
      )}
      <div className="model-server-line">
        <Field
          className="grow"
          aria-label="Model id"
          placeholder={choices.length > 0 ? "Filter, or type another model's id" : "Or type a model's id"}
          value={query}
          onChange={setQuery}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || event.nativeEvent.isComposing) return;
            event.preventDefault();
            if (isNew) add();
          }}
        />
        {isNew && <Button onClick={add}>Use this id</Button>}
      </div>
    </>
  );
}
