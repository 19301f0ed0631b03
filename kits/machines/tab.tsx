import { MessageSquareOff } from "lucide-react";
import type { ReactNode } from "react";
import { Empty } from "tau/kit/view";
import { RemoteThread } from "tau/kit/widgets";
import * as z from "zod/mini";

const remote = z.object({ machine: z.string(), thread: z.string() });

export default function RemoteTab({ params }: { params: unknown }): ReactNode {
  const { data } = remote.safeParse(params);
  return data ? <RemoteThread {...data} /> : <Empty icon={MessageSquareOff} title="This thread could not be found" />;
}
