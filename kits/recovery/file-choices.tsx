import { type ReactNode, useState } from "react";
import { counted } from "tau/kit";
import { Button } from "tau/kit/view";
import { Switch } from "tau/kit/widgets";
import "./file-choices.css";

const ROWS_AT_ONCE = 200;
const MANY_FILES = 4;

interface FileChoicesProps {
  label: string;
  /** Names each switch, with the file's path. */
  verb: string;
  files: readonly FileChoice[];
  /** Switches each of those files the other way. */
  toggle: (paths: string[]) => void;
}

interface FileChoice {
  path: string;
  chosen: boolean;
  about: string;
  /** Why the user should look at this file before choosing it. */
  warning?: string;
  isProblem?: boolean;
}

/** A list of files for a dialog, each with what would happen to it and a switch to leave it out. */
export function FileChoices({ label, verb, files, toggle }: FileChoicesProps): ReactNode {
  const [rows, setRows] = useState(ROWS_AT_ONCE);
  if (files.length === 0) return null;
  const chosenCount = files.filter(({ chosen }) => chosen).length;
  const chooseAll = (wanted: boolean): void =>
    toggle(files.filter(({ chosen }) => chosen !== wanted).map(({ path }) => path));
  return (
    <>
      {files.length >= MANY_FILES && (
        <div className="file-choices-bar hstack">
          <span>
            {chosenCount} of {counted(files.length, "file")} selected
          </span>
          <Button look="ghost" disabled={chosenCount === files.length} onClick={() => chooseAll(true)}>
            Select all
          </Button>
          <Button look="ghost" disabled={chosenCount === 0} onClick={() => chooseAll(false)}>
            Select none
          </Button>
        </div>
      )}
      <ul className="file-choices" aria-label={label}>
        {files.slice(0, rows).map(({ path, chosen, about, warning, isProblem }) => {
          const nameAt = path.lastIndexOf("/") + 1;
          return (
            <li key={path}>
              <div className="file-choice">
                <code title={path}>
                  {path.slice(nameAt)}
                  {nameAt > 0 && <small> {path.slice(0, nameAt - 1)}</small>}
                </code>
                <span data-problem={isProblem || undefined}>
                  {about} {warning && <em>{warning}</em>}
                </span>
              </div>
              <Switch label={`${verb} ${path}`} value={chosen} onChange={() => toggle([path])} />
            </li>
          );
        })}
        {files.length > rows && (
          <li>
            <Button look="ghost" onClick={() => setRows(rows + ROWS_AT_ONCE)}>
              Show more of the {counted(files.length, "file")}
            </Button>
          </li>
        )}
      </ul>
    </>
  );
}
