import { type ReactNode, useState } from "react";
import { counted } from "../../machines/words.ts";
import { Button } from "./button.tsx";
import { Switch } from "./fields.tsx";
import "./file-choices.css";

const ROWS_AT_ONCE = 200;

interface FileChoicesProps {
  label: string;
  /** Names each switch, with the file's path. */
  verb: string;
  files: readonly { path: string; chosen: boolean; about: string; isProblem?: boolean }[];
  toggle: (path: string) => void;
}

/** A list of files for a dialog, each with what would happen to it and a switch to leave it out. */
export function FileChoices({ label, verb, files, toggle }: FileChoicesProps): ReactNode {
  const [rows, setRows] = useState(ROWS_AT_ONCE);
  if (files.length === 0) return null;
  return (
    <ul className="file-choices" aria-label={label}>
      {files.slice(0, rows).map(({ path, chosen, about, isProblem }) => (
        <li key={path}>
          <div className="file-choice">
            <code>{path}</code>
            <span data-problem={isProblem || undefined}>{about}</span>
          </div>
          <Switch label={`${verb} ${path}`} value={chosen} onChange={() => toggle(path)} />
        </li>
      ))}
      {files.length > rows && (
        <li>
          <Button look="ghost" onClick={() => setRows(rows + ROWS_AT_ONCE)}>
            Show more of the {counted(files.length, "file")}
          </Button>
        </li>
      )}
    </ul>
  );
}
