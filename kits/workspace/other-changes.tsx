import type { ReactNode } from "react";
import { counted } from "tau/kit";
import { Button, format, useWorkbench } from "tau/kit/view";
import type { ThreadInfo } from "../common/api.ts";
import { useCheckout } from "./hooks.ts";

interface Props {
  info: ThreadInfo;
  /** The root of the repository that the header shows. */
  shownRoot?: string;
  /** Shows the changes of the folder that is chosen. */
  open?: () => unknown;
}

function ChangesIn({ info, folder, shownRoot, open }: Props & { folder: string }): ReactNode {
  const workbench = useWorkbench();
  const { checkout } = useCheckout(info.id, folder);
  if (!checkout?.changed || checkout.root === shownRoot) return null;
  const name = format.folderName(checkout.repository ?? checkout.root);
  const words = `${counted(checkout.changed, "file")} changed in ${name}`;
  const show = (): unknown => {
    workbench.navigation.chooseFolder(folder);
    return open?.();
  };
  return (
    <Button
      look="ghost"
      className="other-changes wide-only"
      aria-label={words}
      data-tooltip={words}
      onClick={() => workbench.attempt(show)}
    >
      <span className="cut">
        {checkout.changed.toLocaleString()} in {name}
      </span>
    </Button>
  );
}

/** The uncommitted changes in a thread's other repositories, which the header's Git controls do not show. */
export function OtherChanges({ shown, ...props }: Props & { shown: string }): ReactNode {
  const { cwd, addedFolders = [] } = props.info;
  return [cwd, ...addedFolders]
    .filter((folder) => folder !== shown)
    .map((folder) => <ChangesIn key={folder} folder={folder} {...props} />);
}
