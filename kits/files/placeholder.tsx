import { FileQuestion, FileX } from "lucide-react";
import type { ReactNode } from "react";
import { Empty, Skeleton } from "tau/kit/view";

/** Shown in place of a file that has failed, has nothing to show, or is still loading. */
export function Placeholder({
  error,
  note,
  children,
}: {
  error?: string;
  note?: string;
  children?: ReactNode;
}): ReactNode {
  if (error !== undefined)
    return (
      <Empty icon={FileX} title="This file cannot be shown">
        {error}
      </Empty>
    );
  return note === undefined ? (
    <Skeleton label="Loading the file" lines={8} />
  ) : (
    <Empty icon={FileQuestion} title={note}>
      {children}
    </Empty>
  );
}
