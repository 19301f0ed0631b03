import { Check, Copy } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useWorkbench } from "../workbench.ts";
import { Button } from "./button.tsx";
import { attempt } from "./toasts.tsx";

export function CopyButton({ text, label }: { text: string; label: string }): ReactNode {
  const { platform } = useWorkbench();
  const [copied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    await platform.copy(text);
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  };
  return <Button icon={copied ? Check : Copy} label={copied ? "Copied" : label} onClick={() => attempt(copy)} />;
}
