import type { ReactNode } from "react";
import { useWorkbench } from "tau/kit/view";
import { Dialog } from "tau/kit/widgets";
import Guide from "./guide.tsx";

export default function GuideDialog(): ReactNode {
  return (
    <Dialog title="Welcome to Tau">
      <Guide leave={useWorkbench().overlay.close} />
    </Dialog>
  );
}
