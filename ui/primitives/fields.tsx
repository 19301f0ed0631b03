import { ChevronDown, Search } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "./button.tsx";
import { isForInputMethod } from "./input-method.ts";
import { Menu } from "./menu.tsx";

export interface FieldProps<Value> {
  label: string;
  value: Value;
  disabled?: boolean;
  onChange: (value: Value) => void;
}

/** A field that is on or off. */
export function Switch({ label, value, disabled, onChange }: FieldProps<boolean>): ReactNode {
  return (
    <button
      type="button"
      className="switch"
      role="switch"
      aria-label={label}
      aria-checked={value}
      disabled={disabled}
      onClick={() => onChange(!value)}
    />
  );
}

/** A field for choosing one of a few options. */
export function Select({
  label,
  value,
  options,
  disabled,
  onChange,
}: FieldProps<string> & { options: Readonly<Record<string, string>> }): ReactNode {
  const entries = Object.entries(options).map(([option, name]) => ({
    label: name,
    checked: option === value,
    run: () => onChange(option),
  }));
  return (
    <Menu align="end" entries={() => entries}>
      <Button className="select" aria-label={`${label}: ${options[value] ?? value}`} disabled={disabled}>
        <span className="cut">{options[value] ?? value}</span>
        <ChevronDown />
      </Button>
    </Menu>
  );
}

/**
 * A text field whose edit takes effect on Enter or when it is left. Escape takes the edit back. With `search`, it narrows
 * a list as the user types, and Escape clears it.
 */
export function TextInput({
  label,
  value,
  disabled,
  onChange,
  numeric,
  search,
  placeholder = search ? label : undefined,
}: FieldProps<string> & { numeric?: boolean; search?: boolean; placeholder?: string }): ReactNode {
  const [edited, setEdited] = useState<string>();
  const edit = search ? onChange : setEdited;
  const commit = (): void => {
    setEdited(undefined);
    if (edited !== undefined && edited !== value) onChange(edited);
  };
  const input = (
    <input
      className={search ? undefined : "field text-input"}
      aria-label={label}
      inputMode={numeric ? "decimal" : undefined}
      autoComplete="off"
      spellCheck={false}
      maxLength={search ? 200 : 4000}
      placeholder={placeholder}
      disabled={disabled}
      value={edited ?? value}
      onChange={({ target }) => edit(target.value)}
      onBlur={commit}
      onKeyDown={(event) => {
        if (isForInputMethod(event.nativeEvent)) return;
        if (event.key === "Enter") commit();
        if (event.key !== "Escape" || (search ? value === "" : edited === undefined)) return;
        event.preventDefault();
        if (search) onChange("");
        else setEdited(undefined);
      }}
    />
  );
  if (!search) return input;
  return (
    <label className="search-field hstack">
      <Search />
      {input}
    </label>
  );
}
