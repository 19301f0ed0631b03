import { type ReactNode, useId } from "react";

export interface Choice<Value> {
  readonly value: Value;
  readonly name: string;
  readonly about: string;
  readonly mark?: ReactNode;
  readonly tag?: string;
  readonly disabled?: boolean;
}

interface ChoicesProps<Value> {
  label: string;
  choices: readonly Choice<Value>[];
  chosen: Value | undefined;
  choose: (value: Value) => void;
}

/** A group of radio buttons, each with a line of explanation. */
export function Choices<Value extends string>({ label, choices, chosen, choose }: ChoicesProps<Value>): ReactNode {
  const group = useId();
  return (
    <div className="onboarding-choices stack" role="radiogroup" aria-label={label}>
      {choices.map(({ value, name, about, mark, tag, disabled }) => (
        <label key={value} className="hstack">
          <input
            type="radio"
            name={group}
            checked={value === chosen}
            disabled={disabled}
            onChange={() => choose(value)}
          />
          {mark}
          <span className="stack">
            <span className="onboarding-name hstack">
              <span className="cut">{name}</span>
              {tag && <span className="onboarding-tag">{tag}</span>}
            </span>
            <span className="caption">{about}</span>
          </span>
        </label>
      ))}
    </div>
  );
}
